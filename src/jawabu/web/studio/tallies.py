"""How far a project is, and how much each person has done."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Count, QuerySet, Sum

from jawabu.web.studio.models import State
from jawabu.web.studio.workflows import OtherWork


@dataclass
class Tally:
    name: str
    language: str
    states: Counter[str] = field(default_factory=Counter)
    """Of the items that they wrote."""
    accepted_words: int = 0
    reviewed: int = 0
    other: list[int] = field(default_factory=list)
    """A count for each kind of `OtherWork`."""


def count_states(units: QuerySet[Any]) -> Counter[str]:
    return Counter(dict(units.order_by().values_list("state").annotate(count=Count("*"))))


def tallies(work: QuerySet[Any], only: User | None = None, other: Sequence[OtherWork] = ()) -> list[Tally]:
    """One for each person and language."""
    written = work.filter(author=only) if only else work.filter(author__isnull=False)
    reviewed = work.filter(reviewer=only) if only else work.filter(reviewer__isnull=False)
    # One unit may hold several items, as a premise does with its hypotheses.
    items_of = Sum("size") if hasattr(work.model, "size") else Count("*")
    by_author = list(
        written.order_by().values_list("language", "author", "state").annotate(items=items_of, total=Sum("words"))
    )
    by_reviewer = list(reviewed.order_by().values_list("language", "reviewer").annotate(items=items_of))
    keys = {row[:2] for row in by_author + by_reviewer}
    keys |= {("", user) for kind in other for user in kind.counts if not only or user == only.pk}
    names = dict(User.objects.filter(pk__in={user for _, user in keys}).values_list("pk", "username"))
    found = {
        (language, user): Tally(names[user], language, other=[kind.counts.get(user, 0) for kind in other])
        for language, user in keys
    }
    for language, user, state, items, words in by_author:
        found[language, user].states[state] = items
        if state == State.ACCEPTED:
            found[language, user].accepted_words = words
    for language, user, items in by_reviewer:
        found[language, user].reviewed = items
    return sorted(found.values(), key=lambda tally: (tally.language, tally.name.casefold()))
