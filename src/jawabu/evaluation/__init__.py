"""Plan a run, execute it, store it."""
