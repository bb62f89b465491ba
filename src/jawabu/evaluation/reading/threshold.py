"""`--no-answer-threshold`: a number, or the data on which to fit one."""

from collections.abc import Sequence
from dataclasses import replace
from math import isfinite
from pathlib import Path

from jawabu.core.errors import DataError, UsageError
from jawabu.data.items import Dataset
from jawabu.data.sources import open_sources
from jawabu.evaluation.reading.cell import ReadingPlan
from jawabu.evaluation.reading.plan import questions
from jawabu.metrics.reading import fit_threshold
from jawabu.models.base import Model
from jawabu.models.serving import Server
from jawabu.tasks.reading import READING, read_request


def with_thresholds(plans: Sequence[ReadingPlan], model: Model, server: Server) -> list[ReadingPlan]:
    asked = plans[0].settings.no_answer_threshold
    if asked is None:
        return list(plans)
    if not model.weighs_no_answer:
        raise UsageError(f"--no-answer-threshold is for extractive models, and {model.name} is not one")
    try:
        number = float(asked)
    except ValueError:
        return [replace(plan, threshold=_fitted(plan, _dev_set(plan, asked), model, server)) for plan in plans]
    if not isfinite(number):
        raise UsageError(f"--no-answer-threshold cannot be {asked}", "Give a number, dev, or a file.")
    return [replace(plan, threshold=number) for plan in plans]


def _dev_set(plan: ReadingPlan, asked: str) -> Dataset:
    settings = plan.settings
    if asked.lower() == "dev":
        if plan.kind.name != READING or (settings.data and settings.data.is_file()):
            raise UsageError("this data has no dev split of passages and questions", "Give a file of them instead.")
        (source,) = open_sources([plan.cell.task], settings.data, revision=settings.data_revision)
    else:
        (source,) = open_sources([READING], Path(asked))
    dev = source.load(plan.cell.language, "dev")
    if all(item.answers for item in questions(dev.items)):
        raise DataError.at(dev.path, "a threshold cannot be fitted without unanswerable questions", "Give a number.")
    if {item.texts for item in plan.items} <= {item.texts for item in dev.items}:
        raise UsageError("a threshold fitted on the scored items would flatter the reader", "Fit it on other ones.")
    return dev


def _fitted(plan: ReadingPlan, dev: Dataset, model: Model, server: Server) -> float:
    items = questions(dev.items)
    requests = [read_request(item, plan.cell.language, plan.settings.max_tokens) for item in items]
    rows = [
        (output.margin, *(plan.kind.score(item, answer, "")["f1"] for answer in (output.text, "")))
        for item, output in zip(items, server.serve(model, requests, "Fitting the threshold"), strict=True)
        if output.margin is not None
    ]
    return fit_threshold(*zip(*rows, strict=True)) if rows else 0.0
