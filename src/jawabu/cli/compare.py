"""`jawabu compare`."""

from pathlib import Path
from typing import Annotated

import typer

import jawabu
from jawabu.cli.output import JsonFlag, print_result


def compare_command(
    first: Annotated[Path, typer.Argument(help="A run folder.")],
    second: Annotated[Path, typer.Argument(help="Another. Differences are this one less the first.")],
    metric: Annotated[str | None, typer.Option(help="Default: each task's main metric.", show_default=False)] = None,
    as_json: JsonFlag = False,
) -> None:
    """Find out which differences between two runs are real."""
    from jawabu.reporting.terminal.comparison import comparison_tables

    comparison = jawabu.compare(first, second, metric=metric)
    print_result(comparison, as_json, comparison_tables(comparison))
