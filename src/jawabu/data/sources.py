"""From task names and --data to the data sets of each language and split."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property, partial
from pathlib import Path

from jawabu.core.errors import DataError, UsageError
from jawabu.data.benchmarks import KINDS, QUESTION_KINDS, Benchmark, benchmarks, groups
from jawabu.data.hub import HubRepository
from jawabu.data.items import Dataset, Item, RetrievalItem
from jawabu.data.layout import ANY_LANGUAGE, Folder, Store, find_task_folder, folder_key, only_file
from jawabu.data.questions import QuestionFile, read_question_file
from jawabu.data.questions.layouts import beir_queries, choose_question_set, named_for, question_folder, set_files
from jawabu.data.readers.kinds import as_shots, read_items
from jawabu.data.readers.reading import read_reading_file
from jawabu.text.languages import resolve_code

_QA_KINDS = ("reading", *QUESTION_KINDS)
_SHOT_SPLITS = ("dev", "train", "val", "validation")
_TRANSLATED = "-translate-test"
_LAYOUTS = "Pass a file, or a folder of LANG/SPLIT.ext or data/LANG/SPLIT.ext, such as swa/test.csv."


@dataclass(frozen=True)
class Source:
    """Where one task's items come from."""

    _benchmark: Benchmark
    _files: Store | Path
    _translated: bool = False
    _qrels: Path | None = None
    question_set: str = ""
    """Which of a benchmark's sets of questions these are, or "file" where a file stands in for them."""

    @property
    def task(self) -> str:
        return self._benchmark.name

    @property
    def kind(self) -> str:
        return self._benchmark.kind

    @property
    def notice(self) -> str:
        """A line to show with every result, or nothing."""
        return self._benchmark.notice

    @property
    def corpus(self) -> str:
        """The benchmark's file of passages, where it can be had."""
        return self._benchmark.corpus

    def corpus_version(self) -> str:
        store = self._corpus_store
        if isinstance(store, HubRepository):
            return store.origin(self.corpus)
        status = store.fetch(self.corpus).stat()
        return f"{store.origin(self.corpus)} {status.st_size} {status.st_mtime_ns}"

    def fetch_corpus(self) -> Path:
        return self._corpus_store.fetch(self.corpus)

    @cached_property
    def _corpus_store(self) -> Store:
        """Where the questions are, or else the Hub."""
        files, benchmark = self._files, self._benchmark
        if isinstance(files, HubRepository) or (not isinstance(files, Path) and files.fetch(self.corpus).is_file()):
            return files
        return HubRepository(
            benchmark.repository,
            homepage=benchmark.homepage,
            layout=lambda names: {ANY_LANGUAGE: {"corpus": [self.corpus]}} if self.corpus in names else {},
        )

    def languages(self, split: str) -> list[str] | None:
        """The codes that have this split. None where the files do not say, so that the caller names the language."""
        if isinstance(self._files, Path) or ANY_LANGUAGE in self._files.index:
            return None
        store = self._files
        return sorted(language for language in store.index if self._find(store, language, split))

    def load(self, language: str, split: str) -> Dataset:
        if isinstance(self._files, Path):
            return self._read(self._files, str(self._files.absolute()), language, split)
        store = self._files
        files = self._find(store, language, split)
        if not files:
            raise self._missing(store, language, split)
        file = only_file(store.name, files)
        return self._read(store.fetch(file), store.origin(file), language, split)

    def files(self) -> list[tuple[str, str, Callable[[], Path]]]:
        """The language and split of each file of a benchmark or folder, with the call that fetches it."""
        if isinstance(store := self._files, Path):
            return []
        return [
            (language, split, partial(store.fetch, only_file(store.name, names)))
            for language, splits in store.index.items()
            for split, names in splits.items()
        ]

    def shot_pool(self, language: str, split: str) -> Dataset | None:
        """The dev or train split that shots come from when `split` is scored. It is never the scored one."""
        if isinstance(self._files, Path):
            return None
        scored = self._find(self._files, language, split)
        for other in _SHOT_SPLITS:
            if self._find(self._files, language, other) not in ([], scored):
                pool = self.load(language, other)
                return replace(pool, items=_shots(pool.items))
        return None

    def _find(self, store: Store, language: str, split: str) -> list[str]:
        """A file of the very name comes before one whose name means the same."""
        split = split.lower()
        names = next((same for same in self._benchmark.same_splits if split in same), ())
        splits = _splits(store, language)
        if found := next((splits[name] for name in (split, *names) if name in splits), []):
            return found
        return named_for(splits, (split, *names)) if self.kind in _QA_KINDS else []

    def _read(self, path: Path, origin: str, language: str, split: str) -> Dataset:
        if self.kind in _QA_KINDS:
            file = read_reading_file(path) if self.kind == "reading" else read_question_file(path, split, self._qrels)
            if language == "und":
                named = file.language if isinstance(file, QuestionFile) else ""
                language = named or next(iter(self._benchmark.languages), language)
            return Dataset(
                kind=self.kind,
                language=language,
                split=split,
                items=file.items,
                path=path,
                origin=origin,
                notes=file.notes,
            )
        text_language = "eng" if self._translated else language
        items = read_items(path, self.kind, text_language, decimal=self._benchmark.decimal)
        return Dataset(kind=self.kind, language=language, split=split, items=items, path=path, origin=origin)

    def _missing(self, store: Store, language: str, split: str) -> DataError:
        if splits := _splits(store, language):
            cause = f"{store.name} has no {split} split of {self.task} in {language}"
            choose = f"Choose with --split from: {', '.join(sorted(splits))}."
        else:
            cause = f"{store.name} has no {self.task} in {language}"
            choose = f"Choose with --lang from: {', '.join(sorted(store.index))}."
        return DataError(cause, f"{choose} {store.advice}".strip())


