"""A benchmark is one TOML file, whether it is one of those beside this module or the user's own."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from typing import Any

from jawabu.core.errors import DataError, UsageError, did_you_mean
from jawabu.data.files.toml import read_toml, unknown_name
from jawabu.data.layout import folder_key
from jawabu.tasks.base import TaskKind
from jawabu.tasks.kinds import all_kinds, check_column_names
from jawabu.tasks.loading import Loading
from jawabu.tasks.templates import Template, parse_template
from jawabu.text.languages import resolve_code

AFROBENCH = "afrobench-lite"
"""It is made of lm-eval's tasks, and has no file here."""

_BUILT_IN = Path(__file__).parent
_NAME = re.compile(r"\w[\w.-]{0,79}")
_FOLDERS_ABOVE_A_FILE = 3  # as in NAME/data/LANG/test.tsv


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    """A benchmark's TOML file. Each field but `path` is a key of that file."""

    name: str
    kind: str
    description: str = ""
    data: str = ""
    """A file or folder, relative to the benchmark's file."""
    repository: str = ""
    """A data set on the Hugging Face Hub."""
    revision: str = ""
    translated_repository: str = ""
    """The same with its test items translated into English."""
    homepage: str = ""
    """Where else its files can be had."""
    languages: tuple[str, ...] = ()
    """As published. A run has those that its files have."""
    average: tuple[str, ...] = ()
    """The languages of its mean. By default, all but English and French."""
    parallel: bool | None = None
    """Whether its languages are translations of each other. By default its kind or its texts tell."""
    columns: Mapping[str, str] = field(default_factory=dict)
    labels: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    """Those of its kind's to report, the main one first."""
    prompts: Mapping[str, str] = field(default_factory=dict)
    """Jinja templates by name. The first is the default."""
    group: str = ""
    """The name that stands for this task and its companions."""
    folders: tuple[str, ...] = ()
    """What its folder is called in a copy of the Hub's or the authors' files."""
    same_splits: tuple[tuple[str, ...], ...] = (("dev", "validation", "val"),)
    """Names that mean one split."""
    decimal: str | None = None
    """The decimal mark of its gold answers, where that is the same in every language."""
    notice: str = ""
    """A line to show with every result."""
    files: Mapping[str, list[str]] = field(default_factory=dict)
    """For a repository in one language with a layout of its own. By split, the files to try."""
    question_sets: Mapping[str, Mapping[str, list[str]]] = field(default_factory=dict)
    """The same for each of several sets of questions, of which the first is the default."""
    corpus: str = ""
    """The file in its repository that holds the passages to search."""
    path: Path | None = None
    """Its file. A kind that is named for the user's own data has none."""

    @property
    def task_kind(self) -> TaskKind:
        return all_kinds()[self.kind]

    @property
    def data_path(self) -> Path | None:
        return (self.path.parent / Path(self.data).expanduser()).resolve() if self.path and self.data else None

    @property
    def is_built_in(self) -> bool:
        return bool(self.path and self.path.parent == _BUILT_IN)

    @property
    def is_bundled(self) -> bool:
        """Whether its data comes with jawabu."""
        return bool(self.data) and self.is_built_in

    @property
    def templates(self) -> list[Template]:
        """The benchmark's own prompts."""
        kind, path = self.task_kind, self.path or Path()
        return [
            parse_template(name.lower(), source, path, kind.name, kind.field_names, kind.template_settings)
            for name, source in self.prompts.items()
        ]

    def loading(self, given: Loading) -> Loading:
        """How its files are read. What the user has `given` comes before what the benchmark says."""
        loading = replace(
            given,
            kind=self.kind,
            columns={**self.columns, **given.columns},
            labels=given.labels or self.labels,
            labels_are_ordered=bool(given.labels) or not self.is_built_in,
            listed=self.languages,
            decimal=self.decimal,
            parallel=self.parallel,
        )
        check_column_names(loading)
        return loading


_TEXT, _LIST, _TABLE = "a text in quotes", "a list of texts", "a table of texts"
_FORMS = {
    **dict.fromkeys((one.name for one in fields(Benchmark) if one.name != "path"), _TEXT),
    **dict.fromkeys(("languages", "average", "labels", "metrics", "folders"), _LIST),
    **dict.fromkeys(("columns", "prompts"), _TABLE),
    "parallel": "true or false",
    "same_splits": "a list of lists of texts",
    "files": "a table of lists of texts",
    "question_sets": "a table of tables of lists of texts",
}


