"""Which files an audit reads, and which file each translation is compared with."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from jawabu.core.errors import DataError, UsageError
from jawabu.core.progress import progress
from jawabu.curation.audit.finding_files import Place, find_places, place_of
from jawabu.curation.audit.reading_files import File, open_table, read_file
from jawabu.data.files.folders import check_exists
from jawabu.data.layout import SPLITS, UNNAMED
from jawabu.data.readers.kinds import kind_of
from jawabu.text.languages import african_codes, resolve_code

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

    def source_of(self, file: File) -> File | None:
        if self.named_source:
            return self.sources[0] if self.sources[0].place.path.resolve() != file.place.path.resolve() else None
        alike = {
            source.place.split: source
            for source in self.sources
            if family(source) == family(file) and source.place.language != file.place.language
        }
        if file.place.split in alike or file.place.split not in _DEVELOPMENT:
            return alike.get(file.place.split)
        own = self.splits_beside(file)
        return next((alike[split] for split in _DEVELOPMENT if split in alike and split not in own), None)

    def splits_beside(self, file: File) -> set[str]:
        language = file.place.language
        return {one.place.split for one in self.files if (family(one), one.place.language) == (family(file), language)}


def family(file: File) -> tuple[Path, str, str]:
    """The same for the languages and splits of one data set."""
    return file.place.folder, file.kind, file.place.stem


def select(path: Path, languages: Sequence[str], source: str | None) -> Selection:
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
    read = _read(list(dict.fromkeys([*chosen, *sources])), selection, alone=len(chosen) == 1)
    selection.files = [read[place] for place in chosen if place in read]
    selection.sources = [read[place] for place in sources if place in read]
    if not selection.files or (selection.named_source and not selection.sources):
        if selection.unreadable:
            raise selection.unreadable[0][1]
        read_file(chosen[0], open_table(chosen[0].path))  # its error names the columns that a task needs
    if selection.named_source and (kinds := {file.kind for file in selection.files} - {selection.sources[0].kind}):
        raise UsageError(f"{source} holds {selection.sources[0].kind} items, not {min(kinds)}", "Check --source.")
    return selection


def _of_languages(places: list[Place], languages: Sequence[str], path: Path) -> list[Place]:
    named = [resolve_code(name) for name in languages if name not in ("all", "african")]
    if len(named) == 1 and (path.is_file() or all(place.language == UNNAMED for place in places)):
        return [replace(place, language=named[0]) for place in places]
    present = sorted({place.language for place in places})
    wanted = {*named, *(african_codes() if "african" in languages else ())}
    chosen = [place for place in places if place.language in wanted or not wanted or "all" in languages]
    if missing := [code for code in named if code not in present] or ["African language"] * (not chosen):
        raise UsageError(f"{path} has no {missing[0]}", f"Choose with --lang from: {', '.join(present)}.")
    return chosen


def _source_places(everything: list[Place], chosen: list[Place], source: str | None, path: Path) -> list[Place]:
    """A source that is asked for by name is also looked for beside `path`."""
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


def _read(places: Sequence[Place], selection: Selection, alone: bool) -> dict[Place, File]:
    read = {}
    with progress("Reading", len(places)) as advance:
        for place in places:
            is_data = alone or place.path.stem.lower() in SPLITS or selection.named_source
            try:
                table = open_table(place.path)
                if is_data or kind_of(table):
                    is_data = True
                    read[place] = read_file(place, table)
            except DataError as error:
                if is_data := is_data or place.language != UNNAMED:
                    selection.unreadable.append((place, error))
            if not is_data and place.path.stem.lower() not in _COMPANIONS:
                selection.notes.append(f"{place.path} is left out: it is not a table of any kind of task.")
            advance(1)
    return read
