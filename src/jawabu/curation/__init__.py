"""A data set as a whole: its audit, statistics, difficulty, splits and formats."""
