"""A retrieval run as tables for the terminal: a row for each metric, and a column for each retriever."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from jawabu.evaluation.records import Average, Result
from jawabu.evaluation.run import Run
from jawabu.evaluation.settings import IN_LANGUAGE
from jawabu.metrics.intervals import rounded
from jawabu.reporting.labels import language_label
from jawabu.reporting.terminal import plain_table

_NAME_WIDTH = 18
_SCORE_WIDTH = 21


def retrieval_tables(run: Run, width: int) -> Iterator[RenderableType]:
    yield Text(f"{run.model['name']}\n", style="bold")
    groups: dict[str, list[Result | Average]] = {}
    everything: list[Result | Average] = [*run.results, *(one for one in run.averages if len(one.languages) > 1)]
    for row in everything:
        place = language_label(row.language) if isinstance(row, Result) else row.name
        setting = [row.setting] * (row.setting != IN_LANGUAGE)
        groups.setdefault(", ".join([row.task, place, *setting, f"n={row.n}"]), []).append(row)
    per_table = max(1, (width - _NAME_WIDTH) // _SCORE_WIDTH)
    for title, rows in groups.items():
        yield Text(title, style="bold")
        for start in range(0, len(rows), per_table):
            yield _scores(rows[start : start + per_table])
            yield ""
    yield "Scores are out of 100, with 95% intervals."
    if rule := next((one.conditions["normalize"] for one in run.results if "normalize" in one.conditions), None):
        by = "by DPR's rule" if rule == "dpr" else "in any spelling (not the paper's rule)"
        yield f"top_k: one of the best k passages holds the answer, {by}."
    if any("recall_1" in result.metrics for result in run.results):
        yield "recall_k, mrr and ndcg count the gold passages."
    yield Text(f"Run folder: {run.path}")


def _scores(rows: Sequence[Result | Average]) -> Table:
    table = plain_table(["", *map(_retriever, rows)], numbers_from=1)
    counts = rows[0].counts if isinstance(rows[0], Result) else {}
    last = ""
    for metric in rows[0].metrics:
        if last.startswith("top_") and not metric.startswith("top_"):
            table.add_section()
        name = metric + (f", n={counts[metric]}" if metric in counts else "")
        scores = (row.metrics[metric] for row in rows)
        table.add_row(
            name,
            *(
                Text.assemble(f"{rounded(one.value)}", (f" [{rounded(one.low):4}, {rounded(one.high):4}]", "dim"))
                for one in scores
            ),
        )
        last = metric
    return table


def _retriever(row: Result | Average) -> str:
    """With what "auto" stood for."""
    conditions = row.conditions if isinstance(row, Result) else {}
    used = conditions.get("retriever", row.prompt)
    return (row.prompt if used == row.prompt else f"{row.prompt} ({used})") + "\nreranked" * ("reranker" in conditions)
