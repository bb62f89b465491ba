"""The built-in benchmarks, which are tables in benchmarks.toml, and the kinds for the user's own files."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

KINDS = {
    "nli": "premise, hypothesis, label (a word, or 0 entailment, 1 neutral, 2 contradiction)",
    "choice": "question, choices (a list) or columns A, B, C..., answer (a letter), optional subject",
    "math": "question, answer or answer_number",
}


@dataclass(frozen=True, kw_only=True)
class Benchmark:
    name: str
    kind: str
    description: str
    languages: tuple[str, ...]
    """As published. A run has those that its files have."""
    group: str = ""
    """The name that stands for this task and its companions."""
    repository: str = ""
    """A data set on the Hugging Face Hub, with files data/LANG/SPLIT.tsv."""
    translated_repository: str = ""
    """The same with its test items translated into English."""
    homepage: str = ""
    """Where else its files can be had."""
    folders: tuple[str, ...] = ()
    """What its folder is called in a copy of the Hub's or the authors' files."""
    bundled: str = ""
    """Its folder inside this package, if it comes with jawabu."""
    same_splits: tuple[tuple[str, ...], ...] = (("dev", "validation", "val"),)
    """Names that mean one split."""
    decimal: str | None = None
    """The decimal mark of its gold answers, where that is the same in every language."""
    notice: str = ""
    """A line to show with every result."""


def benchmarks() -> dict[str, Benchmark]:
    return {benchmark.name: benchmark for benchmark in _read()}


def groups() -> dict[str, tuple[str, ...]]:
    names = dict.fromkeys(benchmark.group for benchmark in _read() if benchmark.group)
    return {name: tuple(benchmark.name for benchmark in _read() if benchmark.group == name) for name in names}


@cache
def _read() -> tuple[Benchmark, ...]:
    tables = tomllib.loads(files("jawabu.data").joinpath("benchmarks.toml").read_text(encoding="utf-8"))
    for table in tables.values():
        for field, value in table.items():
            if isinstance(value, list):
                table[field] = tuple(tuple(member) if isinstance(member, list) else member for member in value)
    return tuple(Benchmark(name=name, **table) for name, table in tables.items())
