"""`jawabu eval`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import typer

import jawabu
from jawabu.cli.options import given
from jawabu.cli.output import console, print_result
from jawabu.cli.signatures import add_flags
from jawabu.core.errors import ModelError
from jawabu.tasks.options import OPTIONS

if TYPE_CHECKING:
    from rich.console import RenderableType

    from jawabu import DryRun, Run, Runs


def eval_command(as_json: bool, **flags: Any) -> None:
    """Evaluate one or more models, or a retriever. Run the same command again to resume it."""
    chosen = given(**flags)  # the rest may come from --config
    if len(chosen.get("model", ())) == 1:
        chosen["model"] = chosen["model"][0]
    done: Run | DryRun | Runs[Any] = jawabu.evaluate(**chosen)
    print_result(done, as_json, _tables(done))
    if isinstance(done, jawabu.Runs) and not done:
        raise ModelError("every model failed", "The warnings above say why.")
    raise typer.Exit(0 if isinstance(done, jawabu.DryRun) or not done.incomplete else 1)


def _tables(done: "Run | DryRun | Runs[Any]") -> Iterator["RenderableType"]:
    from jawabu.reporting.terminal.afrobench import leaderboard_tables
    from jawabu.reporting.terminal.dry_runs import dry_run_tables
    from jawabu.reporting.terminal.experiment import experiment_dry_run_tables, experiment_tables
    from jawabu.reporting.terminal.questions import metric_tables
    from jawabu.reporting.terminal.runs import run_tables

    width = console().width
    match done:
        case jawabu.DryRun():
            yield from dry_run_tables({"model": done})
        case jawabu.Run():
            tables = leaderboard_tables if done.afrobench else metric_tables if done.of_questions else run_tables
            yield from tables(done, width)
        case [jawabu.DryRun(), *_]:
            yield from experiment_dry_run_tables(done)
        case [_, *_]:
            yield from experiment_tables(done, width)


add_flags(eval_command, OPTIONS)
