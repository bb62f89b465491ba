"""Means with 95% intervals, on a scale from 0 to 100."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from math import sqrt
from statistics import NormalDist, fmean

Z = NormalDist().inv_cdf(0.975)

ScoresByItem = Mapping[str, float]
"""One language's scores from 0 to 1, by the key that an item shares with its translations."""


def rounded(value: float, decimals: int = 1) -> Decimal:
    """For showing. A half goes up, as in a paper's tables, whatever its binary form."""
    return Decimal(f"{value:.6f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP) + 0


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{rounded(self.value)} [{rounded(self.low)}, {rounded(self.high)}]"

    def covers(self, value: float) -> bool:
        return self.low <= value <= self.high


def wilson(share: float, n: float) -> Estimate:
    centre = (share + Z**2 / (2 * n)) / (1 + Z**2 / n)
    half = Z * sqrt(share * (1 - share) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    return in_points(share, min(share, max(0.0, centre - half)), max(share, min(1.0, centre + half)))


def in_points(value: float, low: float, high: float) -> Estimate:
    return Estimate(*(round(100 * number, 6) + 0.0 for number in (value, low, high)))


def mean_interval(scores: Sequence[float]) -> Estimate:
    """Wilson's interval, which for graded scores is taken at the number of answers that they are worth."""
    return wilson(fmean(scores), _worth(scores))


def _worth(scores: Collection[float]) -> float:
    """How many right-or-wrong answers would have a mean that varies as little. For such answers, their number.

    As in Agresti and Coull's interval, about two 0s and two 1s are added, so that a few close scores are not certainty.
    """
    n = len(scores) + Z**2
    mean = (sum(scores) + Z**2 / 2) / n
    return len(scores) / (1 - sum(score * (1 - score) for score in scores) / (n * mean * (1 - mean)))


def average_interval(languages: Sequence[ScoresByItem]) -> Estimate:
    """The unweighted mean of the languages' means.

    An item that is hard in one language tends to be hard in all, so 16 languages are not 16 times the evidence.
    This is Wilson's interval at the number of independent answers that would vary as much.
    """
    if len(languages) == 1:
        return mean_interval(list(languages[0].values()))
    mean = fmean(fmean(scores.values()) for scores in languages)
    variance, items = clustered_variance(languages)
    alone = [_worth(scores.values()) for scores in languages]
    worth = mean * (1 - mean) / variance if variance > 1e-15 else items
    if items > 1:
        worth *= (Z / student_quantile(items - 1)) ** 2  # the variance is itself an estimate
    return wilson(mean, max(min(worth, sum(alone)), min(alone)))


def clustered_variance(languages: Sequence[ScoresByItem]) -> tuple[float, int]:
    """The variance of the mean of means when items are drawn with all their translations, and the number of items."""
    pulls: defaultdict[str, float] = defaultdict(float)
    for scores in languages:
        mean = fmean(scores.values())
        for key, score in scores.items():
            pulls[key] += (score - mean) / (len(scores) * len(languages))
    items = len(pulls)
    return sum(pull**2 for pull in pulls.values()) * items / max(items - 1, 1), items


def student_quantile(degrees_of_freedom: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, 0.975))
