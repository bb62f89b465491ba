"""Passages for the terminal, with the question's words marked."""

import re
from collections.abc import Iterator, Sequence

from rich.text import Text

from jawabu.retrieval.collection import Passage
from jawabu.retrieval.index import Index

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def passage_blocks(index: Index, question: str, passages: Sequence[Passage]) -> Iterator[Text]:
    if not passages:
        yield Text("No passage matches the question.")

    def marked(text: str, style: str = "") -> Text:
        shown = Text(_printable(text), style)
        for start, end in index.matches(text, question):
            shown.stylize("bold yellow", start, end)
        return shown

    for rank, passage in enumerate(passages, 1):
        fields = (f"{name}: {value}" for name, value in passage.metadata.items())
        # Arabic stands on lines of its own, so that no number or Latin word changes its direction.
        yield Text(
            _printable("  ".join([f"{rank}.", f"score: {passage.score:.3f}", f"id: {passage.id}", *fields])), "dim"
        )
        if passage.title:
            yield marked(passage.title, "underline")
        yield marked(passage.text) + "\n"


def _printable(text: str) -> str:
    """A document must not send commands to the terminal. The length stays, and so do the offsets."""
    return _CONTROLS.sub(" ", text)