def open_sources(
    tasks: Sequence[str],
    data: Path | None,
    *,
    revision: str | None = None,
    translated: bool = False,
    qrels: Path | None = None,
    question_set: str | None = None,
) -> list[Source]:
    """One source per task, with groups expanded. `translated` selects the published translations into English."""
    chosen = _resolve_tasks(tasks)
    data = data and data.expanduser()
    if data is not None and all(benchmark.bundled for benchmark in chosen):
        raise UsageError(
            "the sample comes with jawabu and takes no --data", f"For your own files, use: {', '.join(KINDS)}."
        )
    if revision is not None and (data is not None or not any(benchmark.repository for benchmark in chosen)):
        raise UsageError("a revision applies only to data from the Hub", "Leave it out.")
    if data is not None:
        _check_exists(data)
    return [
        _question_source(benchmark, data, revision, qrels, question_set)
        if benchmark.kind in QUESTION_KINDS
        else Source(benchmark, _locate(benchmark, data, revision, translated), translated)
        for benchmark in chosen
    ]


def task_kinds(tasks: Sequence[str]) -> set[str]:
    return {benchmark.kind for benchmark in _resolve_tasks(tasks)}


def holds_translations(tasks: Sequence[str], data: Path | None) -> bool:
    """Whether `data` has the authors' translations into English of all these tasks."""
    if data is None or not data.is_dir():
        return False
    return "translate" in folder_key(data.resolve().name) or all(
        find_task_folder(data, [name + _TRANSLATED for name in benchmark.folders])
        for benchmark in _resolve_tasks(tasks)
    )


def load_shots_file(path: Path, kind: str, language: str) -> Dataset:
    """Shots from a file, or from a folder's LANG.ext, LANG/dev.ext or LANG/train.ext (also under data/)."""
    path = path.expanduser()
    _check_exists(path)
    file = _shots_in_folder(path, language) if path.is_dir() else path
    shots = Source(_own_files(kind), file).load(language, "shots")
    return replace(shots, items=_shots(shots.items))


def _shots(items: Sequence[Item]) -> tuple[Item, ...]:
    """An open question with no answer has nothing to show."""
    return as_shots([item for item in items if not isinstance(item, RetrievalItem) or item.answers])


def _own_files(kind: str) -> Benchmark:
    return Benchmark(name=kind, kind=kind, description=KINDS[kind], languages=())


def _shots_in_folder(root: Path, language: str) -> Path:
    folder = Folder(root)
    splits = _splits(folder, language)
    by_language = [files for name, files in splits.items() if resolve_code(name) == language]
    by_split = [splits[name] for name in _SHOT_SPLITS if name in splits]
    if not by_language and not by_split:
        raise DataError.at(
            root,
            f"there are no shots in {language}",
            f"Add {language}.jsonl or {language}/dev.tsv (in any table format), or leave that language out.",
        )
    return folder.fetch(only_file(str(root), (by_language or by_split)[0]))


def _splits(store: Store, language: str) -> dict[str, list[str]]:
    return store.index.get(language) or store.index.get(ANY_LANGUAGE, {})


