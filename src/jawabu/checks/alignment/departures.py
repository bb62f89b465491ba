"""Stretches of rows whose text does not translate their slot, and what they hold instead."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jawabu.checks.alignment.paths import runs, stretches
from jawabu.checks.alignment.slots import NONE
from jawabu.checks.alignment.tables import Tables
from jawabu.checks.alignment.vectors import Floats, Places

_NOTICED = 6.0  # the evidence that a stretch needs
_NEAR = 25  # rows
_COPY = 5.0  # for a text that another row has too, though their sources differ
_EDGE = 6  # rows by which a shifted block may be longer than it first seemed


@dataclass(frozen=True)
class Departure:
    rows: Places
    column: int | None
    """The one that has slipped against the others. None if the whole row is affected."""
    held: Places
    """For each row, the source row that its text translates, or NONE."""
    is_shift: bool
    evidence: float


def find_departures(tables: Tables, slots: Places) -> Iterator[Departure]:
    views: dict[int | None, Floats] = {None: tables.whole}
    if tables.texts[1:]:
        views |= dict(enumerate(tables.texts))
    gains = {column: _gains(tables, table, slots, column) for column, table in views.items()}
    done = 0
    for run in runs(np.logical_or.reduce([stretches(gain, _NOTICED) for gain in gains.values()])):
        if not (rows := np.arange(max(run.start, done), run.stop)).size:
            continue
        evidence = {column: float(gain[rows].sum()) for column, gain in gains.items()}
        column = max(evidence, key=evidence.__getitem__)
        if column is not None and (tables.whole - views[column])[rows, slots[rows]].sum() < 0:
            column = None  # the rest of the row does not vouch for the slot either
        table = views[column]
        if shift := _shift(table, slots, rows, done):
            rows, offset = shift
            held = np.where(_inside(slots[rows] + offset, table), slots[rows] + offset, NONE)
        else:
            held = _sources(table, slots, rows)
        done = int(rows[-1]) + 1
        yield Departure(rows, column, held, shift is not None, max(evidence.values()))


def _gains(tables: Tables, table: Floats, slots: Places, column: int | None) -> Floats:
    """For each row, how much better it is explained by a source nearby, by any other, or by none, than by its own."""
    rows = np.arange(len(slots))
    chosen = range(len(tables.names)) if column is None else [column]
    identities = sum(tables.theirs[one] * len(tables.evidence.source.lengths) ** one for one in chosen)
    odds = np.exp(np.minimum(table, 40))
    odds[identities[slots][:, None] == identities] = 0
    near = np.clip(slots[:, None] + np.arange(-_NEAR, _NEAR + 1), 0, table.shape[1] - 1)
    gains: Floats = np.log((odds[rows[:, None], near].mean(axis=1) + odds.mean(axis=1) + 1) / 3) - table[rows, slots]
    return gains + _COPY * np.logical_and.reduce([_is_copy(tables, slots, one) for one in chosen])


def _is_copy(tables: Tables, slots: Places, column: int) -> list[bool]:
    """Whether a row with quite another source has the same text, and a better claim to it."""
    ours, table = tables.ours[column], tables.texts[column]
    own = table[np.arange(len(slots)), slots]
    best = np.full(ours.max() + 1, -np.inf)
    np.maximum.at(best, ours, np.where(tables.evidence.target.lengths[ours] > 0, own, -np.inf))
    return list((own < 0.5) & (best[ours] > np.maximum(own + 1, 0)))


def _shift(table: Floats, slots: Places, rows: Places, earliest: int) -> tuple[Places, int] | None:
    """The exact block and its offset, if one offset explains these rows."""
    if len(rows) < 2:
        return None
    width = table.shape[1]
    offsets = np.arange(width) - slots[rows, None] + width
    totals = np.bincount(offsets.ravel(), table[rows].ravel())
    offset = int(totals.argmax()) - width
    if not offset or totals.max() < max(np.log(abs(offset)) + 4, (table[rows].max(axis=1) - np.log(width)).sum()):
        return None
    wider = np.arange(max(earliest, rows[0] - _EDGE), min(len(slots), rows[-1] + 1 + _EDGE))
    moved = slots[wider] + offset
    there = np.where(_inside(moved, table), table[wider, np.clip(moved, 0, width - 1)], 0)
    blocks = runs(stretches(there - table[wider, slots[wider]], 2 * _NOTICED / 3))
    if not blocks or (there[np.isin(wider, rows)] > 0).mean() < 0.6:
        return None
    return np.arange(min(wider[blocks[0].start], rows[0]), max(wider[blocks[-1].stop - 1], rows[-1]) + 1), offset


def _inside(places: Places, table: Floats) -> np.typing.NDArray[np.bool_]:
    return (places >= 0) & (places < table.shape[1])


def _sources(table: Floats, slots: Places, rows: Places) -> Places:
    distances = np.abs(np.arange(table.shape[1]) - slots[rows, None])
    scores = table[rows] - np.where(distances <= max(len(rows), 2), np.log(len(rows) + 2), np.log(table.shape[1]))
    return np.where(scores.max(axis=1) > 1.5, scores.argmax(axis=1), NONE)
