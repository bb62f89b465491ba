"""The sections of a report of runs. Each module turns a study into tables and charts."""
