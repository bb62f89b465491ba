"""Pure scores and statistics."""
