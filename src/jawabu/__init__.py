"""Evaluation for Arabic and African-language NLP."""
