"""A thin shell over the public API, one file per command. Heavy imports wait until a command runs."""
