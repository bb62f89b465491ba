"""The parts that every data card has. A card is in English, and names nobody."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from django.utils import translation

from jawabu.core.files import atomic_text
from jawabu.reporting.formats.markdown import escape
from jawabu.web.studio.models import Project


def table(header: Sequence[str], rows: Iterable[Sequence[object]], *, texts: int = 1) -> str:
    """Give a Markdown table, whose first `texts` columns are text and the rest numbers."""
    rule = ["---" if place < texts else "---:" for place in range(len(header))]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in (header, rule, *rows))


def write_card(path: Path, project: Project, blocks: Iterable[str]) -> None:
    """Write a card of these Markdown blocks, which the project's licence follows."""
    terms = escape(project.licence) or "The project states none. Ask its makers before you use or share these files."
    with translation.override("en"), atomic_text(path) as file:
        file.write("\n\n".join([*blocks, "## Licence and credit", terms]) + "\n")
