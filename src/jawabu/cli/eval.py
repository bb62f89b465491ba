"""`jawabu eval`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import jawabu
from jawabu.cli.output import JsonFlag, console, print_json, show


def _in_panel(panel: str) -> Any:
    return lambda text, *names, **more: typer.Option(
        *names, help=text, rich_help_panel=panel, show_default=False, **more
    )


_items, _prompts, _local, _output = map(_in_panel, ("Items", "Prompts", "Local models", "Output"))


def eval_command(
    tasks: Annotated[list[str], typer.Argument(help="Benchmarks, or a kind for your own file. See: jawabu tasks")],
    model: Annotated[
        str, typer.Option(metavar="SPEC", help="hf:NAME, hf:FOLDER, file:PATH, baseline:random or baseline:majority.")
    ],
    languages: Annotated[
        list[str] | None, _items("Codes or names, with commas; african; or all (default).", "--lang")
    ] = None,
    data: Annotated[Path | None, _items("A file or folder. Default: download from the Hub.")] = None,
    data_revision: Annotated[str | None, _items("The Hub commit or tag of the data.")] = None,
    split: Annotated[str, _items("Default: test.")] = "test",
    limit: Annotated[int | None, _items("The first N rows of each language.", metavar="N")] = None,
    sample: Annotated[int | None, _items("N seeded rows, the same items in every language.", metavar="N")] = None,
    prompt: Annotated[list[str] | None, _prompts("A built-in name, a Jinja file, or all. Repeatable.")] = None,
    system: Annotated[str | None, _prompts("A system message.")] = None,
    shots: Annotated[list[str] | None, _prompts("A number, or paper for 5, 5 and 8. Repeatable.", metavar="N")] = None,
    shots_from: Annotated[Path | None, _prompts("Take the first rows of this file, or of each language's.")] = None,
    seed: Annotated[list[str] | None, _prompts("For shots and --sample. Default: 0. Repeatable.", metavar="N")] = None,
    method: Annotated[str | None, _prompts("loglikelihood (default where possible) or generate.")] = None,
    max_tokens: Annotated[int | None, _prompts("New tokens in a reply. Default: 512 for maths.", metavar="N")] = None,
    chat: Annotated[bool | None, _local("Use the chat template. Default: no.", "--chat/--no-chat")] = None,
    dtype: Annotated[str | None, _local("Default: float32 on a CPU, else the checkpoint's.")] = None,
    device: Annotated[str | None, _local("cpu, cuda (all GPUs), cuda:N or mps. Default: the best.")] = None,
    context_length: Annotated[int | None, _local("Replaces the limit in the model's config.", metavar="N")] = None,
    plain: Annotated[bool, _local("Take the slow reference path.", "--plain")] = False,
    trust_remote_code: Annotated[bool, _local("Run code that comes with the model.", "--trust-remote-code")] = False,
    out: Annotated[Path | None, _output("The run folder. Default: a new one under ./runs.")] = None,
    cache: Annotated[bool, _output("Keep outputs, and reuse them. Default: yes.", "--cache/--no-cache")] = True,
    as_json: JsonFlag = False,
) -> None:
    """Evaluate a model. Run the same command again to resume it."""
    options = dict(locals())  # the parameters are those of jawabu.evaluate
    del options["as_json"]
    run = jawabu.evaluate(**options)
    if as_json:
        print_json(run.to_json())
    else:
        from jawabu.reporting.terminal import run_tables

        show(run_tables(run, console().width))
    raise typer.Exit(1 if run.incomplete else 0)