def read_benchmark(path: Path) -> Benchmark:
    table = read_toml(path)
    if "tasks" in table:
        raise DataError.at(path, "this holds the options of an experiment, not a benchmark", "Name it with --config.")
    for key, value in table.items():
        if key not in _FORMS:
            raise unknown_name(path, f"unknown key {key!r}", key, list(_FORMS), "keys")
        if not _has_form(value, _FORMS[key]):
            raise DataError.at(path, f"{key} must be {_FORMS[key]}")
    for key in ("name", "kind"):
        if key not in table:
            raise DataError.at(path, f"there is no key {key!r}", "It must stand above the first [table].")
    if not _NAME.fullmatch(table["name"]):
        raise DataError.at(path, f"the name cannot be {table['name']!r}", "Use letters, digits and hyphens.")
    table["kind"] = table["kind"].strip().lower()
    if table["kind"] not in all_kinds():
        raise unknown_name(path, f"unknown kind {table['kind']!r}", table["kind"], list(all_kinds()), "kinds")
    table |= {key: list(map(resolve_code, table[key])) for key in ("languages", "average") if key in table}
    benchmark = Benchmark(path=path.absolute(), **{key: _frozen(value) for key, value in table.items()})
    _check(benchmark, path)
    return benchmark


def _has_form(value: object, form: str) -> bool:
    """Tell whether a value has the type that `form` describes, such as a list of texts."""
    outer, _, inner = form.partition(" of ")
    if "list" in outer:
        return isinstance(value, list) and all(_has_form(member, inner) for member in value)
    if "table" in outer:
        return isinstance(value, dict) and all(_has_form(member, inner) for member in value.values())
    return isinstance(value, str if "text" in outer else bool)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _check(benchmark: Benchmark, path: Path) -> None:
    metrics = [metric.name for metric in benchmark.task_kind.metrics]
    for name in benchmark.metrics:
        if name not in metrics:
            raise unknown_name(path, f"{benchmark.kind} has no metric {name!r}", name, metrics, "metrics")
    if benchmark.data and benchmark.repository:
        raise DataError.at(path, "data and repository both say where the data is", "Keep one of them.")
    if (benchmark.files or benchmark.question_sets) and len(benchmark.languages) != 1:
        raise DataError.at(path, "files are listed for one language", "Name that one in languages.")
    if misplaced := [key for key in benchmark.columns if key in ("data", "repository", "languages", "metrics")]:
        raise DataError.at(path, f"{misplaced[0]} stands in the table [columns]", "Move it above the first [table].")
    try:
        benchmark.loading(Loading())
    except UsageError as error:
        raise DataError.at(path, f"in [columns], {error.cause}", error.remedy) from None


@cache
def benchmarks() -> dict[str, Benchmark]:
    """Give the built-in benchmarks by name, in the order of their kinds."""
    found = sorted(map(read_benchmark, sorted(_BUILT_IN.glob("*.toml"))), key=lambda one: one.task_kind.precedence)
    return {benchmark.name: benchmark for benchmark in sorted(found, key=lambda one: one.is_bundled)}


def groups() -> dict[str, tuple[str, ...]]:
    known = benchmarks().values()
    names = dict.fromkeys(benchmark.group for benchmark in known if benchmark.group)
    return {name: tuple(benchmark.name for benchmark in known if benchmark.group == name) for name in names}


def own_files(kind: str) -> Benchmark:
    """Make a benchmark for the case in which the user names a kind and brings the data."""
    return Benchmark(name=kind, kind=kind, description=all_kinds()[kind].layout)


def benchmark_around(path: Path) -> Benchmark | None:
    """The built-in benchmark in whose folder a file lies, or which a folder is."""
    absolute = path.absolute()
    folders = {folder_key(folder.name) for folder in (absolute, *absolute.parents[:_FOLDERS_ABOVE_A_FILE])}
    return next((known for known in benchmarks().values() if folders.intersection(known.folders)), None)


def loading_for(path: Path, loading: Loading) -> Loading:
    """`loading` with what a file's place shows: one in a benchmark's folder has that benchmark's decimal mark."""
    known = benchmark_around(path)
    return replace(loading, decimal=loading.decimal or known.decimal) if known else loading


def is_benchmark_file(name: str | Path) -> bool:
    return str(name).lower().endswith(".toml")


def resolve_tasks(tasks: Sequence[str]) -> list[Benchmark]:
    """The benchmarks that names, groups, kinds and files stand for, each once."""
    known = benchmarks() | {kind: own_files(kind) for kind in all_kinds()}
    members = groups() | {name: (name,) for name in known}
    names = [*members, AFROBENCH]
    if not tasks:
        raise UsageError("no task is named", f"Choose from: {', '.join(names)}.")
    chosen: dict[str, Benchmark] = {}
    for task in tasks:
        name = task.strip().lower()
        if is_benchmark_file(name):
            found = [read_benchmark(Path(task).expanduser())]
        elif name in members:
            found = [known[member] for member in members[name]]
        else:
            guess = did_you_mean(name, names)
            raise UsageError(f"unknown task {task!r}", f"{guess}The tasks are: {', '.join(names)}, and lm-eval:NAME.")
        for benchmark in found:
            if chosen.setdefault(benchmark.name, benchmark) != benchmark:
                raise UsageError(f"two of the tasks are named {benchmark.name}", "Change the name in one's file.")
    return list(chosen.values())
