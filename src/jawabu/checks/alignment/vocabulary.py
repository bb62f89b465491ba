"""Which texts mean the same, as a file's own rows teach it.

A text is written as a blend of the other texts of its language, by ridge regression on their spelling. Its
translation is then much the same blend of their translations.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from jawabu.checks.alignment import vectors
from jawabu.checks.alignment.vectors import Floats, Places, Sparse, products

_RIDGE = 1.0
_LEVELS = np.array([-99, -1, -0.4, 0.2, 0.8, 1.5, 2.3, 3.3, 4.5, 6, 999], np.float32)  # in deviations of chance
_STEPS = np.arange(-2, 8, 0.125)
_SAMPLED_ROWS = 200


class Basis:
    """The texts of which others are blended."""

    def __init__(self, grams: Sparse, known: Places) -> None:
        self._weights = vectors.rarities(grams)
        words = vectors.weighted(grams, self._weights)
        self._words = words[known]
        self._places = np.full(grams.shape[0], -1)
        self._places[known] = np.arange(len(known))
        factor, _ = lapack.spotrf(products(self._words, self._words) + _RIDGE * np.eye(len(known), dtype=np.float32))
        upper, _ = lapack.spotri(factor)
        self._inverse: Floats = upper + upper.T - np.diag(np.diag(upper))
        blends = np.empty((grams.shape[0], len(known)), np.float32)
        blends[self._places < 0] = products(words[self._places < 0], self._words) @ self._inverse
        # A known text is blended from the others alone, or a wrong pair would vouch for itself.
        blends[known] = -self._inverse
        blends[known, np.arange(len(known))] = 0
        self.blends = _unit_rows(blends)

    def blends_of_parts(self, parts: Sequence[str], wholes: Places) -> Floats:
        """Each part is blended without the text that it is taken from."""
        words = vectors.weighted(vectors.spelling_grams(vectors.spelled(parts)), self._weights)
        blends: Floats = products(words, self._words) @ self._inverse
        rows = np.flatnonzero(self._places[wholes] >= 0)
        own = self._places[wholes[rows]]
        blends[rows] -= self._inverse[own] * (blends[rows, own] / self._inverse[own, own])[:, None]
        return _unit_rows(blends)


class Vocabulary:
    def __init__(self, source: Basis, target_grams: Sparse, ours: Places, theirs: Places) -> None:
        """The source's basis has all its texts. `ours` translate `theirs`, or most of them do."""
        self.source, self.target, self._shared = source, Basis(target_grams, ours), theirs
        self._likeness = self.target.blends @ self.comparable(source.blends).T
        sample = np.linspace(0, len(ours) - 1, min(len(ours), _SAMPLED_ROWS)).astype(np.intp)
        chance = self._likeness[ours[sample]][:, theirs]
        chance[np.arange(len(sample)), sample] = 0
        self.unit = float(chance.std()) or 1.0
        among_true, by_chance = (
            np.histogram(values / self.unit, _LEVELS)[0] for values in (self._likeness[ours, theirs], chance)
        )
        shares = (by_chance + 1) / chance.size
        worth = np.maximum.accumulate(np.log(among_true / len(ours) / shares + 0.02))
        edges = np.clip(_LEVELS, -2, 8)
        self._worth = np.interp(_STEPS, (edges[:-1] + edges[1:]) / 2, worth).astype(np.float32)

    def comparable(self, source_blends: Floats) -> Floats:
        return source_blends[:, self._shared]

    def scores(self, ours: Places, theirs: Places) -> Floats:
        steps = (self._likeness[ours][:, theirs] / self.unit + 2) * 8
        found: Floats = self._worth[np.clip(steps, 0, len(_STEPS) - 1).astype(np.intp)]
        return found


def _unit_rows(blends: Floats) -> Floats:
    blends /= np.linalg.norm(blends, axis=1, keepdims=True) + 1e-9
    return blends
