"""The raters' scores as ArabicaQA's table 3, with their agreement."""

from dataclasses import dataclass
from operator import itemgetter
from statistics import fmean
from typing import Any

from django.db.models import F

from jawabu.metrics.agreement import krippendorff_alpha
from jawabu.reporting.grouping import grouped
from jawabu.web.studio.models import Project, State
from jawabu.web.studio.questions.models import CRITERIA, Rating


@dataclass(frozen=True)
class RaterRow:
    name: str
    count: int
    means: list[float]


@dataclass(frozen=True)
class RatingTable:
    """The raters' mean scores and their agreement. Each list has a value for each criterion."""

    raters: list[RaterRow]
    average: list[float]
    """The average of the raters' means, as in the paper."""
    alpha: list[float | None]
    questions: int
    shared: int
    """The questions that two or more have scored. Alpha rests on these."""


def current_ratings(project: Project) -> list[dict[str, Any]]:
    """Give the ratings of the accepted questions, as these are worded now."""
    ratings = Rating.objects.filter(project=project, edition=F("question__edition"), question__state=State.ACCEPTED)
    return [dict(row) for row in ratings.order_by("rater", "question").values("question", "rater__username", *CRITERIA)]


def rating_table(ratings: list[dict[str, Any]]) -> RatingTable | None:
    if not ratings:
        return None
    by_rater, by_question = grouped(ratings, itemgetter("rater__username")), grouped(ratings, itemgetter("question"))
    raters = [
        RaterRow(name, len(own), [fmean(rating[criterion] for rating in own) for criterion in CRITERIA])
        for name, own in by_rater.items()
    ]
    return RatingTable(
        raters=raters,
        average=[fmean(means) for means in zip(*(rater.means for rater in raters), strict=True)],
        alpha=[
            krippendorff_alpha([rating[criterion] for rating in unit] for unit in by_question.values())
            for criterion in CRITERIA
        ],
        questions=len(by_question),
        shared=sum(len(unit) > 1 for unit in by_question.values()),
    )
