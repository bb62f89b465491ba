"""Training examples, from files to a checked training and dev set. Nothing here needs torch."""
