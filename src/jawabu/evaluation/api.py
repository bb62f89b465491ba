"""`jawabu.evaluate`."""

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any, Literal, overload

from jawabu.answering.readers import open_reader
from jawabu.core.cluster import running_on
from jawabu.core.errors import UsageError
from jawabu.core.options import PathName, check_positive, optional_path, several, whole_numbers, words
from jawabu.core.progress import progress_shown
from jawabu.data.sources import task_kinds
from jawabu.evaluation.flows import Evaluation
from jawabu.evaluation.run import DryRun, Run, RunWriter
from jawabu.evaluation.settings import IN_LANGUAGE, LOGLIKELIHOOD, PUBLISHED, TRANSLATE_TEST, Settings
from jawabu.models.options import ModelOptions
from jawabu.tasks.reading import ANSWER_KINDS

_log = logging.getLogger("jawabu")


@overload
def evaluate(tasks: str | Iterable[str], model: Any = None, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def evaluate(
    tasks: str | Iterable[str], model: Any = None, *, dry_run: Literal[False] = False, **options: Any
) -> Run: ...
def evaluate(  # type: ignore[misc]
    tasks: str | Iterable[str],
    model: Any = None,
    *,
    tokenizer: Any = None,
    model_name: str | None = None,
    languages: str | Iterable[str] | None = None,
    data: PathName | None = None,
    data_revision: str | None = None,
    split: str = "test",
    limit: int | None = None,
    sample: int | None = None,
    exclude_flagged: bool = False,
    prompt: PathName | Iterable[PathName] | None = None,
    system: str | None = None,
    shots: int | str | Iterable[int | str] = 0,
    shots_from: PathName | None = None,
    seed: int | str | Iterable[int | str] = 0,
    method: str | None = None,
    max_tokens: int | None = None,
    setting: str | Iterable[str] | None = None,
    translator: Any = None,
    translator_base_url: str | None = None,
    translator_api_key_env: str | None = None,
    index: Any = None,
    retriever: str | Iterable[str] | None = None,
    top_k: int | None = None,
    rerank: str | None = None,
    rerank_depth: int | None = None,
    where: str | Iterable[str] | Mapping[str, object] | None = None,
    qrels: PathName | None = None,
    question_set: str | None = None,
    normalize: str | None = None,
    no_answer_threshold: float | PathName | None = None,
    labels: str | Iterable[str] | None = None,
    chat: bool | None = None,
    dtype: str | None = None,
    device: str | None = None,
    context_length: int | None = None,
    plain: bool = False,
    trust_remote_code: bool = False,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int | None = None,
    requests_per_minute: float | None = None,
    timeout: float | None = None,
    reasoning_effort: str | None = None,
    dry_run: bool = False,
    cluster: Any = None,
    out: PathName | None = None,
    cache: bool = True,
    progress: bool = True,
) -> Run | DryRun:
    """Evaluate a model, write the run folder and return the run. The same call again resumes it.

    The keywords mirror the options of `jawabu eval`. `model` is a spec such as "hf:NAME", a loaded transformers
    model (with `tokenizer`), or a function from a list of prompts to a list of replies. The last two are cached only
    if you give a `model_name`, which you must change whenever the model changes. Retrieval needs no model, but
    an `index`: a folder or an `Index`. `cluster` is "local:N", a scheduler's address, or a Dask cluster.
    """
    settings = Settings(
        tasks=words(tasks),
        languages=words(languages),
        data=optional_path(data),
        data_revision=data_revision,
        split=split,
        limit=limit,
        sample=sample,
        exclude_flagged=exclude_flagged,
        prompts=several(prompt),
        system=system or "",
        shots=words(shots) or ("0",),
        shots_from=optional_path(shots_from),
        seeds=whole_numbers("--seed", seed) or (0,),
        method=method and method.lower(),
        max_tokens=max_tokens,
        settings=words(setting) or (TRANSLATE_TEST if translator else IN_LANGUAGE,),
        published=None if translator is None else translator == PUBLISHED,
        index=optional_path(getattr(index, "path", index)),
        retrievers=_retrievers(retriever),
        top_k=top_k,
        rerank=rerank,
        rerank_depth=rerank_depth,
        where=_conditions(where),
        qrels=optional_path(qrels),
        question_set=question_set and question_set.strip().lower(),
        normalize=normalize and normalize.strip().lower(),
        no_answer_threshold=None if no_answer_threshold is None else str(no_answer_threshold),
        cache=cache,
    )
    if translator and TRANSLATE_TEST not in settings.settings:
        raise UsageError("--translator is for translate-test", f"Add --setting {TRANSLATE_TEST}.")
    check_positive(
        context_length=context_length, concurrency=concurrency, requests_per_minute=requests_per_minute, timeout=timeout
    )
    for_both = ModelOptions(
        device=device,
        trust_remote_code=trust_remote_code,
        concurrency=concurrency,
        requests_per_minute=requests_per_minute,
        timeout=timeout,
        dry_run=dry_run,
    )
    options = replace(
        for_both,
        chat=chat,
        chat_if_able=not task_kinds(settings.tasks).isdisjoint(ANSWER_KINDS),
        labels=words(labels),
        dtype=dtype,
        context_length=context_length,
        plain=plain,
        seed=settings.seeds[0],
        base_url=base_url,
        api_key_env=api_key_env,
        reasoning_effort=reasoning_effort,
        max_tokens_given=max_tokens is not None,
        scoring_required=settings.method == LOGLIKELIHOOD,
    )
    # The folder is checked first, since all that follows may take hours.
    with progress_shown(progress), closing(RunWriter(optional_path(out))) as writer, running_on(cluster):
        run = Evaluation(
            settings=settings,
            model=model,
            open_model=partial(open_reader, model, options, tokenizer=tokenizer, name=model_name),
            options=options,
            translator=translator,
            translator_options=replace(for_both, base_url=translator_base_url, api_key_env=translator_api_key_env),
            writer=writer,
        ).carry_out()
    for warning in run.warnings if isinstance(run, Run) else ():
        _log.warning(warning)
    return run


def _retrievers(given: str | Iterable[str] | None) -> tuple[str, ...]:
    """A path keeps its case and its commas."""
    names = ((one,) if one.lower().startswith("file:") else words(one) for one in several(given))
    return tuple(dict.fromkeys(name for own in names for name in own))


def _conditions(where: str | Iterable[str] | Mapping[str, object] | None) -> tuple[str, ...]:
    if isinstance(where, Mapping):
        return tuple(f"{field}={value}" for field, values in where.items() for value in several(values))
    return several(where)
