"""`jawabu.evaluate`."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import Any

from jawabu.core.progress import progress_shown
from jawabu.evaluation.execute import execute
from jawabu.evaluation.plan import plan_cells
from jawabu.evaluation.run import Run, RunWriter
from jawabu.evaluation.settings import Settings, check_positive, several, whole_numbers, words
from jawabu.models.cache import Cache
from jawabu.models.options import ModelOptions
from jawabu.models.specs import open_model

PathName = str | PathLike[str]

_log = logging.getLogger("jawabu")


def evaluate(
    tasks: str | Iterable[str],
    model: Any,
    *,
    tokenizer: Any = None,
    model_name: str | None = None,
    languages: str | Iterable[str] | None = None,
    data: PathName | None = None,
    data_revision: str | None = None,
    split: str = "test",
    limit: int | None = None,
    sample: int | None = None,
    prompt: PathName | Iterable[PathName] | None = None,
    system: str | None = None,
    shots: int | str | Iterable[int | str] = 0,
    shots_from: PathName | None = None,
    seed: int | str | Iterable[int | str] = 0,
    method: str | None = None,
    max_tokens: int | None = None,
    chat: bool | None = None,
    dtype: str | None = None,
    device: str | None = None,
    context_length: int | None = None,
    plain: bool = False,
    trust_remote_code: bool = False,
    out: PathName | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Run:
    """Evaluate a model, write the run folder and return the run. The same call again resumes it.

    The keywords mirror the options of `jawabu eval`. `model` is a spec such as "hf:NAME", a loaded transformers
    model (with `tokenizer`), or a function from a list of prompts to a list of replies. The last two are cached only
    if you give a `model_name`, which you must change whenever the model changes.
    """
    settings = Settings(
        tasks=words(tasks),
        languages=words(languages),
        data=_path(data),
        data_revision=data_revision,
        split=split,
        limit=limit,
        sample=sample,
        prompts=tuple(map(str, several(prompt))),
        system=system or "",
        shots=words(shots) or ("0",),
        shots_from=_path(shots_from),
        seeds=whole_numbers("--seed", seed) or (0,),
        method=method and method.lower(),
        max_tokens=max_tokens,
    )
    check_positive(context_length=context_length)
    options = ModelOptions(
        chat=chat,
        dtype=dtype,
        device=device,
        context_length=context_length,
        plain=plain,
        trust_remote_code=trust_remote_code,
        seed=settings.seeds[0],
    )
    with ExitStack() as stack:
        stack.enter_context(progress_shown(progress))
        plans = plan_cells(settings)
        writer = stack.enter_context(closing(RunWriter(_path(out))))
        opened = stack.enter_context(closing(open_model(model, options, tokenizer=tokenizer, name=model_name)))
        store = stack.enter_context(closing(Cache())) if cache and opened.cached else None
        run = execute(plans, opened, store, writer)
    for warning in run.warnings:
        _log.warning(warning)
    return run


def _path(name: PathName | None) -> Path | None:
    return None if name is None else Path(name).expanduser()
