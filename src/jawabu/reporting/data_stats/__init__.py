"""A data set's statistics as tables and charts, for the terminal and for a page."""
