"""Pure functions on strings, and the language table."""
