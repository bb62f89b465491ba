"""The fields of an index's passages, by which the page offers to filter."""

import json
from typing import Any, NamedTuple

import numpy as np

from jawabu.retrieval.store.collection import Collection

_SAMPLE = 100_000  # passages
_MOST_FIELDS = 30
_MOST_MENUS = 6
_MOST_VALUES = 40
_LONGEST = 80


class Fields(NamedTuple):
    values: dict[str, list[str]]
    """Each field's values, or none where there are too many to choose from."""
    lists: set[str]
    """The fields that hold several values for a passage, in lower case."""


def fields_of(collection: Collection) -> Fields:
    step = collection.size // _SAMPLE + 1
    seen: dict[str, set[str]] = {}
    lists = set()
    for segment in collection.segments:
        for cell in dict.fromkeys(segment.column("metadata", np.flatnonzero(segment.live)[::step])):
            for name, stored in json.loads(cell or "{}").items():
                if isinstance(stored, list):
                    lists.add(name.casefold())
                if can_filter(name) and (name in seen or len(seen) < _MOST_FIELDS):
                    values = seen.setdefault(name, set())
                    if len(values) <= _MOST_VALUES:
                        values.update(texts_of(stored))
    few = [name for name, values in seen.items() if 1 < len(values) <= _MOST_VALUES and all(map(is_short, values))]
    menus = {name: sorted(seen[name], key=_in_order) if name in few[:_MOST_MENUS] else [] for name in seen}
    return Fields(menus, lists)


def can_filter(name: str) -> bool:
    """Tell whether a condition can name this field, which it cannot if the name holds an operator."""
    return is_short(name) and name == name.strip() != "" and not set(name) & set("=!<>~")


def is_short(text: str) -> bool:
    return len(text) <= _LONGEST


def texts_of(stored: Any) -> list[str]:
    """Give a field's stored values as a condition would write them."""
    values = stored if isinstance(stored, list) else [stored]
    texts = (str(int(one) if isinstance(one, float) and one.is_integer() else one) for one in values if one is not None)
    return [text.strip() for text in texts if text.strip()]


def _in_order(value: str) -> tuple[int, str]:
    return len(value) if value.isdecimal() else _LONGEST, value.casefold()
