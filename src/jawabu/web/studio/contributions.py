"""How far a project is, and how much each person has done. Pay rests on the latter, so it follows the history."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Count, IntegerField, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.fields.json import KT
from django.db.models.functions import Cast, Coalesce

from jawabu.web.studio.models import Event, Project, State, Work
from jawabu.web.studio.workflows import OtherWork

_DECISIONS = ("accepted", "corrected", "returned", "rejected")


class Contribution(NamedTuple):
    name: str
    language: str
    counts: Counter[str]
    """The items that they wrote, by state, with `accepted_words`, `reviewed`, and each kind of `OtherWork`.

    An item that was accepted and then reopened is in both states.
    """


def count_states(units: QuerySet[Any]) -> Counter[str]:
    return Counter(dict(units.order_by().values_list("state").annotate(count=Count("*"))))


def contributions(
    project: Project, model: type[Work], languages: Q, only: User | None = None, other: Sequence[OtherWork] = ()
) -> list[Contribution]:
    """Give each person's contribution in each language, or those of `only` that person."""
    work: QuerySet[Any] = model._default_manager.filter(languages, project=project)
    events = project.events.filter(languages, kind=model.kind())
    written = work.filter(author=only) if only else work.filter(author__isnull=False)
    decisions = (events.filter(actor=only) if only else events).filter(action__in=_DECISIONS)
    items: Count | Sum = Count("*")
    decided = items
    if hasattr(model, "size"):  # one unit holds several items, as a premise does with its hypotheses
        now = work.model.objects.filter(pk=OuterRef("unit_id")).values("size")
        later = Event.objects.filter(kind=model.kind(), unit_id=OuterRef("unit_id"), pk__gt=OuterRef("pk"))
        then = (
            later.filter(changes__has_key="size")
            .order_by("pk")
            .values(old=Cast(KT("changes__size__0"), IntegerField()))
        )
        items, decided = Sum("size"), Sum(Coalesce(Subquery(then[:1]), Subquery(now), output_field=IntegerField()))
    by_author = list(written.values_list("language", "author", "state").annotate(items=items, total=Sum("words")))
    by_author += [row for row in _accepted_before_reopening(work, events) if not only or row[1] == only.pk]
    counts: defaultdict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    for language, user, state, count, words in by_author:
        counts[language, user].update({state: count, "accepted_words": words if state == State.ACCEPTED else 0})
    for language, user, count in decisions.values_list("language", "actor").annotate(items=decided):
        counts[language, user]["reviewed"] = count
    for kind in other:
        for user in kind.counts.keys() & {only.pk} if only else kind.counts:
            counts["", user][kind.name] = kind.counts[user]
    names = dict(User.objects.filter(pk__in={user for _, user in counts}).values_list("pk", "username"))
    found = [Contribution(names[user], language, own) for (language, user), own in counts.items()]
    return sorted(found, key=lambda one: (one.language, one.name.casefold()))


def _accepted_before_reopening(work: QuerySet[Any], events: QuerySet[Event]) -> Iterator[tuple[Any, ...]]:
    """Give the accepted items and words that the units' present states no longer show, as rows of `by_author`."""
    reopened = events.filter(action="reopened", changes__state__0=State.ACCEPTED.value).values("unit_id")
    units = {unit.pk: unit for unit in work.filter(pk__in=reopened)}
    history = events.filter(unit_id__in=reopened).order_by("unit_id", "pk")
    for pk, own in groupby(history, lambda event: event.unit_id):
        if not (unit := units.get(pk)):
            continue  # it was reopened between the two queries
        for author, (items, words) in _earnings(unit, list(own)).items():
            if (unit.state, unit.author_id) == (State.ACCEPTED, author):
                items, words = items - unit.size, words - unit.words
            yield unit.language, author, State.ACCEPTED, items, words


def _earnings(unit: Any, history: list[Event]) -> dict[int, tuple[int, int]]:
    """Give each author's accepted items and words. A mend of the source takes none away, and pays for none twice."""
    amounts = {"size": unit.size, "words": unit.words}
    for event in reversed(history):
        amounts |= {name: event.changes[name][0] for name in amounts if name in event.changes}
    earned: dict[int, tuple[int, int]] = {}
    author = None
    for event in history:
        amounts |= {name: event.changes[name][1] for name in amounts if name in event.changes}
        author = event.actor_id if event.action in ("submitted", "revised") else author
        if author and event.action == "reopened" and event.changes.get("state", [""])[0] == State.ACCEPTED:
            earned[author] = _most(earned.get(author), amounts)
    if unit.state == State.ACCEPTED and unit.author_id:
        earned[unit.author_id] = _most(earned.get(unit.author_id), amounts)
    return earned


def _most(earlier: tuple[int, int] | None, amounts: dict[str, int]) -> tuple[int, int]:
    items, words = earlier or (0, 0)
    return max(items, amounts["size"]), max(words, amounts["words"])
