"""What waits for whom. Each queue is in the order in which it is handed out, and follows one of the indexes."""

from collections.abc import Callable
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from jawabu.web.studio.changes import U
from jawabu.web.studio.models import State
from jawabu.web.studio.questions.models import Paragraph, Question, Rating, Stage
from jawabu.web.studio.questions.roles import EXPERT, RATER, REVIEWER, SELECTOR, WRITER
from jawabu.web.studio.workflows import Access, Queue, Role

_MOST_COUNTED = 100


def questions(access: Access) -> QuerySet[Question]:
    """Give the project's questions. Their language is empty, and is named because the indexes begin with it."""
    return access.units(Question).filter(language="")


def _oldest_first(units: QuerySet[U], field: str, value: str) -> QuerySet[U]:
    """Filter by a range of one value. Given an equality, PostgreSQL walks the primary key past all finished work."""
    return units.filter(**{f"{field}__range": (value, value)}).order_by(field, "pk")


def to_select(access: Access) -> QuerySet[Paragraph]:
    return _oldest_first(access.units(Paragraph), "state", Stage.OPEN)


def to_write(access: Access) -> QuerySet[Paragraph]:
    stages = [Stage.BEGUN, Stage.KEPT] + ([] if access.project.setup.waits_for_selector else [Stage.OPEN])
    return access.units(Paragraph).filter(state__in=stages).order_by("state", "pk")


def to_revise(access: Access) -> QuerySet[Question]:
    return questions(access).filter(author=access.user, state=State.RETURNED).order_by("pk")


def to_review(access: Access) -> QuerySet[Question]:
    return _oldest_first(questions(access), "state", State.SUBMITTED).exclude(author=access.user)


def to_label(access: Access) -> QuerySet[Question]:
    answered = access.units(Question).filter(state=State.ACCEPTED, start__isnull=False)
    return _oldest_first(answered, "answer_type", "").exclude(author=access.user)


def sample(questions: QuerySet[Question]) -> QuerySet[Question]:
    return questions.filter(draw__gt=0, state=State.ACCEPTED, start__isnull=False)


def to_rate(access: Access) -> QuerySet[Question]:
    rated = Rating.objects.filter(question=OuterRef("pk"), edition=OuterRef("edition"), rater=access.user)
    return sample(access.units(Question)).filter(~Exists(rated)).exclude(author=access.user).order_by("draw")


def waiting(queue: Callable[[Access], QuerySet[Any]], access: Access) -> str:
    """Give a queue's length for an editor, up to "100+". Counting a long queue to its end would slow every page."""
    count = len(queue(access).values_list("pk")[: _MOST_COUNTED + 1])
    return f"{_MOST_COUNTED}+" if count > _MOST_COUNTED else str(count or "")


def queues(access: Access) -> list[Queue]:
    steps: list[tuple[str, Role, str, Callable[[Access], QuerySet[Any]]]] = [
        ("revise", WRITER, _("Returned to you"), to_revise),
        ("select", SELECTOR, _("Paragraphs to check"), to_select),
        ("write", WRITER, _("Paragraphs to write on"), to_write),
        ("review", REVIEWER, _("Questions to review"), to_review),
        ("label", EXPERT, _("Questions to label"), to_label),
        ("rate", RATER, _("Questions to score"), to_rate),
    ]
    return [
        Queue(label, queue(access).count(), access.url(f"next-{name}"), urgent=name == "revise")
        for name, role, label, queue in steps
        if access.has(role)
    ]
