"""What a run is asked to do, checked and in one form."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jawabu.core.errors import UsageError
from jawabu.core.options import check_positive
from jawabu.core.records import JsonRecord

IN_LANGUAGE = "in-language"
TRANSLATE_TEST = "translate-test"
PIVOT = "eng"
PUBLISHED = "published"
LOGLIKELIHOOD = "loglikelihood"
GENERATE = "generate"
NO_PROMPT = "none"

_KEYWORDS = {"prompts": "prompt", "seeds": "seed", "settings": "setting", "retrievers": "retriever"}
_UNRECORDED = ("published", "cache")  # a result's signature names its translator
_OF_QUESTIONS = (
    "index",
    "retrievers",
    "top_k",
    "rerank",
    "where",
    "qrels",
    "question_set",
    "normalize",
    "no_answer_threshold",
)


@dataclass(frozen=True, kw_only=True)
class Settings(JsonRecord):
    tasks: tuple[str, ...]
    languages: tuple[str, ...] = ()
    data: Path | None = None
    data_revision: str | None = None
    split: str = "test"
    limit: int | None = None
    sample: int | None = None
    exclude_flagged: bool = False
    prompts: tuple[str, ...] = ()
    system: str = ""
    shots: tuple[str, ...] = ("0",)
    shots_from: Path | None = None
    seeds: tuple[int, ...] = (0,)
    method: str | None = None
    max_tokens: int | None = None
    settings: tuple[str, ...] = (IN_LANGUAGE,)
    published: bool | None = None
    """Whether translate-test takes the authors' translations. None: if `data` has them."""
    index: Path | None = None
    retrievers: tuple[str, ...] = ()
    top_k: int | None = None
    rerank: str | None = None
    rerank_depth: int | None = None
    where: tuple[str, ...] = ()
    qrels: Path | None = None
    question_set: str | None = None
    normalize: str | None = None
    no_answer_threshold: str | None = None
    cache: bool = True

    def as_options(self) -> dict[str, Any]:
        """As JSON, under the keywords of `evaluate`."""
        return {_KEYWORDS.get(name, name): value for name, value in self.to_json().items() if name not in _UNRECORDED}

    @property
    def question_options(self) -> list[str]:
        """Those that were given, of the options for retrieval, reading and open-qa."""
        given = (name for name in _OF_QUESTIONS if getattr(self, name) not in (None, ()))
        return [f"--{_KEYWORDS.get(name, name).replace('_', '-')}" for name in given]

    @property
    def prompt_options(self) -> list[str]:
        """Those that were given, of the options for models that take prompts."""
        options = {"--prompt": self.prompts, "--system": self.system, "--shots": self.shots != ("0",)}
        return [option for option, given in (options | {"--method": self.method}).items() if given]

    def __post_init__(self) -> None:
        check_positive(limit=self.limit, sample=self.sample, max_tokens=self.max_tokens, top_k=self.top_k or None)
        check_positive(rerank_depth=self.rerank_depth)
        if self.rerank_depth and not self.rerank:
            raise UsageError("--rerank-depth is for a reranker", "Name one with --rerank.")
        if self.limit and self.sample:
            raise UsageError("--limit and --sample both choose the items", "Use one of them.")
        if self.method not in (None, LOGLIKELIHOOD, GENERATE):
            raise UsageError(f"unknown method {self.method!r}", f"Use {LOGLIKELIHOOD} or {GENERATE}.")
        for setting in self.settings:
            if setting not in (IN_LANGUAGE, TRANSLATE_TEST):
                raise UsageError(f"unknown setting {setting!r}", f"Use {IN_LANGUAGE} or {TRANSLATE_TEST}.")
        for count in self.shots:
            if count != "paper" and not count.isdecimal():
                raise UsageError(f"--shots cannot be {count!r}", "Give a whole number from 0, or paper.")
        if self.shots_from and self.shots == ("0",):
            raise UsageError("--shots-from does not say how many shots to take", "Add --shots N.")
        if self.shots_from and len(self.seeds) > 1:
            raise UsageError("--shots-from takes a file's first rows, whatever the seed", "Give one seed.")
