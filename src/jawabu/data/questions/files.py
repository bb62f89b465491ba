"""Loads a question file of any format as a table."""

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, islice
from pathlib import Path

from jawabu.core.errors import DataError
from jawabu.core.limits import MAX_HEADER_ROW
from jawabu.data.files import open_file
from jawabu.data.files.decoding import split_lines
from jawabu.data.files.formats import Format
from jawabu.data.questions.cells import context_id
from jawabu.data.questions.rows import COLUMNS, ID, NAMES, PASSAGES, QUESTION
from jawabu.data.squad import articles_in, is_squad, questions_in
from jawabu.data.tables import Table, table_in, table_text
from jawabu.data.tables.cells import quoted
from jawabu.data.tables.delimited import Dialect, Record, read_delimited, records, unfenced, unquoted
from jawabu.data.tables.header import column_key, named_width
from jawabu.data.tables.json_records import Placed, json_values, table_from_values
from jawabu.data.tables.table import table_from_grid

_PASSAGE_KEYS = frozenset(map(column_key, PASSAGES))
_CONTEXTS = ("ctxs", "positive_ctxs", "negative_ctxs", "hard_negative_ctxs", "passages")
_QUESTION_KEYS = frozenset(map(column_key, QUESTION))
_KNOWN_KEYS = frozenset(map(column_key, NAMES))
_ID_KEYS = frozenset(map(column_key, ID))
_EVERYDAY_WORDS = {"text", "query", "questions"}
_SEPARATOR = re.compile(r"[\t,;|]")
_NAME = re.compile(r'[\s"]*+[\w -]*+:?[\s"]*+')
_LIST = re.compile(r"\s*\[.*\]\s*", re.DOTALL)
_ID_FIRST = re.compile(r'"?[\w-]*\d[\w-]*"?[,;|]\s*[^\s\d]')
_NAME_THE_COLUMNS = f"Name the columns in a first line: optional id, {COLUMNS}."


def question_table(path: Path, names: Iterable[str] = (), encoding: str | None = None) -> Table:
    """Load a question file as a table. `names` are the user's own names for its columns."""
    keys = frozenset(map(column_key, (*NAMES, *names)))
    with open_file(path, encoding) as file:
        if file.is_binary_table:
            return table_in(file, keys)
        if file.format is Format.JSON:
            return table_from_values(path, list(_records(path, json_values(path, file.text_pieces()))), keys)
        return _text_table(path, table_text(file), keys)


def _records(path: Path, values: Iterable[Placed]) -> Iterator[Placed]:
    """Yield SQuAD's questions as rows, and DPR's records without the passages that make its files so large."""
    values = iter(values)
    for place, value in values:
        if is_squad(value):
            articles = articles_in(chain([value], (later for _, later in values)))
            for inner, question in questions_in(path, articles):
                yield inner, {"question": None} | {name: cell for name, cell in question.items() if name != "context"}
        elif isinstance(value, dict):
            record = {name: cell for name, cell in value.items() if name not in _CONTEXTS}
            if isinstance(value.get("positive_ctxs"), list) and _PASSAGE_KEYS.isdisjoint(map(column_key, value)):
                record["passage_ids"] = list(map(context_id, value["positive_ctxs"]))
            yield place, record
        else:
            yield place, {"question": value} if isinstance(value, str) else value


def _text_table(path: Path, text: str, expected: Set[str]) -> Table:
    """Read a table with a header, DPR's qas, TREC's queries, or one question a line."""
    lines = unfenced(split_lines(text))
    filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line.strip()]
    if any(_is_header(line, expected) for _, line in filled[:MAX_HEADER_ROW]):
        return read_delimited(path, text, expected)
    if separator := _separator_of_qas(lines):
        return _qas(path, lines, separator, expected)
    if any("\t" in line for _, line in filled):
        return _queries(path, filled)
    return _plain_list(path, lines, filled)


def _is_header(line: str, expected: Set[str]) -> bool:
    """Whether a line names the columns. "text" alone does not, since a question may have it between commas."""
    keys = {column_key(cell) for cell in _SEPARATOR.split(line) if _NAME.fullmatch(cell)}
    names = keys & _QUESTION_KEYS
    if len(keys & expected) > 1 and not keys & expected <= _KNOWN_KEYS:  # the user's own names, from --column
        return True
    alone = not _SEPARATOR.search(line.strip("\t,;| "))
    return bool(names - _EVERYDAY_WORDS or (names and (alone or len(keys & expected) > 1)))


def _separator_of_qas(lines: Sequence[str]) -> str:
    """Return the separator of DPR's qas, or "" for another file. A spreadsheet may turn its tabs into commas."""
    for separator in "\t,;":
        top = [record.cells for record in islice(records(lines, 1, separator, strict=False), MAX_HEADER_ROW)]
        if 2 * sum(named_width(cells) == 2 and bool(_LIST.fullmatch(cells[1])) for cells in top) > len(top):
            return separator
    return ""


def _qas(path: Path, lines: Sequence[str], separator: str, expected: Set[str]) -> Table:
    header = Record(0, 0, ["question", "answers"])
    body = Dialect(path, expected, separator, header, may_be_unquoted=separator == "\t").body(lines, 1)
    for record in body:
        if named_width(record.cells) < 2 or not record.cells[1].lstrip().startswith("["):
            raise DataError.at(
                path,
                "this line has no list of answers, as the others have",
                f'In a DPR file each line is a question, a tab and ["answer", ...]. Or: {_NAME_THE_COLUMNS}',
                place=record.place,
            )
    return table_from_grid(path, header.cells, ((record.place, record.cells) for record in body))


def _queries(path: Path, lines: Sequence[tuple[int, str]]) -> Table:
    """Read lines of `id<TAB>text`, in which quotes are ordinary characters."""
    rows = [(f"line {number}", [cell.strip() for cell in line.split("\t")]) for number, line in lines]
    for place, cells in rows:
        if len(cells) != 2 or len(cells[0].split()) != 1 or column_key(cells[0]) in _ID_KEYS:
            cause = (
                f"{quoted(chr(9).join(cells))} is not an id, a tab and a question, and there is no column 'question'"
            )
            raise DataError.at(path, cause, _NAME_THE_COLUMNS, place=place)
    if all(text.startswith('"') and text.endswith('"') for _, (_, text) in rows if '"' in text):
        rows = [(place, [unquoted(cell) for cell in cells]) for place, cells in rows]  # a spreadsheet wrote it
    return table_from_grid(path, ["id", "question"], rows)


def _plain_list(path: Path, lines: Sequence[str], filled: Sequence[tuple[int, str]]) -> Table:
    """Read one question a line, but refuse what looks like a table whose header is missing or unknown."""
    is_csv = path.suffix.lower() == ".csv"
    for separator in ",;|" if is_csv else "":
        rows = list(records(lines, 1, separator, strict=False))
        if rows and all(named_width(record.cells) > 1 for record in rows):
            raise _no_header(path, *filled[0])
    if filled[1:] and all(_ID_FIRST.match(line) for _, line in filled[1:]):
        raise _no_header(path, *filled[0])
    questions = ((f"line {number}", [unquoted(line) if is_csv else line]) for number, line in filled)
    return table_from_grid(path, ["question"], questions)


def _no_header(path: Path, number: int, line: str) -> DataError:
    cause = f"this looks like a table, but {quoted(line)} names no column 'question'"
    return DataError.at(path, cause, _NAME_THE_COLUMNS, place=f"line {number}")
