"""The French of an English source. Its rows need not be in the same order, nor all be there."""

from collections.abc import Iterator, Mapping, Sequence

from django.utils.translation import gettext as _

from jawabu.data.items import Item
from jawabu.web.studio.translating.models import Original, Part
from jawabu.web.studio.translating.pages import Texts, entries, stored_text
from jawabu.web.studio.translating.reading import SourceFile


def french_texts(
    pages: Sequence[Original], files: Sequence[tuple[SourceFile, SourceFile]], parts: Mapping[str, Part]
) -> Iterator[tuple[Original, Texts]]:
    """`files` are pairs of English and French. Each part gets a note of its rows that have no French."""
    found: dict[tuple[str, int], Item] = {}
    for english, french in files:
        pairs = dict(_counterparts(english.items, french.items))
        found |= {(english.split, row): item for row, item in pairs.items()}
        if len(pairs) < max(len(english.items), len(french.items)):
            note = _(
                "English rows with no sure French counterpart, which wait for a translator: %(english)d. "
                "French rows that were not imported: %(french)d."
            )
            counts = {"english": len(english.items) - len(pairs), "french": len(french.items) - len(pairs)}
            parts[english.split].notes.append(note % counts)
    for page in pages:
        texts: dict[str, str] = {}
        for row, _item, keys in entries(page, page.texts):
            if item := found.get((row["split"], row["row"])):
                own = {keys[name]: stored_text(text) for name, text in item.named_texts.items() if name in keys}
                texts = own | texts
        if texts:
            yield page, texts


def _counterparts(english: Sequence[Item], french: Sequence[Item]) -> Iterator[tuple[int, Item]]:
    """An English row's number and its French, where the answer and the order of the choices are the same."""
    from jawabu.checks.parallel import lined_up

    lineup = lined_up(english, french).lineup
    for place, source_place in lineup.pairs.items():
        source, item = english[source_place], french[place]
        if (source.gold, source.options) == (item.gold, item.options) and place not in lineup.choice_orders:
            yield source.row, item
