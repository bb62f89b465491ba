"""The `jawabu` command: its subcommands and its exit codes."""

import gc
import logging
import os
import signal
import sys
from typing import Annotated

import typer

from jawabu import JawabuError, __version__
from jawabu.cli.ask import ask_command
from jawabu.cli.audit import audit_command
from jawabu.cli.compare import compare_command
from jawabu.cli.data import data_commands
from jawabu.cli.eval import eval_command
from jawabu.cli.export import export_command
from jawabu.cli.index import index_command
from jawabu.cli.languages import languages_command
from jawabu.cli.report import report_command
from jawabu.cli.search import search_command
from jawabu.cli.serve import serve_command
from jawabu.cli.studio import studio_commands
from jawabu.cli.tasks import tasks_command
from jawabu.cli.train import train_commands
from jawabu.cli.translate import translate_command
from jawabu.cli.users import users_commands

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("eval", no_args_is_help=True)(eval_command)
app.command("compare", no_args_is_help=True)(compare_command)
app.command("report", no_args_is_help=True)(report_command)
app.command("translate", no_args_is_help=True)(translate_command)
app.command("export", no_args_is_help=True)(export_command)
app.command("index", no_args_is_help=True)(index_command)
app.command("search", no_args_is_help=True)(search_command)
app.command("ask", no_args_is_help=True)(ask_command)
app.add_typer(train_commands, name="train")
app.command("audit", no_args_is_help=True)(audit_command)
app.add_typer(data_commands, name="data")
app.command("serve")(serve_command)
app.add_typer(users_commands, name="users")
app.add_typer(studio_commands, name="studio")
app.command("tasks")(tasks_command)
app.command("languages")(languages_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"jawabu {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Evaluation for Arabic and African-language NLP."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("Warning: %(message)s"))
    logging.getLogger("jawabu").addHandler(handler)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a scheduler's stop is a Ctrl-C
    # torch and transformers make a million lasting objects, and looking among them for garbage costs seconds.
    gc.set_threshold(200_000)
    try:
        app(prog_name="jawabu")
    except JawabuError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
    except SystemExit as stop:
        if stop.code == 130:
            typer.echo("Interrupted. Cached work is kept: run the same command to go on.", err=True)
        raise
    finally:
        gc.freeze()
