"""The retrievers' results in the ArabicaQA paper, as printed."""

import csv
from importlib.resources import files

CITATION = "ArabicaQA: A Comprehensive Dataset for Arabic Question Answering (2024)"
RETRIEVAL_TASK = "arabicaqa-retrieval"


def table_6(split: str) -> dict[str, dict[str, float]]:
    """By method and metric. Empty for a split that the paper does not score."""
    split = "dev" if split.lower() in ("val", "validation") else split.lower()
    text = files("jawabu.reporting.paper").joinpath("arabicaqa_retrieval.csv").read_text(encoding="utf-8")
    return {
        row["method"]: {name: float(value) for name, value in row.items() if name.startswith("top_")}
        for row in csv.DictReader(text.splitlines())
        if row["split"] == split
    }
