"""`jawabu audit`."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import jawabu
from jawabu.cli import options
from jawabu.cli.output import JsonFlag, print_result

quality = options.in_panel("Translation quality")


def audit_command(
    path: Annotated[
        Path,
        typer.Argument(
            help="A file, a folder of LANG/SPLIT.ext, a folder of such folders, or a benchmark's TOML file."
        ),
    ],
    source: options.Source = None,
    languages: options.Languages = None,
    column: options.Column = None,
    labels: options.Labels = None,
    encoding: options.Encoding = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Training data to search for the items. Repeatable.", show_default=False),
    ] = None,
    qe: Annotated[
        str | None, quality("Score each translation: comet:NAME, or hf:NAME for a sentence encoder.", metavar="SPEC")
    ] = None,
    device: Annotated[str | None, quality("cpu, cuda, cuda:N or mps. Default: the best.")] = None,
    comet_python: Annotated[Path | None, quality("The Python that has unbabel-comet.")] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also write a page (.html), or workbooks for the translators (.xlsx)."),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Print every finding, not only the gravest.")] = False,
    overwrite: options.Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Find faults in a benchmark's files, translations and splits. Exits with 1 if there are errors."""
    audit = jawabu.audit(**options.for_python(locals(), "every"))
    from jawabu.reporting.terminal.audit import audit_text

    print_result(audit, as_json, chain(audit_text(audit, every), [str(out)] if out else []))
    raise typer.Exit(int(bool(audit.errors)))
