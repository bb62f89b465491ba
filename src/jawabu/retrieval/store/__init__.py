"""The index on disk: immutable segments and one manifest."""
