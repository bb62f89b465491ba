import random
from itertools import permutations

import pytest
from scipy.stats import rankdata

from jawabu.metrics.agreement import krippendorff_alpha

# The four observers of twelve units in Krippendorff's "Computing Krippendorff's Alpha-Reliability" (2011).
OBSERVERS = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]


def test_the_published_example_with_missing_scores():
    units = [[int(score) for score in unit if score != "."] for unit in zip(*OBSERVERS, strict=True)]
    assert krippendorff_alpha(units) == pytest.approx(0.815, abs=0.0005)


@pytest.mark.parametrize("seed", range(10))
def test_it_equals_the_interval_alpha_of_mid_ranks(seed):
    draw = random.Random(seed)
    units = [[draw.randint(1, 5) for _ in range(draw.randint(2, 4))] for _ in range(15)]
    scores = [score for unit in units for score in unit]
    rank = dict(zip(scores, rankdata(scores), strict=True))

    def disagreement(unit):
        return sum((rank[first] - rank[second]) ** 2 for first, second in permutations(unit, 2)) / (len(unit) - 1)

    assert krippendorff_alpha(units) == pytest.approx(1 - sum(map(disagreement, units)) / disagreement(scores))


def test_full_agreement_is_one():
    assert krippendorff_alpha([[1, 1], [5, 5, 5], [3]]) == 1


@pytest.mark.parametrize("units", [[], [[1], [5]], [[4, 4], [4, 4, 4], [2]]])
def test_it_is_not_defined_without_pairs_or_variation(units):
    assert krippendorff_alpha(units) is None
