"""The limits of training."""

MAX_HARD_NEGATIVES = 50
"""For one question."""
NEGATIVE_DEPTH = 100
"""BM25's best passages, among which hard negatives are looked for."""
