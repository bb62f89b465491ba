"""One file per task kind: prompt, parse, score."""
