"""Every limit of size, nesting and rate. docs/limits.md states them for users."""

MEGABYTE = 1_000_000

MIN_CHOICES = 2
MAX_CHOICES = 26
