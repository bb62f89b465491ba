"""Conditions on a passage's fields, such as `year>=2020`, as the rows that a search may return."""

import json
import operator
import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from jawabu.core.errors import UsageError
from jawabu.core.options import several
from jawabu.retrieval.collection import Collection, Masks
from jawabu.retrieval.store.segment import Segment

Where = str | Iterable[str] | Mapping[str, object] | None

_OWN_FIELDS = ("id", "document", "title")
_CONDITION = re.compile(r"\s*([^=!<>~]+?)\s*(!=|>=|<=|==?|[<>~])\s*(.*?)\s*", re.DOTALL)
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?(?:e[+-]\d+)?")
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}(?:[t ]\d\d.*)?", re.ASCII)
_DIGIT = re.compile(r"\d")
_WHOLE_WITH_POINT = re.compile(r"^(-?\d+)\.0$")  # as pandas writes a column of whole numbers that has a gap


@dataclass(frozen=True)
class Condition:
    field: str
    sign: str
    value: str

    def holds_for(self, stored: object) -> bool:
        values = [_text(value) for value in (stored if isinstance(stored, list) else [stored]) if value is not None]
        if self.sign == "!=":
            return self._wanted not in values
        return any(map(self._holds, values))

    @cached_property
    def _wanted(self) -> str:
        return _text(self.value)

    def _holds(self, stored: str) -> bool:
        wanted = self._wanted
        if self.sign not in _ORDER:
            return wanted in stored if self.sign == "~" else wanted == stored
        in_order = _ORDER[self.sign]
        if _NUMBER.fullmatch(stored) and _NUMBER.fullmatch(wanted):
            return bool(in_order(float(stored), float(wanted)))
        if _ISO_DATE.fullmatch(stored) and _ISO_DATE.fullmatch(wanted):
            # A date is compared as far as it is given, so date<=2020 takes in all of that year.
            return bool(in_order(stored[: len(wanted)].replace("t", " "), wanted.replace("t", " ")))
        if not _DIGIT.match(wanted.lstrip("+-")):
            return bool(in_order(stored, wanted))
        if _DIGIT.search(stored):  # as text, "31 Jan 1999" would come after 2020, and "1,200" before 500
            raise UsageError(
                f"the {self.field} {stored!r} cannot be put in order with {self.value!r}",
                "Write dates as 2024-01-31, and numbers as 1200.5.",
            )
        return False  # a word such as "unknown" stands for no value


def parse_conditions(where: Where) -> tuple[Condition, ...]:
    if isinstance(where, Mapping):
        allowed = {field: several(values) for field, values in where.items()}
        if empty := [field for field, values in allowed.items() if not values]:
            raise UsageError(f"the condition on {empty[0]!r} has no value", "Give it one, or leave it out.")
        return tuple(Condition(field.casefold(), "=", value) for field, values in allowed.items() for value in values)
    conditions = []
    for text in [where] if isinstance(where, str) else where or ():
        if not (parts := _CONDITION.fullmatch(text)):
            raise UsageError(f"{text!r} is not a condition", "Write FIELD=VALUE, or use one of != < <= > >= ~.")
        conditions.append(Condition(parts[1].casefold(), parts[2].replace("==", "="), parts[3]))
    return tuple(conditions)


def allowed_rows(collection: Collection, conditions: tuple[Condition, ...]) -> Masks:
    """All conditions must hold, but of several with = on one field, any one."""
    groups: dict[object, list[Condition]] = {}
    for condition in conditions:
        groups.setdefault(condition.field if condition.sign == "=" else condition, []).append(condition)
    known = set(_OWN_FIELDS)
    masks = []
    for segment in collection.segments:
        mask = segment.live.copy()
        for group in groups.values():
            mask &= _rows_where_any(segment, group, known)
        mask.flags.writeable = False
        masks.append(mask)
    if unknown := [condition.field for condition in conditions if condition.field not in known]:
        raise UsageError(f"no passage has the field {unknown[0]!r}", f"The fields are: {', '.join(sorted(known))}.")
    return masks


def _rows_where_any(segment: Segment, group: list[Condition], known: set[str]) -> Any:
    field = group[0].field
    cells = segment.column(field if field in _OWN_FIELDS else "metadata")
    verdicts = {}
    for cell in set(cells):
        stored: object = cell
        if field not in _OWN_FIELDS:
            metadata = {name.casefold(): value for name, value in json.loads(cell or "{}").items()}
            known.update(metadata)
            stored = metadata.get(field)
        verdicts[cell] = any(condition.holds_for(stored) for condition in group)
    return np.fromiter(map(verdicts.__getitem__, cells), bool, len(cells))


def _text(value: object) -> str:
    return _WHOLE_WITH_POINT.sub(r"\1", unicodedata.normalize("NFC", str(value)).strip().casefold())
