"""`jawabu.data_stats`: what a data set holds, by language and split."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jawabu.core.errors import DataError, UsageError
from jawabu.core.options import words
from jawabu.core.progress import progress as progress_of
from jawabu.core.progress import progress_shown
from jawabu.curation.data_files import find_files, language_of, read_data_file, reported, resolve_data
from jawabu.curation.difficulty import INDEX_FIELD
from jawabu.curation.stats.entities import EntityCounts, Tagger
from jawabu.curation.stats.summary import Summary, summarise
from jawabu.data.items import Dataset, QuestionDetail, items_with
from jawabu.data.layout import SPLITS, DataFile
from jawabu.tasks.loading import Loading


@dataclass(frozen=True, kw_only=True)
class DataStats:
    kind: str
    splits: tuple[Summary, ...]
    """One for each file."""
    languages: tuple[Summary, ...]
    """One for each language, over all of its splits."""
    ner: str | None
    """The model that found the entities."""
    difficulty_indexes: tuple[str, ...]
    """Those that the labels easy and difficult were made with, where the data says."""
    warnings: tuple[str, ...]

    @property
    def has_questions(self) -> bool:
        """Whether the items are questions with free answers, of which more is counted."""
        return bool(self.splits[0].counts)

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {
            "splits": [summary.to_json() for summary in self.splits],
            "languages": [summary.to_json() for summary in self.languages],
            "difficulty_indexes": list(self.difficulty_indexes),
            "warnings": list(self.warnings),
        }


def data_stats(
    paths: Sequence[Path],
    given: Loading,
    *,
    languages: str | Iterable[str] | None = None,
    ner: str | None = None,
    device: str | None = None,
    progress: bool = True,
) -> DataStats:
    """Count and measure files, or one task's folder. `ner` names a token-classification model, for entity types."""
    found = [resolve_data(path, given) for path in paths]
    places, warnings = find_files([path for path, _ in found], words(languages))
    places.sort(key=lambda place: (place.language, SPLITS.index(place.split) if place.split in SPLITS else len(SPLITS)))
    with progress_shown(progress):
        files = _read(places, found[0][1])
        kind = files[0].kind
        if ner is not None and not items_with(QuestionDetail, files[0].items):
            raise UsageError(
                f"entity types are counted in questions and answers, not in {kind} items", "Leave out --ner."
            )
        tagger = None if ner is None else Tagger(ner, device)
        by_language: dict[str, list[Dataset]] = {}
        for file in files:
            by_language.setdefault(language_of(file), []).append(file)
        splits, wholes = _summaries(by_language)
        if tagger:
            wholes = [replace(whole, entities=_entities(tagger, by_language[whole.language])) for whole in wholes]
            warnings += [warning for code in by_language for warning in tagger.warnings(code)]
    warnings += [f"{file.path}: {note}" for file in files for note in file.notes]
    indexes = _difficulty_indexes(files)
    if indexes[1:]:
        warnings.append("The labels easy and difficult come from several indexes, so their shares do not compare.")
    return DataStats(
        kind=kind,
        splits=tuple(splits),
        languages=tuple(wholes),
        ner=tagger.name if tagger else None,
        difficulty_indexes=indexes,
        warnings=reported(warnings),
    )


def _read(places: Sequence[DataFile], loading: Loading) -> list[Dataset]:
    files: list[Dataset] = []
    with progress_of("Reading files", len(places)) as advance:
        for place in places:
            file = read_data_file(place.path, replace(loading, language=place.language))
            files.append(replace(file, split=place.split, path=place.path))
            if file.kind != files[0].kind:
                raise DataError.at(
                    place.path,
                    f"this holds {file.kind} items, and {files[0].path} {files[0].kind} items",
                    "Pass one task's files at a time.",
                )
            advance(1)
    return files


def _summaries(by_language: Mapping[str, Sequence[Dataset]]) -> tuple[list[Summary], list[Summary]]:
    """Give a summary of each file, and one of each language."""
    splits: list[Summary] = []
    wholes = []
    with progress_of("Measuring", sum(len(own) + 1 for own in by_language.values())) as advance:
        for code, own in by_language.items():
            names = Counter(file.split for file in own)
            for file in own:
                name = file.split if names[file.split] == 1 else str(file.path)
                splits.append(summarise(file.items, code, name, file.path))
                advance(1)
            items = [item for file in own for item in file.items]
            wholes.append(summarise(items, code, "all") if own[1:] else replace(splits[-1], split="all", path=None))
            advance(1)
    return splits, wholes


def _entities(tagger: Tagger, files: Sequence[Dataset]) -> dict[str, EntityCounts]:
    items = [item for file in files for item in file.items]
    return {
        "questions": tagger.count([item.question for item in items]),
        "answers": tagger.count([item.answers[0] for item in items if item.answers]),
    }


def _difficulty_indexes(files: Sequence[Dataset]) -> tuple[str, ...]:
    records = (
        fields.get(INDEX_FIELD)
        for file in files
        for fields in (file.extras.values() if file.nested else (row.cells for row in file.table.rows))
    )
    return tuple(dict.fromkeys(record for record in records if isinstance(record, str) and record))
