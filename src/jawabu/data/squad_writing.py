"""Reading items as files: nested SQuAD 2.0, the Hub's flat rows, and open-domain questions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from jawabu.core.files import atomic_text
from jawabu.data.items import ReadingItem
from jawabu.data.squad import ANSWER, ARTICLE, PARAGRAPH
from jawabu.data.tables.writing import json_text, write_table

Extras = Mapping[str, Mapping[str, object]]
"""By item id, more fields of the question. Those named article.X, paragraph.X and answers.X (a list) go there."""


def write_squad(path: Path, items: Sequence[ReadingItem], extras: Extras | None = None) -> None:
    """Write nested SQuAD 2.0. Questions gather under their title and context, in order of first appearance."""
    articles: dict[tuple[str, str], dict[str, Any]] = {}
    paragraphs: dict[tuple[str, str], dict[str, Any]] = {}
    for item in items:
        fields = (extras or {}).get(item.id, {})
        place = (item.detail.title, item.context)
        if place not in paragraphs:
            paragraphs[place] = {"context": item.context, **_under(PARAGRAPH, fields), "qas": []}
            article = {"title": item.detail.title, **_under(ARTICLE, fields), "paragraphs": []}
            key = (item.detail.title, "" if item.detail.title else item.context)
            articles.setdefault(key, article)["paragraphs"].append(paragraphs[place])
        own = {name: value for name, value in fields.items() if not name.startswith((ARTICLE, PARAGRAPH, ANSWER))}
        question = {"id": item.id, "question": item.question, "answers": _answers(item, _under(ANSWER, fields))}
        paragraphs[place]["qas"].append(_joined(question | {"is_impossible": not item.answers} | _labels(item), own))
    write_json(path, {"version": "v2.0", "data": list(articles.values())})


def flat_rows(items: Sequence[ReadingItem], extras: Extras | None = None) -> list[dict[str, object]]:
    """Return rows as the Hub has them, where empty lists of answers mark an unanswerable question."""
    rows = []
    for item in items:
        fields = (extras or {}).get(item.id, {})
        answers = {"text": list(item.answers), "answer_start": answer_starts(item), **_under(ANSWER, fields)}
        row = {"id": item.id, "title": item.detail.title, "context": item.context, "question": item.question}
        others = {name: value for name, value in fields.items() if not name.startswith(ANSWER)}
        rows.append(_joined(row | {"answers": answers} | _labels(item), others))
    return _with_all_columns(rows)


def write_open_domain(path: Path, items: Sequence[ReadingItem], extras: Extras | None = None) -> int:
    """Write the answerable questions without their passages, if there are any, and return their number."""
    rows = [
        _joined(
            {"id": item.id, "question": item.question, "answers": list(dict.fromkeys(item.answers))} | _labels(item),
            (extras or {}).get(item.id, {}),
        )
        for item in items
        if item.answers
    ]
    if rows:
        write_table(path, _with_all_columns(rows))
    return len(rows)


def write_json(path: Path, document: object) -> None:
    with atomic_text(path) as file:
        file.write(json_text(document) + "\n")


def answer_starts(item: ReadingItem) -> list[int]:
    """Return each answer's offset. SQuAD needs one, so the default is its first place in the context, or -1."""
    given = item.detail.starts or (None,) * len(item.answers)
    return [
        item.context.find(text) if start is None else start for text, start in zip(item.answers, given, strict=True)
    ]


def _answers(item: ReadingItem, fields: Mapping[str, object]) -> list[dict[str, object]]:
    lists = {name: value for name, value in fields.items() if isinstance(value, list)}
    return [
        {"text": text, "answer_start": start}
        | {name: values[place] for name, values in lists.items() if place < len(values)}
        for place, (text, start) in enumerate(zip(item.answers, answer_starts(item), strict=True))
    ]


def _labels(item: ReadingItem) -> dict[str, object]:
    labels = {"answer_type": item.detail.answer_type, "difficulty": item.detail.difficulty}
    return {name: label for name, label in labels.items() if label}


def _under(prefix: str, fields: Mapping[str, object]) -> dict[str, object]:
    return {name.removeprefix(prefix): value for name, value in fields.items() if name.startswith(prefix)}


def _joined(own: Mapping[str, object], extras: Mapping[str, object]) -> dict[str, object]:
    """Merge two sets of fields. The item's own come first, and are never replaced."""
    return {**own, **extras, **own}


def _with_all_columns(rows: Sequence[Mapping[str, object]]) -> list[dict[str, object]]:
    names = dict.fromkeys(name for row in rows for name in row)
    return [{name: row.get(name) for name in names} for row in rows]
