"""Turns a table's rows into questions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from jawabu.core.errors import DataError
from jawabu.core.limits import MAX_QUESTION_CHARACTERS
from jawabu.data import qa_labels
from jawabu.data.columns.ids import cell_id
from jawabu.data.items import RetrievalItem, judged_by, retrieval_item, with_detail
from jawabu.data.questions.cells import cell_answers, cell_passages
from jawabu.data.tables import Row, Table
from jawabu.data.tables.header import column_key
from jawabu.text.languages import resolve_code

COLUMNS = "question, answers (a list or one text), optional passage_ids"
QUESTION = ("question", "questions", "query", "question_text", "query_text", "question_lang", "السؤال", "سؤال", "text")
ID = ("id", "_id", "question_id", "qid", "query_id")
PASSAGES = (
    *("passage_ids", "passage_id", "gold_passage_ids", "gold_ids", "relevant_ids"),
    *("doc_ids", "doc_id", "document_ids", "document_id"),
)
_ANSWERS = (*qa_labels.ANSWERS, "answer_lang")
_TRANSLATED_QUESTION = ("translated_question", "question_translated")
_TRANSLATED_ANSWERS = ("translated_answer", "translated_answers", "answer_pivot")
NAMES = (*QUESTION, *ID, *_ANSWERS, *PASSAGES)

_IDS_SHOWN = 3


@dataclass(frozen=True, slots=True)
class QuestionFile:
    items: tuple[RetrievalItem, ...]
    notes: tuple[str, ...] = ()
    language: str = ""
    """The language of the questions, where a file with translations names it."""


def example_ids(ids: Collection[str]) -> str:
    """Return the first few of the ids, for a message."""
    more = ", ..." if len(ids) > _IDS_SHOWN else ""
    return f"{'ids' if len(ids) > 1 else 'id'} {', '.join(list(ids)[:_IDS_SHOWN])}{more}"


def read_rows(table: Table, *, gold: bool = True) -> QuestionFile:
    """Return a table's questions. Without `gold`, the columns of answers and passages are not read."""
    if not table.rows:
        raise DataError.at(table.path, "there are no questions")
    loader = _Loader(table, gold)
    items: dict[str, RetrievalItem] = {}
    places: dict[str, str] = {}
    joined = []
    for row in table.rows:
        item = loader.item(row)
        if first := items.get(item.id):
            # Open-ArabicaQA has a row for each question_id and answer_id.
            if column_key(loader.id or "") in ("id", "_id") or first.question.split() != item.question.split():
                raise row.error(
                    f"duplicate id {item.id!r}, first used on {places[item.id]}",
                    f"Give each question its own id, or remove the column {loader.id!r}.",
                )
            joined.append(item.id)
            item = _with_both(first, item)
        items[item.id] = item
        places.setdefault(item.id, row.place)
    notes: dict[str, Collection[str]] = {
        "rows repeat an earlier question and its id, and are joined to it": joined,
        "lists of answers have unescaped apostrophes, and are read as one answer each": loader.mended,
        "answers have ; or | or a line break, and are read as one each: write several as a list": loader.undivided,
    }
    lines = (f"{len(ids):,} {what} ({example_ids(ids)})." for what, ids in notes.items() if ids)
    return QuestionFile(tuple(items.values()), tuple(lines), loader.language())


def _with_both(first: RetrievalItem, second: RetrievalItem) -> RetrievalItem:
    both = replace(first, answers=tuple(dict.fromkeys(first.answers + second.answers)))
    return judged_by(both, first.detail.relevance | second.detail.relevance) if second.detail.judged else both


class _Loader:
    def __init__(self, table: Table, gold: bool) -> None:
        self._group = table.find("group")
        if table.aliases:  # the column that groups the questions keeps any other meaning that it has
            table = replace(table, aliases={ours: theirs for ours, theirs in table.aliases.items() if ours != "group"})
        self._table = table
        self._question = table.require(*QUESTION, remedy=f"The columns are: {COLUMNS}.")
        self.id = table.find(*ID)
        numbered = qa_labels.numbered_answers(table)
        self._answers = [table.find(*_ANSWERS), *numbered] if gold else []
        self._passages = table.find(*PASSAGES) if gold else None
        self._impossible = table.find(*qa_labels.IMPOSSIBLE)
        self._answer_type = table.find(*qa_labels.ANSWER_TYPE) or ""
        self._difficulty = table.find(*qa_labels.DIFFICULTY) or ""
        self._in_pool = table.find("in_pool", "in_index", "in_corpus", *qa_labels.ANSWERABLE)
        self._translated_question = table.find(*_TRANSLATED_QUESTION)
        self._translated_answers = table.find(*_TRANSLATED_ANSWERS) if gold else None
        self.mended: dict[str, None] = {}
        self.undivided: dict[str, None] = {}

    def item(self, row: Row) -> RetrievalItem:
        id = row.read(self.id, cell_id) if self.id else str(row.number)
        impossible = self._impossible and row.has(self._impossible) and row.read(self._impossible, qa_labels.cell_flag)
        answers = () if impossible else self._read_answers(row, id, self._answers)
        translated = self._read_answers(row, id, [self._translated_answers]) if self._translated_answers else None
        # AfriQA has a row with only a translation.
        question = row.optional_text(self._question) if row.has(self._translated_question) else row.text(self._question)
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise row.error(f"the question has over {MAX_QUESTION_CHARACTERS:,} characters", "Shorten it.")
        item = retrieval_item(
            question,
            answers,
            id=id,
            row=row.number,
            translated_question=row.optional_text(self._translated_question),
            translated_answers=translated,
            in_pool=row.read(self._in_pool, qa_labels.cell_flag) if self._in_pool and row.has(self._in_pool) else True,
            own_group=f"{self._group}={row.cells[self._group]}" if self._group and row.has(self._group) else "",
            answer_type=qa_labels.answer_type(row.cells.get(self._answer_type))
            or qa_labels.type_of_answers(row.cells.get(self._answers[0] or "") if self._answers else None),
            difficulty=qa_labels.difficulty(row.cells.get(self._difficulty)),
        )
        passages = row.read(self._passages, cell_passages) if self._passages and row.has(self._passages) else ()
        return judged_by(item, passages) if isinstance(passages, dict) else with_detail(item, passage_ids=passages)

    def language(self) -> str:
        column = self._table.find("lang", "language") if self._translated_question else None
        names = {row.optional_text(column).strip() for row in self._table.rows} - {""}
        return resolve_code(names.pop()) if len(names) == 1 else ""

    def _read_answers(self, row: Row, id: str, columns: Sequence[str | None]) -> tuple[str, ...]:
        cells = [row.read(column, cell_answers) for column in columns if column and row.has(column)]
        if any(cell.mended for cell in cells):
            self.mended[id] = None
        if any(cell.undivided for cell in cells):
            self.undivided[id] = None
        return tuple(dict.fromkeys(text for cell in cells for text in cell.texts))
