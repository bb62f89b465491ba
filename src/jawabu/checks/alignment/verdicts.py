"""Whether rows that left their slot are wrong, or only stand elsewhere. Their labels tell."""

from typing import Literal

import numpy as np

from jawabu.checks.alignment.departures import Departure, find_departures
from jawabu.checks.alignment.lineup import Lineup, Misfit
from jawabu.checks.alignment.slots import NONE, find_slots
from jawabu.checks.alignment.tables import Tables
from jawabu.checks.alignment.vectors import Places

_CERTAIN = 10.0
_CERTAIN_WITH_NO_SOURCE = 14.0  # a free or careless translation looks much the same
_FEWEST_IN_A_BLOCK = 3


def line_up_piece(tables: Tables, expected: Places) -> Lineup:
    slots, in_order = find_slots(tables, expected)
    if not in_order:
        traced = slots != NONE
        pairs = dict(zip(np.flatnonzero(traced).tolist(), slots[traced].tolist(), strict=True))
        return Lineup(pairs, untraced=np.flatnonzero(~traced).tolist())
    departures = list(find_departures(tables, slots))
    sound = np.ones(len(slots), bool)
    for departure in departures:
        sound[departure.rows] = False
    whole = tables.whole
    claims = {int(row): int(slots[row]) for row in np.flatnonzero(sound)}
    taken = set(claims.values())
    lineup = Lineup()
    for departure in departures:
        rows, held = departure.rows, departure.held
        if kind := _fault(tables, departure, slots, taken):
            column = "" if departure.column is None else tables.names[departure.column]
            sources = [None if source == NONE else source for source in held.tolist()]
            lineup.misfits.append(Misfit(kind, rows.tolist(), slots[rows].tolist(), sources, column))
            continue
        for row, source in zip(rows.tolist(), held.tolist(), strict=True):
            if source == NONE and whole[row, slots[row]] < 0:
                lineup.extra.append(row)
            else:
                claims[row] = int(slots[row]) if source == NONE else source
    owners: set[int] = set()
    for row in sorted(claims, key=lambda row: -whole[row, claims[row]] - 2 * (claims[row] == expected[row])):
        is_stranger = claims[row] != expected[row] and whole[row, claims[row]] < 0
        if claims[row] in owners or (is_stranger and tables.differ(np.array(row), np.array(claims[row]))):
            lineup.extra.append(row)
        else:
            lineup.pairs[row] = claims[row]
            owners.add(claims[row])
    return lineup


def _fault(
    tables: Tables, departure: Departure, slots: Places, taken: set[int]
) -> Literal["shifted", "scrambled", "wrong", "doubtful"] | None:
    """None for rows that are sound in themselves: they have moved, or are new."""
    rows, held = departure.rows, departure.held
    own, known = slots[rows], held != NONE
    if len(taken.intersection(own.tolist())) > len(rows) / 2:
        return None
    if departure.column is None:
        stayed = float(tables.label_scores(rows, own).sum())
        copies = bool(known.any()) and all(source in taken for source in held[known].tolist())
        if stayed < 0 and not copies:
            return None
        if known.any() and not copies and not tables.differ(rows[known], held[known]).any():
            return None
        if not known.any() and len(rows) > 1 and stayed < 2:
            return None
    if departure.evidence < (_CERTAIN if known.any() else _CERTAIN_WITH_NO_SOURCE):
        return "doubtful"
    if departure.is_shift:
        return "shifted"
    return "scrambled" if len(rows) >= _FEWEST_IN_A_BLOCK else "wrong"
