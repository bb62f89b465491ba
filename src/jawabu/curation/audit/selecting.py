"""Which files an audit reads, and which file each translation is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from jawabu.checks.parallel import translates
from jawabu.core.errors import DataError, UsageError
from jawabu.core.progress import progress
from jawabu.curation.audit.loading import File, read_file
from jawabu.curation.audit.locating import Place, find_places, place_of
from jawabu.curation.data_files import chosen_languages
from jawabu.data.files.folders import check_exists
from jawabu.data.layout import SPLITS, UNNAMED
from jawabu.tasks.kinds import all_kinds, find_kind, open_table
from jawabu.tasks.loading import Loading
from jawabu.tasks.sources import are_parallel
from jawabu.text.languages import named_codes, resolve_code

DEFAULT_SOURCE = "eng"

_DEVELOPMENT = ("dev", "val", "valid", "validation")
_COMPANIONS = ("corpus", "ratings")
"""Tables that are no task's, but lie beside the questions in BEIR's layout or in the studio's export."""


@dataclass
class Selection:
    files: list[File] = field(default_factory=list)
    sources: list[File] = field(default_factory=list)
    """Among `files` too, unless they were read only for comparing."""
    unreadable: list[tuple[Place, DataError]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    named_source: bool = False
    """One file, for all the others."""
    unrelated: set["Family"] = field(default_factory=set)
    """The data sets whose languages are not translations of each other."""

    @cached_property
    def source_of(self) -> dict[Place, File]:
        """The source of each file that has one."""
        return {file.place: source for file in self.files if (source := self._source_of(file))}

    def _source_of(self, file: File) -> File | None:
        if self.named_source:
            return self.sources[0] if self.sources[0].place.path.resolve() != file.place.path.resolve() else None
        alike = {
            source.place.split: source
            for source in self.sources
            if family(source) == family(file) and source.place.language != file.place.language
        }
        if file.place.split in alike or file.place.split not in _DEVELOPMENT:
            return alike.get(file.place.split)
        language = file.place.language
        own = {one.place.split for one in self.files if (family(one), one.place.language) == (family(file), language)}
        return next((alike[split] for split in _DEVELOPMENT if split in alike and split not in own), None)


Family = tuple[Path, str, str]


def family(file: File) -> Family:
    """Give a key that is equal for the languages and splits of one data set."""
    return file.place.folder, file.kind.name, file.place.stem


def select(path: Path, loading: Loading, languages: Sequence[str], source: str | None) -> Selection:
    check_exists(path)
    everything = find_places(path) if path.is_dir() else [place_of(path)]
    if not everything:
        raise DataError.at(path, "there are no tables here", "Pass a file, or a folder of LANG/SPLIT.ext.")
    chosen = _of_languages(everything, languages, path)
    selection = Selection(named_source=source is not None and Path(source).expanduser().is_file())
    if source and selection.named_source:
        sources = [place_of(Path(source).expanduser())]
        sources = [replace(one, language=DEFAULT_SOURCE) if one.language == UNNAMED else one for one in sources]
    else:
        sources = _source_places(everything, chosen, source, path)
    read = _read(list(dict.fromkeys([*chosen, *sources])), loading, selection, alone=len(chosen) == 1)
    selection.files = [read[place] for place in chosen if place in read]
    selection.sources = [read[place] for place in sources if place in read]
    if not selection.files or (selection.named_source and not selection.sources):
        if selection.unreadable:
            raise selection.unreadable[0][1]
        # This raises an error that names the columns that a task needs.
        read_file(chosen[0], open_table(chosen[0].path, loading), loading)
    if selection.named_source:
        theirs = selection.sources[0].kind.name
        if kinds := {file.kind.name for file in selection.files} - {theirs}:
            raise UsageError(f"{source} holds {theirs} items, not {min(kinds)}", "Check --source.")
    elif source is None:
        selection.unrelated = _unrelated(list(read.values()), selection.sources, loading)
        selection.sources = [file for file in selection.sources if family(file) not in selection.unrelated]
    return selection


def _unrelated(files: Sequence[File], sources: Sequence[File], loading: Loading) -> set[Family]:
    splits: dict[tuple[Family, str], list[File]] = {}
    for file in files:
        splits.setdefault((family(file), file.place.split), []).append(file)
    parallel = {
        name
        for (name, _), own in splits.items()
        if are_parallel(own[0].kind, [one.data for one in own], loading.parallel)
    }
    # Rows without ids are paired by their place, which one missing row upsets.
    for source in sources if loading.parallel is None else ():
        others = [file for file in splits[family(source), source.place.split] if file is not source]
        if family(source) not in parallel and any(translates(file.items, source.items) for file in others):
            parallel.add(family(source))
    return {name for name, _ in splits} - parallel


def _of_languages(places: list[Place], languages: Sequence[str], path: Path) -> list[Place]:
    named = named_codes(languages)
    if len(named) == 1 and (path.is_file() or all(place.language == UNNAMED for place in places)):
        return [replace(place, language=named[0]) for place in places]
    wanted = chosen_languages(str(path), languages, {place.language for place in places})
    return [place for place in places if place.language in wanted]


def _source_places(everything: list[Place], chosen: list[Place], source: str | None, path: Path) -> list[Place]:
    """Give the source's files. A source that is asked for by name is also looked for beside `path`."""
    code = resolve_code(source or DEFAULT_SOURCE)
    if source and not any(place.language == code for place in everything):
        folders = dict.fromkeys(place.folder for place in chosen if place.language != UNNAMED)
        everything = [place for folder in folders for place in find_places(folder)]
    wanted = {(place.folder, place.stem) for place in chosen}
    found = [place for place in everything if place.language == code and (place.folder, place.stem) in wanted]
    if source and not found:
        raise UsageError(
            f"--source {source} is neither a file nor a language of {path}",
            "Give the source's file, or the code of its folder.",
        )
    return found


def _read(places: Sequence[Place], loading: Loading, selection: Selection, alone: bool) -> dict[Place, File]:
    read, kinds = {}, [find_kind(loading.kind)] if loading.kind else all_kinds().values()
    with progress("Reading", len(places)) as advance:
        for place in places:
            is_data = alone or place.path.stem.lower() in SPLITS or selection.named_source
            try:
                table = open_table(place.path, loading)
                if is_data or any(kind.fits(table) for kind in kinds):
                    is_data = True
                    read[place] = read_file(place, table, loading)
            except DataError as error:
                if is_data := is_data or place.language != UNNAMED:
                    selection.unreadable.append((place, error))
            if not is_data and place.path.stem.lower() not in _COMPANIONS:
                selection.notes.append(f"{place.path} is left out: it is not a table of any kind of task.")
            advance(1)
    return read
