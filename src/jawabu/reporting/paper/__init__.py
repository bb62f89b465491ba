"""The papers' published results, and where they disagree with themselves."""
