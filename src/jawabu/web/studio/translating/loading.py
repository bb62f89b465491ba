"""Loads the items of each task and split, from uploads or from the Hub."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import sep
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from django.utils.text import slugify
from django.utils.translation import gettext as _

from jawabu.core.errors import DataError
from jawabu.core.files import writing_to
from jawabu.core.limits import MEGABYTE
from jawabu.data.files.archives import unpack
from jawabu.data.hub import HubRepository, Store
from jawabu.data.items import Item
from jawabu.data.layout import ANY_LANGUAGE, SPLITS, UNNAMED, DataFile, Folder, children, folder_key, only_file
from jawabu.data.tables import TABLE_SUFFIXES
from jawabu.tasks.benchmarks import benchmarks, groups, loading_for
from jawabu.tasks.kinds import find_kind, read_translatable
from jawabu.tasks.loading import Loading
from jawabu.web.studio import limits
from jawabu.web.studio.files import check_lines
from jawabu.web.studio.texts import storable
from jawabu.web.studio.translating.models import SOURCE_LANGUAGES

_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_SHOT_SPLITS = ("dev", "train")
_LANGUAGE_CODE = re.compile("[a-z]{2,3}")


class Naming(NamedTuple):
    """What the form says of files whose place does not tell. Any may be empty."""

    task: str = ""
    split: str = ""
    language: str = ""


@dataclass(frozen=True)
class SourceFile:
    task: str
    split: str
    language: str
    kind: str
    items: tuple[Item, ...]
    equations: tuple[str, ...]
    """The Hub's `equation_solution`, which is the same in every language."""


class LoadedFiles(NamedTuple):
    files: list[SourceFile]
    notes: list[tuple[str, str]]
    """Each is a task and a note on it."""


def read_hub() -> LoadedFiles:
    found = LoadedFiles([], [])
    for task in groups()["irokobench"]:
        benchmark = benchmarks()[task]
        try:
            _read_store(HubRepository(benchmark.repository, homepage=benchmark.homepage), task, found)
        except DataError as error:
            remedy = _("Get IrokoBench from %(page)s, and upload it here as a zip file.") % {"page": benchmark.homepage}
            raise DataError(error.cause, remedy) from error
    return found


def read_uploads(paths: Sequence[Path], naming: Naming) -> LoadedFiles:
    found = LoadedFiles([], [])
    for path in paths:
        if path.suffix.lower() in _ARCHIVES:
            count = len(found.files)
            _unpack_in_place(path)
            _read_tree(path, naming, found)
            if len(found.files) == count:
                remedy = "Its files must lie as in eng/test.tsv, or TASK/eng/test.tsv."
                raise DataError.at(path, "it holds no English or French set", remedy)
        else:
            found.files.append(_read_loose(path, naming))
    sourced = {(file.task, file.split) for file in found.files if file.language in SOURCE_LANGUAGES}
    if alone := next((file for file in found.files if (file.task, file.split) not in sourced), None):
        raise DataError(
            f"a file's name says that it is in {alone.language}, and no file is its source, {alone.task}/{alone.split}",
            "Choose its English or French source with it. If it is the source, choose its language in the form.",
        )
    return found


def _unpack_in_place(archive: Path) -> None:
    """Replace an uploaded archive with a folder of its tables, so that an error names one as the user knows it."""
    tables, room = {}, limits.MAX_IMPORT_BYTES
    for count, source in enumerate(unpack(archive), 1):
        parts = [part for part in PurePosixPath(source.name).parts[1:] if part != ".."] or [archive.stem]
        content = source.stream.read(room + 1)
        room -= len(content)
        if room < 0 or count > limits.MAX_IMPORT_FILES or len(parts) > limits.MAX_FOLDER_DEPTH:
            limit = (
                f"{limits.MAX_IMPORT_BYTES // MEGABYTE} MB, {limits.MAX_IMPORT_FILES:,} files "
                f"or {limits.MAX_FOLDER_DEPTH} levels of folders"
            )
            raise DataError.at(archive, f"it unpacks to over {limit}", "Pack fewer tasks or languages.")
        if source.suffix in TABLE_SUFFIXES:
            name = parts[-1][: parts[-1].lower().rindex(source.suffix)] + source.suffix
            tables[archive.joinpath(*parts[:-1], name)] = content
    archive.unlink()
    archive.mkdir()
    for path, content in tables.items():
        with writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def _read_tree(folder: Path, naming: Naming, found: LoadedFiles) -> None:
    name = folder_key(folder.name.partition(".")[0])
    if name.endswith("-translate-test"):  # English text under the other languages' names
        return
    store = Folder(folder)
    known = next((one.name for one in benchmarks().values() if name.removesuffix("-main") in one.folders), "")
    if store.index.keys() & SOURCE_LANGUAGES.keys():
        task = known or naming.task or slugify(name)[:60]
        _read_store(store, task, found)
        _read_translations(store, task, found)
        return
    count = len(found.files)
    for child in children(folder):
        if child.is_dir():
            _read_tree(child, naming, found)
    if len(found.files) == count and not _is_language(folder):
        names = store.index.get(ANY_LANGUAGE, {}).values()
        places = [DataFile.named(store.fetch(only_file(store.name, files))) for files in names]
        sourced = {one.split for one in places if one.split in SPLITS and one.language in (UNNAMED, *SOURCE_LANGUAGES)}
        naming = naming._replace(task=known or naming.task, split="")
        found.files.extend(_read_loose(one.path, naming) for one in places if one.split in sourced)


