"""What a run is asked to do, checked and in one form."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from jawabu.core.errors import UsageError

T = TypeVar("T")

IN_LANGUAGE = "in-language"
LOGLIKELIHOOD = "loglikelihood"
GENERATE = "generate"


@dataclass(frozen=True, kw_only=True)
class Settings:
    tasks: tuple[str, ...]
    languages: tuple[str, ...] = ()
    data: Path | None = None
    data_revision: str | None = None
    split: str = "test"
    limit: int | None = None
    sample: int | None = None
    prompts: tuple[str, ...] = ()
    system: str = ""
    shots: tuple[str, ...] = ("0",)
    shots_from: Path | None = None
    seeds: tuple[int, ...] = (0,)
    method: str | None = None
    max_tokens: int | None = None

    def __post_init__(self) -> None:
        check_positive(limit=self.limit, sample=self.sample, max_tokens=self.max_tokens)
        if self.limit and self.sample:
            raise UsageError("--limit and --sample both choose the items", "Use one of them.")
        if self.method not in (None, LOGLIKELIHOOD, GENERATE):
            raise UsageError(f"unknown method {self.method!r}", f"Use {LOGLIKELIHOOD} or {GENERATE}.")
        for count in self.shots:
            if count != "paper" and not count.isdecimal():
                raise UsageError(f"--shots cannot be {count!r}", "Give a whole number from 0, or paper.")
        if self.shots_from and self.shots == ("0",):
            raise UsageError("--shots-from does not say how many shots to take", "Add --shots N.")
        if self.shots_from and len(self.seeds) > 1:
            raise UsageError("--shots-from takes a file's first rows, whatever the seed", "Give one seed.")


def check_positive(**options: float | None) -> None:
    for name, value in options.items():
        if value is not None and not value > 0:
            raise UsageError(f"--{name.replace('_', '-')} is {value}", "It must be more than 0.")


def several(value: T | Iterable[T] | None) -> tuple[T, ...]:
    """An option that takes one value or many, without repeats."""
    if value is None:
        return ()
    return tuple(dict.fromkeys(value)) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)  # type: ignore[return-value]


def words(value: object) -> tuple[str, ...]:
    """As `several`, and each value may be a list with commas."""
    parts = (part.strip().lower() for one in several(value) for part in str(one).split(","))
    return tuple(dict.fromkeys(filter(None, parts)))


def whole_numbers(option: str, value: object) -> tuple[int, ...]:
    try:
        return tuple(int(word) for word in words(value))
    except ValueError as error:
        raise UsageError(f"{option} cannot be {value!r}", "Give whole numbers.") from error
