"""A file's items, read so that a faulty row is a finding and not the end of the audit."""

from dataclasses import dataclass, replace

from jawabu.checks.orthography import Orthography
from jawabu.curation.audit.locating import Place
from jawabu.curation.data_files import language_of
from jawabu.data.items import NO_TABLE, Dataset, Item
from jawabu.data.tables import Table
from jawabu.tasks.base import TaskKind
from jawabu.tasks.benchmarks import loading_for
from jawabu.tasks.kinds import require_kind
from jawabu.tasks.loading import Loading


@dataclass(frozen=True, eq=False)
class File:
    place: Place
    kind: TaskKind
    data: Dataset

    @property
    def items(self) -> tuple[Item, ...]:
        return self.data.items

    @property
    def orthography(self) -> Orthography:
        """How the file is written. The authors' translate-test files are English, whatever their folder's language."""
        is_english = self.place.folder.name.lower().replace("_", "-").endswith("translate-test")
        return Orthography.of("eng" if is_english else self.place.language)


def read_file(place: Place, table: Table, loading: Loading) -> File:
    kind = require_kind(table, loading)
    data = kind.read(table, replace(loading_for(place.path, loading), language=place.language, tolerant=True))
    return File(replace(place, language=language_of(data)), kind, replace(data, table=NO_TABLE, extras={}))
