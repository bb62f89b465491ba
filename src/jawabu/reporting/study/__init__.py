"""Runs and published results arranged for comparison: by model, by variant and by set of languages."""
