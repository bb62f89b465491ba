"""How much likelier two texts are to be a source and its translation than to have met by chance.

Every score is the natural logarithm of that ratio, so that scores add up. They come from lengths, numbers, names,
and the vocabulary that the file's own rows teach.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import sparse

from jawabu.checks.alignment import vectors
from jawabu.checks.alignment.vectors import Floats, Places, Sparse, products
from jawabu.checks.alignment.vocabulary import Basis, Vocabulary
from jawabu.checks.limits import MAX_COMPARED_CHARACTERS

_FEWEST_FOR_LENGTHS = 15
_FEWEST_FOR_VOCABULARY = 60
_ODD_LENGTHS = 0.02  # the share of sound translations whose length says nothing
_USUAL_SPREAD = 1.7  # of a length's logarithm, times the root of the length


class Side:
    """The different texts of one language."""

    def __init__(self, texts: Sequence[str]) -> None:
        distinct = list(dict.fromkeys(texts))
        self._places = {text: place for place, text in enumerate(distinct)}
        self.lengths = np.array([len(text.strip()) for text in distinct], np.float32)
        shortened = [text[:MAX_COMPARED_CHARACTERS] for text in distinct]
        self._spellings = vectors.spelled(shortened)
        self.sounds = vectors.sound_grams(self._spellings)
        self.numbers = vectors.number_vectors(shortened)

    @cached_property
    def grams(self) -> Sparse:
        return vectors.spelling_grams(self._spellings)

    @cached_property
    def basis(self) -> Basis:
        return Basis(self.grams, np.arange(len(self.lengths)))

    def places(self, texts: Sequence[str]) -> Places:
        return np.array([self._places[text] for text in texts], np.intp)


class Evidence:
    def __init__(self, source: Side, target: Side) -> None:
        self.source, self.target = source, target
        both = sparse.vstack([source.sounds, target.sounds], "csr")
        sounds = vectors.weighted(both, vectors.rarities(both))
        self._source_sounds, self._target_sounds = sounds[: len(source.lengths)], sounds[len(source.lengths) :]
        self._shift = float(np.log(target.lengths + 2).mean() - np.log(source.lengths + 2).mean())
        self._spread, self._kept_numbers = _USUAL_SPREAD, 0.6
        self._counts = np.bincount(source.numbers.indices, minlength=source.numbers.shape[1])
        self.vocabulary: Vocabulary | None = None

    def scores(self, targets: Places, sources: Places) -> Floats:
        """A row for each of the target's texts, and a column for each of the source's."""
        (ours, rows), (theirs, columns) = (np.unique(places, return_inverse=True) for places in (targets, sources))
        scores = self._lengths(ours, theirs) + self._numbers(ours, theirs)
        sound = np.clip(products(self._target_sounds[ours], self._source_sounds[theirs]) * 16 - 1.5, 0, 5)
        scores += 0.6 * sound + self.vocabulary.scores(ours, theirs) if self.vocabulary else sound
        scores[self.target.lengths[ours] == 0] = 0
        scores[:, self.source.lengths[theirs] == 0] = 0
        return scores[rows][:, columns]

    def learn_surface(self, targets: Places, sources: Places) -> None:
        """From texts that translate each other."""
        ours, theirs = self._one_to_one(targets, sources)
        if len(ours) < _FEWEST_FOR_LENGTHS:
            return
        ratios = np.log(self.target.lengths[ours] + 2) - np.log(self.source.lengths[theirs] + 2)
        self._shift = float(np.median(ratios))
        deviations = np.abs(ratios - self._shift) * _steadiness(self.source.lengths[theirs])
        self._spread = float(np.clip(1.7 * np.median(deviations), 0.7, 2.5))
        numbers = self.source.numbers[theirs]
        self._kept_numbers = min(0.9, float(numbers.multiply(self.target.numbers[ours]).sum() + 3) / (numbers.nnz + 5))

    def learn_vocabulary(self, targets: Places, sources: Places) -> None:
        ours, theirs = self._one_to_one(targets, sources)
        if len(ours) >= _FEWEST_FOR_VOCABULARY:
            self.vocabulary = Vocabulary(self.source.basis, self.target.grams, ours, theirs)

    def _one_to_one(self, targets: Places, sources: Places) -> tuple[Places, Places]:
        filled = (self.target.lengths[targets] > 0) & (self.source.lengths[sources] > 0)
        ours, theirs = targets[filled], sources[filled]
        for side in (0, 1):
            firsts = np.sort(np.unique((ours, theirs)[side], return_index=True)[1])
            ours, theirs = ours[firsts], theirs[firsts]
        return ours, theirs

    def _lengths(self, ours: Places, theirs: Places) -> Floats:
        own, other = np.log(self.target.lengths[ours] + 2), np.log(self.source.lengths[theirs] + 2)
        widths = self._spread / _steadiness(self.source.lengths[theirs])
        density = np.exp(-0.5 * np.square(np.clip((own[:, None] - other - self._shift) / widths, -8, 8))) / widths
        # Chance is that the text belongs to any of these sources, or to none.
        chance = (density.sum(axis=1, keepdims=True) + 2) / (len(theirs) + 3)
        found: Floats = np.log(_ODD_LENGTHS + density / chance)
        return found

    def _numbers(self, ours: Places, theirs: Places) -> Floats:
        own, other = self.target.numbers[ours], self.source.numbers[theirs]
        rare = own.copy()
        rare.data = np.log(len(self.source.lengths) / (self._counts[own.indices] + 1) + 1).astype(np.float32)
        shared = products(own, other)
        our_counts, their_counts = (np.diff(side.indptr).astype(np.float32) for side in (own, other))
        lacking = np.minimum(their_counts - shared, 3) * float(np.log(1 - self._kept_numbers * 0.8))
        added = np.minimum(our_counts[:, None] - shared, 3) * -0.8
        found: Floats = np.minimum(0.8 * products(rare, other), 9) + lacking + added
        return found


def _steadiness(lengths: Floats) -> Floats:
    """A longer text's length varies less in translation, up to a point."""
    return np.sqrt(np.clip(lengths, 4, 200))
