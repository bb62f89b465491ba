"""Items into another language."""
