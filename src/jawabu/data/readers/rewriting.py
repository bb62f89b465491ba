"""A table's rows again, with new text in its items and everything else as it was."""

import json
from collections.abc import Sequence

from jawabu.data.items import ChoiceItem, Item, MathItem, NliItem
from jawabu.data.readers import choice, nli
from jawabu.data.tables import Row, Table


def rewritten_rows(table: Table, originals: Sequence[Item], items: Sequence[Item]) -> list[dict[str, object]]:
    rows = []
    for original, item in zip(originals, items, strict=True):
        row = table.rows[item.row - 1]
        rows.append({name: row.cells.get(name) for name in table.columns.values()} | _cells(table, row, original, item))
    return rows


def _cells(table: Table, row: Row, original: Item, item: Item) -> dict[str, object]:
    if isinstance(item, NliItem):
        return {table.require(*nli.PREMISE): item.premise, table.require(*nli.HYPOTHESIS): item.hypothesis}
    cells: dict[str, object] = {table.require("question"): item.texts[0]}
    if isinstance(item, ChoiceItem):
        if column := table.find(*choice.CHOICES):
            as_text = isinstance(row.cells[column], str)
            cells[column] = json.dumps(item.choices, ensure_ascii=False) if as_text else list(item.choices)
        else:
            cells |= dict(zip(choice.choice_columns(table), item.choices, strict=False))
        answer = table.require(*choice.ANSWER)
        if row.text(answer).strip().upper() != item.answer:  # it may be the old text of a choice
            cells[answer] = item.answer
    elif isinstance(item, MathItem) and isinstance(original, MathItem):
        # The copy is read with another language's separators, so its gold is written with none.
        worked = table.find("answer") if row.optional_text(table.find("answer")).strip() else None
        holds_working = worked is not None and bool(original.solution) and not row.has(table.find("solution"))
        if number := table.find("answer_number"):
            cells[number] = _plain_gold(item)
        if worked and holds_working:
            cells[worked] = (
                item.solution if number else f"{item.solution.partition('####')[0].rstrip()}\n#### {item.gold}"
            )
        elif worked:
            cells[worked] = _plain_gold(item)
        if (solution := table.find("solution")) and not holds_working:
            cells[solution] = item.solution
    return cells


def _plain_gold(item: MathItem) -> str:
    """1.234 could be thousands, which 1.2340 cannot."""
    return item.gold + "0" * (len(item.gold.partition(".")[2]) == 3)
