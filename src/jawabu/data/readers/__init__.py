"""From the rows of a table to the items of each task kind."""
