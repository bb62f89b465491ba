"""Retrievers that match words."""