def _resolve_tasks(tasks: Sequence[str]) -> list[Benchmark]:
    known = benchmarks() | {kind: _own_files(kind) for kind in KINDS}
    members = groups() | {name: (name,) for name in known}
    if not tasks:
        raise UsageError("no task is named", f"Choose from: {', '.join(members)}.")
    names: list[str] = []
    for task in tasks:
        name = task.strip().lower()
        if name not in members:
            near = get_close_matches(name, members, n=1)
            guess = f"Did you mean {near[0]}? " if near else ""
            raise UsageError(f"unknown task {task!r}", f"{guess}The tasks are: {', '.join(members)}.")
        names += members[name]
    return [known[name] for name in dict.fromkeys(names)]


def _check_exists(path: Path) -> None:
    try:
        path.stat()
    except OSError as error:
        raise DataError.at(path, (error.strerror or "cannot be read").lower(), "Check the path.") from error


def _locate(benchmark: Benchmark, data: Path | None, revision: str | None, translated: bool) -> Store | Path:
    if translated and not benchmark.translated_repository and (benchmark.bundled or data is None):
        raise UsageError(f"{benchmark.name} has no published translation into English", "Evaluate it in-language.")
    if benchmark.bundled:
        return _Bundled(benchmark.bundled)
    if data is None:
        if not benchmark.repository:
            raise UsageError(
                f"the task {benchmark.name} needs a file of yours",
                f"Pass it with --data. Its columns are: {KINDS[benchmark.kind]}.",
            )
        repository = benchmark.translated_repository if translated else benchmark.repository
        if benchmark.files:
            layout = partial(set_files, benchmark, "")
            return HubRepository(repository, revision, homepage=benchmark.homepage, layout=layout)
        return HubRepository(repository, revision, homepage=benchmark.homepage)
    if not data.is_dir():
        return data
    if benchmark.files and (copy := question_folder(benchmark, "", data)):
        return copy

    folder = Folder(_task_folder(benchmark, data, translated) if benchmark.folders else data)
    if not folder.index:
        within = f" Or pass the folder that holds {' or '.join(benchmark.folders)}." if benchmark.folders else ""
        raise DataError.at(data, f"there are no files of {benchmark.name} here", _LAYOUTS + within)
    return folder


def _question_source(
    benchmark: Benchmark, data: Path | None, revision: str | None, qrels: Path | None, asked: str | None
) -> Source:
    name = choose_question_set(benchmark, asked)
    files: Store | Path | None = None
    if data is None and name:
        layout = partial(set_files, benchmark, name)
        files = HubRepository(benchmark.repository, revision, homepage=benchmark.homepage, layout=layout)
    elif data and data.is_dir():
        files = data if beir_queries(data) else question_folder(benchmark, name, data)
    if name and (files is None or isinstance(files, Path)):
        if asked:
            raise UsageError(
                f"{data} is not a copy of {benchmark.repository} with the {name} questions", "Leave out --question-set."
            )
        name = "file"
    return Source(benchmark, files or _locate(benchmark, data, revision, False), False, qrels, name)


def _task_folder(benchmark: Benchmark, root: Path, translated: bool) -> Path:
    """The original and its translation have the same columns, so only a folder's name keeps them apart."""
    names = [name + _TRANSLATED * translated for name in benchmark.folders]
    if found := find_task_folder(root, names):
        return found
    own_name = folder_key(root.resolve().name)
    if translated and "translate" not in own_name:
        raise DataError.at(
            root,
            f"there is no folder {names[0]} here",
            f"Get it from https://huggingface.co/datasets/{benchmark.translated_repository}, or leave out --data.",
        )
    if not translated and own_name.endswith(_TRANSLATED):
        raise DataError.at(root, "this folder holds translations into English", "Add --setting translate-test.")
    if others := [other.name for other in benchmarks().values() if other != benchmark and own_name in other.folders]:
        raise DataError.at(
            root, f"this folder holds {others[0]}, not {benchmark.name}", "Pass the folder above it, or name that task."
        )
    return root


class _Bundled(Folder):
    """Files inside the package. Their origin does not depend on where jawabu is installed."""

    def __init__(self, folder: str) -> None:
        super().__init__(Path(__file__).parent / folder)
        self._folder = folder
        self.name = "the sample"

    def origin(self, file: str) -> str:
        return f"jawabu:{self._folder}/{file}"
