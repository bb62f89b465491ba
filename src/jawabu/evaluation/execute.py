"""Carry out a plan: requests, cache, model, outputs, scores, run folder."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import groupby, islice
from pathlib import Path

from jawabu.core.version import __version__
from jawabu.evaluation.averages import averages, score_table
from jawabu.evaluation.doubts import Doubts
from jawabu.evaluation.plan import CellPlan
from jawabu.evaluation.run import Run, RunWriter
from jawabu.evaluation.scoring import score_cell, score_item
from jawabu.models.base import Model
from jawabu.models.cache import Cache
from jawabu.models.serving import Batch


def execute(plans: Sequence[CellPlan], model: Model, cache: Cache | None, writer: RunWriter) -> Run:
    requests = {plan.cell: plan.requests(model) for plan in plans}
    model.check([request for of_cell in requests.values() for request in of_cell])
    tasks = {task: list(cells) for task, cells in groupby(plans, lambda plan: plan.cell.task)}
    results, scores, doubts = [], {}, Doubts()
    usage: Counter[str] = Counter()
    for number, (task, cells) in enumerate(tasks.items(), 1):
        # A task's cells go to the model together, so that small ones still fill its batches.
        batch = Batch(model, [request for plan in cells for request in requests[plan.cell]], cache)
        outputs = iter(batch.serve(f"{task} ({number} of {len(tasks)})" if len(tasks) > 1 else task))
        usage.update(batch.usage())
        for plan in cells:
            own = list(islice(outputs, len(plan.items)))
            records = [score_item(plan, *parts) for parts in zip(plan.items, requests[plan.cell], own, strict=True)]
            writer.add(records)
            doubts.notice(records)
            scores |= score_table(records)
            results.append(score_cell(plan, records, own, plan.conditions(model)))
    notices = dict.fromkeys(plan.notice for plan in plans if plan.notice)
    run = Run(
        path=Path(),
        model={"name": model.name} | model.identity() | model.details(),
        results=tuple(results),
        averages=tuple(averages(results, scores)),
        warnings=(*notices, *model.warnings(), *doubts.warnings(results)),
        usage=dict(usage),
        settings=json.loads(json.dumps(asdict(plans[0].settings), default=str)),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        jawabu=__version__,
    )
    return writer.finish(run)
