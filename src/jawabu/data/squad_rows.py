"""Nested SQuAD as a table with a row for each question, so that one reader serves both layouts."""

from collections.abc import Iterator, Mapping
from typing import Any

from jawabu.core.errors import DataError
from jawabu.data.squad import LAYOUT
from jawabu.data.tables import Table
from jawabu.data.tables.cells import quoted
from jawabu.data.tables.json_records import table_from_values

ARTICLE, PARAGRAPH, ANSWER = "article.", "paragraph.", "answers."
"""What the name of an extra field starts with, where it belongs to one of these and not to the question."""


def is_nested(table: Table) -> bool:
    return any(isinstance(row.cells.get(name), list) for row in table.rows[:1] for name in _outer_names(table))


def _outer_names(table: Table) -> list[str]:
    return [] if "question" in table.columns else ["paragraphs", "data"]


def nested_articles(table: Table) -> Iterator[Any]:
    """The file's own objects. A row is an article, or a whole SQuAD file."""
    for row in table.rows:
        whole = row.cells.get("data")
        yield from whole if isinstance(whole, list) else [row.cells]


def flattened(table: Table) -> Table:
    # With a list of at least two, a lone question is not taken for an object of columns.
    flat = table_from_values(table.path, [*_questions(table), ("", {})], frozenset())
    if not flat.rows:
        raise DataError.at(table.path, "there are no questions", LAYOUT)
    return flat


def _questions(table: Table) -> Iterator[tuple[str, dict[str, object]]]:
    for article_number, article in enumerate(nested_articles(table), 1):
        in_article = f"article {article_number}"
        paragraphs = _members(table, article, "paragraphs", in_article)
        of_article = {"title": article.get("title")} | _others(article, ARTICLE, "title", "paragraphs")
        for paragraph_number, paragraph in enumerate(paragraphs, 1):
            in_paragraph = f"{in_article}, paragraph {paragraph_number}"
            questions = _members(table, paragraph, "qas", in_paragraph)
            if paragraph.get("context") is None:
                raise DataError.at(table.path, "there is no 'context'", LAYOUT, place=in_paragraph)
            above = of_article | {"context": paragraph["context"]} | _others(paragraph, PARAGRAPH, "context", "qas")
            for number, question in enumerate(questions, 1):
                place = f"{in_paragraph}, question {number}"
                if not isinstance(question, dict):
                    raise DataError.at(table.path, f"{quoted(question)} is not an object", LAYOUT, place=place)
                yield place, question | above


def _members(table: Table, parent: Any, name: str, place: str) -> list[Any]:
    if not isinstance(parent, Mapping):
        raise DataError.at(table.path, f"{quoted(parent)} is not an object", LAYOUT, place=place)
    members = parent.get(name)
    if not isinstance(members, list):
        raise DataError.at(table.path, f"there is no list {name!r}", LAYOUT, place=place)
    return members


def _others(parent: Mapping[str, object], prefix: str, *own: str) -> dict[str, object]:
    return {prefix + name: value for name, value in parent.items() if name not in own}
