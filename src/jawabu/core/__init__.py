"""Errors, limits, atomic files and progress."""
