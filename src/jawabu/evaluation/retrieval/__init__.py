"""The step that gives questions their passages, and the runs that score it."""
