"""Answers from passages: the readers that need no training, and `jawabu.ask`."""
