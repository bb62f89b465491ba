"""Runs of questions with free answers: reading comprehension, and open-domain questions."""
