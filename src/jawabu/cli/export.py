"""`jawabu export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import jawabu
from jawabu.cli.output import print_lines


def export_command(run: Annotated[Path, typer.Argument(help="A run folder.")]) -> None:
    """Print a JSON line for each item of a run: input, output, prediction, gold and outcome."""
    records = jawabu.load_run(run).iter_items()
    print_lines(json.dumps(record.to_json(), ensure_ascii=False) + "\n" for record in records)
