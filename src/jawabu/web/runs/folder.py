"""The runs under --runs. A URL can only choose among those that were found there, and never names a path."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from jawabu.core.errors import JawabuError
from jawabu.web.limits import MAX_RUN_DEPTH

if TYPE_CHECKING:
    from jawabu.evaluation.run import Run

_SUMMARY, _ITEMS = "run.json", "items.jsonl"


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    """Its path below the folder."""
    stamp: tuple[int, ...]
    run: "Run | None"
    problem: str = ""

    @property
    def created(self) -> str:
        return self.run.created if self.run else ""


class RunsFolder:
    def __init__(self, path: Path) -> None:
        self._root = path.resolve()
        self._entries: dict[str, Entry] = {}

    def entries(self) -> dict[str, Entry]:
        """The latest first. A run is read again only when its file has changed."""
        entries = [self._entry(folder, stamp) for folder, stamp in self._run_folders(self._root, MAX_RUN_DEPTH)]
        entries.sort(key=lambda entry: (entry.created, entry.stamp, entry.name), reverse=True)
        self._entries = found = {entry.name: entry for entry in entries}
        return found

    def without_root(self, message: object) -> str:
        """Where the server keeps its runs is not the reader's concern."""
        return _printable(str(message).replace(f"{self._root}{os.sep}", "").replace(str(self._root), self._root.name))

    def _run_folders(self, folder: Path, depth: int) -> Iterator[tuple[Path, tuple[int, ...]]]:
        """Links are not followed, since they may lead anywhere."""
        try:
            with os.scandir(folder) as listing:
                inside = {one.name: one for one in listing if not one.name.startswith(".")}
            files = [inside[name] for name in (_SUMMARY, _ITEMS) if name in inside]
            if _SUMMARY in inside and all(file.is_file(follow_symlinks=False) for file in files):
                yield folder, tuple(part for file in files for part in (file.stat().st_mtime_ns, file.stat().st_size))
        except OSError:  # removed meanwhile, or not ours to read
            return
        for one in inside.values():
            if depth and one.is_dir(follow_symlinks=False):
                yield from self._run_folders(Path(one.path), depth - 1)

    def _entry(self, folder: Path, stamp: tuple[int, ...]) -> Entry:
        from jawabu.evaluation.run import load_run

        name = _printable(folder.relative_to(self._root).as_posix())
        if (known := self._entries.get(name)) and known.stamp == stamp:
            return known
        try:
            return Entry(name, stamp, load_run(folder / _SUMMARY))
        except JawabuError as error:
            return Entry(name, stamp, None, self.without_root(error))


def _printable(text: str) -> str:
    """A file's name need not be Unicode."""
    return text.encode(errors="backslashreplace").decode()
