"""Answers from the index, as a page and as JSON."""
