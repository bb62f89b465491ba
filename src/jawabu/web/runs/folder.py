"""The runs under --runs. A URL can only choose among those that were found there, and never names a path."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jawabu.core.errors import JawabuError
from jawabu.evaluation.run import ITEMS, SUMMARY, Run, load_run
from jawabu.reporting.folders import find_runs


@dataclass(frozen=True, eq=False)
class ListedRun:
    name: str
    """Its path below the folder."""
    stamp: tuple[int, ...]
    run: Run | None
    problem: str = ""

    @property
    def created(self) -> str:
        return self.run.created if self.run else ""


class RunsFolder:
    def __init__(self, path: Path) -> None:
        self._root = path.resolve()
        self._known: dict[str, ListedRun] = {}

    def scan(self) -> dict[str, ListedRun]:
        """Give the runs by name, the latest first. A run is read again only when its files have changed."""
        # Links are not followed, since they may lead anywhere.
        runs = [self._load(*found) for found in find_runs(self._root, follow_links=False)]
        runs.sort(key=lambda listed: (listed.created, listed.stamp, listed.name), reverse=True)
        self._known = found = {listed.name: listed for listed in runs}
        return found

    def without_root(self, message: object) -> str:
        """Give a message without the path of the server's folder, which is not the reader's concern."""
        return _printable(str(message).replace(f"{self._root}{os.sep}", "").replace(str(self._root), self._root.name))

    def _load(self, folder: Path, problem: str) -> ListedRun:
        name = _printable(folder.relative_to(self._root).as_posix())
        if problem:
            return ListedRun(name, (), None, problem)
        stamp = _stamp(folder)
        if (known := self._known.get(name)) and known.stamp == stamp:
            return known
        try:
            return ListedRun(name, stamp, load_run(folder / SUMMARY))
        except JawabuError as error:
            return ListedRun(name, stamp, None, self.without_root(error))


def _stamp(folder: Path) -> tuple[int, ...]:
    """Give the times and sizes of a run's files, which change whenever it does."""
    stamp: list[int] = []
    for name in (SUMMARY, ITEMS):
        with suppress(OSError):  # reading the run will say what is wrong
            status = (folder / name).stat()
            stamp += [status.st_mtime_ns, status.st_size]
    return tuple(stamp)


def _printable(text: str) -> str:
    """Escape what is not Unicode, as a file's name may not be."""
    return text.encode(errors="backslashreplace").decode()
