"""The runs in a folder, their reports, and comparisons."""
