"""Conditions on a passage's fields, such as `year>=2020`, as the rows that a search may return."""

import json
import operator
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from jawabu.core.errors import UsageError
from jawabu.retrieval.collection import Collection, Masks
from jawabu.retrieval.store.segment import Segment

Where = str | Iterable[str] | Mapping[str, object] | None

_OWN_FIELDS = ("id", "document", "title")
_CONDITION = re.compile(r"\s*([^=!<>~]+?)\s*(!=|>=|<=|==?|[<>~])\s*(.*?)\s*", re.DOTALL)
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_NUMBER = re.compile(r"[+-]?\d+(?:\.\d+)?")
_ISO_DATE = re.compile(r"\d{4}(?:-\d\d){0,2}(?:[T ]\d\d.*)?")
_OTHER_DATE = re.compile(r"\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}")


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
        if _NUMBER.fullmatch(stored) and _NUMBER.fullmatch(wanted):
            return bool(_ORDER[self.sign](float(stored), float(wanted)))
        for text in (stored, wanted):
            if _OTHER_DATE.fullmatch(text) and not _ISO_DATE.fullmatch(text):
                raise UsageError(f"the {self.field} {text!r} cannot be put in order", "Write dates as 2024-01-31.")
        # A date is compared as far as it is given, so date<=2020 takes in all of that year.
        return bool(_ORDER[self.sign](stored[: len(wanted)] if _ISO_DATE.fullmatch(wanted) else stored, wanted))


def parse_conditions(where: Where) -> tuple[Condition, ...]:
    if isinstance(where, Mapping):
        return tuple(
            Condition(field.casefold(), "=", _text(value))
            for field, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        )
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
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).strip().casefold()
