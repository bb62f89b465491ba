"""Passages as the page shows them: the answer and the question's words marked, and their fields."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import islice
from typing import Any

from django.utils.safestring import SafeString, mark_safe
from django.utils.text import Truncator

from jawabu.retrieval.index import Index
from jawabu.web.ask.fields import can_filter, is_short, texts_of
from jawabu.web.limits import SHOWN_PASSAGE_CHARACTERS

Range = tuple[int, int]

_SHOWN_FIELDS = 10
_LONGEST_URL = 600


@dataclass(frozen=True)
class Field:
    label: SafeString
    condition: str
    """The filter that keeps only the sources with this value, if one can be written."""
    url: str


@dataclass(frozen=True)
class Source:
    rank: str
    """The rank is text, since a template formats each number anew for the language."""
    id: str
    shown_id: str
    title: str
    text: SafeString
    fields: list[Field]


def sources_of(answer: dict[str, Any], index: Index) -> Iterator[Source]:
    """Give the passages of an answer, which is in its JSON form, for the page."""
    analyzer, words = index.lexicon.analyzer, " ".join([answer["question"], *answer["corrections"].values()])
    for rank, passage in enumerate(answer["passages"], 1):
        spans = [(span["start"], span["end"]) for span in answer["spans"] if span["passage_id"] == passage["id"]]
        text = marked(passage["text"], spans, list(analyzer.matches(passage["text"], words)))
        fields = list(islice(_fields(passage["metadata"]), _SHOWN_FIELDS))
        yield Source(str(rank), passage["id"], _cut(passage["id"]), _cut(passage["title"]), text, fields)


def marked(text: str, answers: Sequence[Range], words: Sequence[Range]) -> SafeString:
    """Give HTML with <mark> around the answers and <b> around the words. A long text is cut to the part near them."""
    first = min(answers or words, default=(0, 0))[0]
    start = max(0, min(first - SHOWN_PASSAGE_CHARACTERS // 4, len(text) - SHOWN_PASSAGE_CHARACTERS))
    start = text.find(" ", start, first) + 1 or start if start else 0
    end = min(len(text), start + SHOWN_PASSAGE_CHARACTERS)

    def with_words(left: int, right: int) -> str:
        return "".join(
            f"<b>{escape(text[a:b])}</b>" if inside else escape(text[a:b])
            for a, b, inside in _parts(left, right, words)
        )

    html = "".join(
        f"<mark>{with_words(a, b)}</mark>" if inside else with_words(a, b)
        for a, b, inside in _parts(start, end, answers)
    )
    return mark_safe(("… " if start else "") + html + (" …" if end < len(text) else ""))


def _parts(start: int, end: int, ranges: Sequence[Range]) -> Iterator[tuple[int, int, bool]]:
    """Cut start..end into the pieces inside and outside the ranges, which may overlap."""
    for left, right in sorted(ranges):
        left, right = max(left, start), min(right, end)
        if left < right:
            yield from ((start, left, False), (left, right, True))
            start = right
    yield start, end, False


def _fields(metadata: dict[str, Any]) -> Iterator[Field]:
    for name, stored in metadata.items():
        for value in texts_of(stored):
            is_link = value.startswith(("http://", "https://")) and len(value) <= _LONGEST_URL
            condition = f"{name}={value}" if can_filter(name) and is_short(value) else ""
            label = mark_safe(f"<bdi>{escape(_cut(name))}: <bdi>{escape(_cut(value))}</bdi></bdi>")
            yield Field(label, condition, value if is_link else "")


def _cut(text: str) -> str:
    return Truncator(text).chars(120) if len(text) > 120 else text
