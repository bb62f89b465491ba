"""Rows of premise, hypothesis and label."""

import unicodedata

from jawabu.data.benchmarks import KINDS
from jawabu.data.items import NLI_LABELS, NliItem
from jawabu.data.readers.ids import read_ids
from jawabu.data.tables import Table
from jawabu.data.tables.cells import cell_text, cell_whole_number, quoted

PREMISE = ("premise", "sentence1")
HYPOTHESIS = ("hypothesis", "sentence2")
_LABEL = ("label", "gold_label", "labels")
NAMES = (*PREMISE, *HYPOTHESIS, *_LABEL)

# ANLI writes initials, and XNLI's training set "contradictory".
_SPELLINGS = {spelling: label for label in NLI_LABELS for spelling in (label, label[0])} | {
    "contradictory": "contradiction"
}


def read_nli(table: Table) -> tuple[NliItem, ...]:
    premise, hypothesis, label = (
        table.require(*names, remedy=f"The columns are: {KINDS['nli']}.") for names in (PREMISE, HYPOTHESIS, _LABEL)
    )
    items = []
    for row, identifier in zip(table.rows, read_ids(table), strict=True):
        texts = row.text(premise), row.text(hypothesis)
        gold = row.read_or(label, _label, "")
        if gold is None:
            gold = row.text(label)
            row.refuse(
                f"unknown label {quoted(gold)}", f"Use one of: {', '.join(NLI_LABELS)}; or 0, 1, 2 in that order."
            )
        items.append(
            NliItem(id=identifier, row=row.number, key=identifier, premise=texts[0], hypothesis=texts[1], label=gold)
        )
    return tuple(items)


def _label(cell: object) -> str | None:
    number = cell_whole_number(cell)
    if number is not None:
        return NLI_LABELS[number] if number < len(NLI_LABELS) else None
    return _SPELLINGS.get(unicodedata.normalize("NFKC", cell_text(cell)).casefold().strip().removesuffix("."))
