"""`jawabu export`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

import jawabu


def export_command(run: Annotated[Path, typer.Argument(help="A run folder.")]) -> None:
    """Print a JSON line for each item of a run: input, output, prediction, gold and outcome."""
    for record in jawabu.load_run(run).iter_items():
        sys.stdout.write(json.dumps(record.to_json(), ensure_ascii=False) + "\n")
    sys.stdout.flush()
