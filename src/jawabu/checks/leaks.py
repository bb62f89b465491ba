"""Checks of whether a split's items also occur in another split, or in data that a model was trained on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from jawabu.checks.files import identity
from jawabu.checks.findings import Finding, Hit, check
from jawabu.checks.item_text import passage_field, tidy, words
from jawabu.checks.near_duplicates import Query, find_near_duplicates
from jawabu.data.items import Item, QuestionDetail, RetrievalDetail

_PASSAGE_WORDS = 8  # a shorter premise, such as "I don't know", recurs by chance
_CERTAIN_WORDS = 6


class Record(NamedTuple):
    """A row or a line of training data."""

    text: str
    place: str


Duplicates = Sequence[tuple[Item, Item | Record]]


def check_leaks(items: Sequence[Item], others: Sequence[Item], split: str) -> list[Finding]:
    """Give the findings of items that also occur in `others`, which are those of `split` in the same language."""
    known = {_whole(other): other for other in reversed(others)}
    same = [(item, known[key]) for item in items if (key := _whole(item)) in known and all(key)]
    rest = _without(items, same)
    matches = find_near_duplicates([*map(_query, rest)], ((_searched_text(other), other) for other in others))
    near = [(item, matches[query]) for item in rest if (query := _query(item)) in matches]
    rest = [item for item in _without(rest, near) if _passage(item).count(" ") >= _PASSAGE_WORDS - 1]
    passages = {_passage(other): other for other in reversed(others)} if rest else {}
    matches = find_near_duplicates([Query((_passage(item),)) for item in rest], passages.items())
    shared = [(item, matches[query]) for item in rest if (query := Query((_passage(item),))) in matches]
    return [*leaked_item(same, split), *leaked_nearly(near, split), *leaked_passage(shared, split)]


def check_against(files: Sequence[Sequence[Item]], records: Iterable[Record]) -> list[list[Finding]]:
    """Give each file's findings of items that occur in the training records, which are read once."""
    matches = find_near_duplicates(
        [_query(item) for items in files for item in items], ((one.text, one) for one in records)
    )
    findings = []
    for items in files:
        found = [(item, matches[query]) for item in items if (query := _query(item)) in matches]
        exact = {item.row for item, record in found if _holds(record, item)}
        findings.append(
            in_training_data([pair for pair in found if pair[0].row in exact])
            + nearly_in_training_data([pair for pair in found if pair[0].row not in exact])
        )
    return findings


def _whole(item: Item) -> tuple[str, ...]:
    """Give an item's key for exact matches. It includes an open question's answer, since short questions recur."""
    return (*identity(item), item.gold or "-") if isinstance(item.detail, RetrievalDetail) else identity(item)


def _without(items: Sequence[Item], duplicates: Duplicates) -> list[Item]:
    rows = {item.row for item, _ in duplicates}
    return [item for item in items if item.row not in rows]


def _query(item: Item) -> Query:
    if item.choices:
        return Query((item.question,), item.choices)
    if isinstance(item.detail, QuestionDetail):
        return Query((item.question,), item.answers[:1])
    return Query(item.texts)


def _searched_text(item: Item) -> str:
    query = _query(item)
    return "\n".join(query.parts + query.support)


def _passage(item: Item) -> str:
    return item.fields.get(passage_field(item), "")


def _holds(record: Record, item: Item) -> bool:
    text, query = tidy(record.text).casefold(), _query(item)
    is_short = sum(len(words(part)) for part in query.parts) < _CERTAIN_WORDS
    return all(tidy(part).casefold() in text for part in (query.parts + query.support if is_short else query.parts))


def _hit(duplicates: Duplicates, message: str, split: str = "", field: str = "") -> Iterator[Hit]:
    if duplicates:
        items, others = zip(*duplicates, strict=True)
        yield Hit(message, items, field, others, split)


@check("leaked-item", "error", "Remove them from one of the splits.")
def leaked_item(duplicates: Duplicates, split: str) -> Iterator[Hit]:
    """An item is also in another split."""
    return _hit(duplicates, f"The same item is in {split}.", split)


@check("leaked-nearly", "warning", "Remove them from one of the splits, unless the difference matters.")
def leaked_nearly(duplicates: Duplicates, split: str) -> Iterator[Hit]:
    """Another split has nearly the same item."""
    return _hit(duplicates, f"Nearly the same item is in {split}.", split)


@check("leaked-passage", "warning", "Keep all the items of a passage in one split, as `jawabu data split` does.")
def leaked_passage(duplicates: Duplicates, split: str) -> Iterator[Hit]:
    """Another split has the same passage or premise, or nearly."""
    field = passage_field(duplicates[0][0]) if duplicates else ""
    message = f"The {field.replace('context', 'passage')}, or nearly all of it, is also in {split}."
    return _hit(duplicates, message, split, field)


@check("in-training-data", "error", "Remove them from the training data, and train again.")
def in_training_data(duplicates: Duplicates) -> Iterator[Hit]:
    """A file given with --against holds the item."""
    return _hit(duplicates, "The item is in the training data.")


@check("nearly-in-training-data", "warning", "Remove them from the training data, unless the difference matters.")
def nearly_in_training_data(duplicates: Duplicates) -> Iterator[Hit]:
    """A file given with --against holds nearly the same item."""
    return _hit(duplicates, "Nearly the same item is in the training data.")
