"""What the commands share in writing their results."""

import json
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Protocol

import typer

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document instead.")]


class _HasJson(Protocol):
    def to_json(self) -> object: ...


def print_json(document: object) -> None:
    typer.echo(json.dumps(document, ensure_ascii=False, indent=1))


def print_result(result: _HasJson, as_json: bool, parts: Iterable["RenderableType"]) -> None:
    """Print a result as JSON, or else show these texts and tables."""
    if as_json:
        print_json(result.to_json())
    else:
        show(parts)


def print_lines(lines: Iterable[str]) -> None:
    """Each has its line end. A reader that has seen enough, such as `head`, is no failure."""
    try:
        sys.stdout.writelines(lines)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit from None


def console() -> "Console":
    from jawabu.cli.screen import Screen  # rich would slow down --help

    return Screen()


def show(parts: Iterable["RenderableType"]) -> None:
    from rich.table import Table

    screen = console()
    for part in parts:
        screen.print(part, soft_wrap=not isinstance(part, Table))  # a path stays on one line