def _is_language(folder: Path) -> bool:
    """Tell whether a folder may be named for a language that jawabu does not know, such as fon/."""
    return len(folder.name) <= 3 and folder.name.lower() not in ("nli", "set")


def _read_store(store: Store, task: str, found: LoadedFiles) -> None:
    read = set()
    for language in SOURCE_LANGUAGES:
        for split, files in store.index.get(language, {}).items():
            found.files.append(_read(store.fetch(only_file(store.name, files)), task, split, language))
            read.add(split)
    if missing := sorted({split for splits in store.index.values() for split in splits} - read):
        note = _("These splits have no English or French file, so they are not imported: %(splits)s.")
        found.notes.append((task, note % {"splits": ", ".join(missing)}))


def _read_translations(store: Store, task: str, found: LoadedFiles) -> None:
    """Load the other languages of each split that has a source. A file that cannot be read only gets a note."""
    sourced = {split for language in SOURCE_LANGUAGES for split in store.index.get(language, {})}
    for language in sorted(store.index.keys() - SOURCE_LANGUAGES.keys()):
        for split in sorted(sourced & store.index[language].keys()):
            files = store.index[language][split]
            try:
                if not _LANGUAGE_CODE.fullmatch(language):
                    raise DataError("the name of its folder is no language's code")
                found.files.append(_read(store.fetch(only_file(store.name, files)), task, split, language))
            except DataError as error:
                cause = error.cause.replace(f"{store.name}{sep}", "")
                found.notes.append(
                    (task, _("%(file)s is not imported: %(cause)s") % {"file": files[0], "cause": cause})
                )


def _read_loose(path: Path, naming: Naming) -> SourceFile:
    place = DataFile.named(path)
    language = naming.language or ("eng" if place.language == UNNAMED else place.language)
    named = next((one.name for one in benchmarks().values() if any(n in path.name.lower() for n in one.folders)), "")
    return _read(
        path, naming.task or named, naming.split or (place.split if place.split in SPLITS else "test"), language
    )


def _read(path: Path, task: str, split: str, language: str) -> SourceFile:
    check_lines(path)
    data = read_translatable(path, loading_for(path, Loading(language=language)), limits.MAX_ITEMS)
    table, items, kind = data.table, data.items, data.kind
    if (known := benchmarks().get(task)) and known.kind != kind:
        raise DataError.at(path, f"it holds {kind} items, which {task} does not", "Give the set another name.")
    column = table.find("equation_solution")
    equations = tuple(row.optional_text(column) for row in table.rows)
    for row, item, equation in zip(table.rows, items, equations, strict=True):
        texts = [*item.named_texts.values(), item.id, item.group, equation]
        if max(map(len, texts)) > limits.MAX_SOURCE_CHARACTERS:
            raise row.error(f"a text has over {limits.MAX_SOURCE_CHARACTERS:,} characters", "Shorten it.")
        if len(item.id) > limits.MAX_ID_CHARACTERS:
            raise row.error(f"the id has over {limits.MAX_ID_CHARACTERS} characters", "Shorten it.")
        if any(storable(text) != text for text in texts):
            raise row.error("a text holds a null or a broken character", "Remove it.")
    if split in _SHOT_SPLITS:  # a prompt adds its own "Question:"
        items = tuple(find_kind(kind).as_shots(items))
    trimmed = (item.with_texts({name: text.strip() for name, text in item.named_texts.items()}) for item in items)
    file = SourceFile(task or kind, slugify(split)[:60], language, kind, tuple(trimmed), equations)
    return file if file.split else replace(file, split="test")
