"""`jawabu train`."""

from typing import Any

from jawabu.cli.options import given
from jawabu.cli.output import print_result
from jawabu.cli.signatures import add_flags
from jawabu.training.api import train
from jawabu.training.settings import OPTIONS


def train_command(as_json: bool, **flags: Any) -> None:
    """Fine-tune a retriever, a reader, an NLI model or a classifier. Run the same command again to resume it."""
    model = train(**given(**flags))
    from jawabu.reporting.terminal.training import training_tables

    print_result(model, as_json, training_tables(model))


add_flags(train_command, OPTIONS)
