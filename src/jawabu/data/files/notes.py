"""What was skipped or guessed in reading many files, gathered into one warning of each kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import Enum

_PLACES_SHOWN = 3


class Note(Enum):
    UNKNOWN_TYPE = "Skipped files of unknown type"
    ABOUT_THE_DATA = "Skipped READMEs and licences, which are read only if you name them"
    NO_TEXT_COLUMN = "Skipped tables that have no column 'text'"
    BEIR_QUERIES = "Skipped BEIR's queries and judgements"
    LINK = "Skipped links inside archives"
    EMPTY = "Skipped empty documents"
    REPEATED = "Skipped articles with the id and the title of an earlier one"
    UNCLOSED = "Articles with no </doc>, which were read up to the next one"
    SCANNED = "PDF pages that look scanned, whose pictures need OCR to be read"
    UNMAPPED = "PDF pages where a font does not say which letters it draws, so that some text is lost without OCR"
    GUESSED_ENCODING = "Files that are not UTF-8, whose encoding was guessed (--encoding names it)"


class Notes:
    """A count of each kind of note, with its first few places."""

    def __init__(self) -> None:
        self._counts: Counter[Note] = Counter()
        self._places: defaultdict[Note, list[str]] = defaultdict(list)

    def add(self, note: Note, place: str) -> None:
        self._counts[note] += 1
        if self._counts[note] <= _PLACES_SHOWN:
            self._places[note].append(place)

    def lines(self) -> Iterator[str]:
        for note, count in self._counts.items():
            more = "; ..." if count > _PLACES_SHOWN else ""
            yield f"{note.value}: {count:,} ({'; '.join(self._places[note])}{more})"
