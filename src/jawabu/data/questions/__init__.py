"""Files of questions for a search or for its evaluation, in the formats that the field publishes."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from jawabu.core.errors import DataError
from jawabu.data.items import RetrievalItem, judged_by, with_detail
from jawabu.data.layout import beir_queries, beir_split
from jawabu.data.questions.files import question_table
from jawabu.data.questions.rows import COLUMNS, QuestionFile, example_ids, read_rows
from jawabu.data.trec import id_spellings, read_qrels

__all__ = ["QuestionFile", "read_question_file", "read_questions", "read_retrieval_items", "scorable"]

_log = logging.getLogger("jawabu")


def read_retrieval_items(path: Path, *, qrels: Path | None = None, split: str = "test") -> tuple[RetrievalItem, ...]:
    """Load the questions that have answers or gold passages, and log the rest. `split` is for BEIR."""
    file = read_question_file(path, split, qrels)
    items, notes = scorable(file.items, path)
    for note in (*file.notes, *notes):
        _log.warning(f"{path}: {note}")
    return items


def read_questions(path: Path) -> list[tuple[str, str]]:
    """Load each question's id and text. Of a BEIR folder, these are the test queries."""
    file = read_question_file(path) if path.is_dir() else read_rows(question_table(path), gold=False)
    return [(item.id, item.question) for item in file.items if item.question.strip()]


def read_question_file(
    path: Path,
    split: str = "test",
    qrels: Path | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> QuestionFile:
    """Load every question, whether or not it can be scored. `columns` and `encoding` are the flags' values."""
    queries = beir_queries(path) if path.is_dir() else path
    if queries is None:
        raise DataError.at(path, "this folder has no queries.jsonl and qrels, as BEIR's have", "Pass a file.")
    file = read_rows(replace(question_table(queries, (columns or {}).values(), encoding), aliases=columns))
    if not path.is_dir():
        return with_qrels(file, qrels) if qrels else file
    file = with_qrels(file, qrels or beir_split(path, split))
    return replace(file, items=tuple(item for item in file.items if item.detail.judged))  # the rest are other splits'


def with_qrels(file: QuestionFile, path: Path) -> QuestionFile:
    """Return the questions with the judgements at `path` in place of any gold passages that they came with."""
    qrels = read_qrels(path)
    unused = dict.fromkeys(qrels)
    items = []
    for item in file.items:
        name = next((name for name in id_spellings(item.id) if name in qrels), None)
        if name is None:
            items.append(with_detail(item, passage_ids=(), grades=None))
        else:
            items.append(judged_by(item, qrels[name]))
            unused.pop(name, None)
    if len(unused) == len(qrels):
        raise DataError.at(
            path,
            f"none of its questions ({example_ids(list(qrels))}) is among those to score "
            f"({example_ids([item.id for item in items])})",
            "Pass the qrels of these questions, or give the questions a column 'id'.",
        )
    if not unused:
        return replace(file, items=tuple(items))
    note = (
        f"{len(unused):,} questions of {path.name} are not in the data, and are left out ({example_ids(list(unused))})."
    )
    return replace(file, items=tuple(items), notes=(*file.notes, note))


def scorable(items: Sequence[RetrievalItem], path: Path) -> tuple[tuple[RetrievalItem, ...], list[str]]:
    """Return the items that have a question and something to find, and notes on the others."""
    with_gold = [item for item in items if item.answers or item.detail.judged]
    kept = tuple(item for item in with_gold if item.question.strip())
    if not kept:
        raise DataError.at(
            path, "no question has answers or gold passages", f"The columns are: {COLUMNS}. Or pass --qrels FILE."
        )
    left_out = {
        "have no answer and no gold passage": [item.id for item in items if not (item.answers or item.detail.judged)],
        "have no text": [item.id for item in with_gold if not item.question.strip()],
    }
    return kept, [
        f"{len(ids):,} of {len(items):,} questions {why}, and are left out ({example_ids(ids)})."
        for why, ids in left_out.items()
        if ids
    ]
