"""`jawabu data`."""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

import jawabu
from jawabu.cli import options
from jawabu.cli.output import JsonFlag, print_result

data_commands = typer.Typer(no_args_is_help=True, help="Describe, label, split, convert and repair a data set.")

DataFile = Annotated[Path, typer.Argument(help="A SQuAD file, or a table of any task kind.")]


@data_commands.command("stats", no_args_is_help=True)
def stats_command(
    paths: Annotated[
        list[Path], typer.Argument(help="Files, a folder of SPLIT.ext or LANG/SPLIT.ext, or a benchmark.")
    ],
    languages: Annotated[
        list[str] | None,
        typer.Option("--lang", help="The files' language, or which of the folder's.", show_default=False),
    ] = None,
    ner: Annotated[
        str | None, typer.Option(metavar="SPEC", help="A token-classification model, hf:NAME, for entity types.")
    ] = None,
    device: options.Device = None,
    out: Annotated[Path | None, typer.Option(help="Also write a page with charts (.html), or .md or .tex.")] = None,
    column: options.Column = None,
    labels: options.Labels = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Show counts, labels, lengths, question prefixes, overlap and entity types."""
    stats = jawabu.data_stats(**options.for_python(locals()))
    from jawabu.reporting.terminal.data_stats import stats_tables

    last_line = f"\n{out}" if out else "\nFor charts, add: --out stats.html"
    print_result(stats, as_json, chain(stats_tables(stats), [last_line]))


@data_commands.command("difficulty", no_args_is_help=True)
def difficulty_command(
    path: Annotated[Path, typer.Argument(help="Questions with their paragraphs, or with passage_ids.")],
    index: Annotated[Path, typer.Option(metavar="DIR", help="An index that has the paragraphs among others.")],
    out: Annotated[Path | None, typer.Option(help="Write a labelled copy. Default: label the file itself.")] = None,
    top_k: Annotated[int, typer.Option(metavar="N", help="How far down the paragraph may be.")] = 10,
    column: options.Column = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Label each question easy if BM25 finds its own paragraph in the top 10, or else difficult."""
    done = jawabu.data_difficulty(**options.for_python(locals()))
    share = 100 * done.easy / (done.easy + done.difficult)
    lines = [f"{done.easy:,} easy ({share:.1f}%) and {done.difficult:,} difficult, by {done.index}.", str(done.file)]
    if done.original:
        lines.append(f"The original is kept as {done.original}.")
    print_result(done, as_json, lines)


@data_commands.command("split", no_args_is_help=True)
def split_command(
    path: DataFile,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for train, dev and test.")],
    shares: Annotated[
        str, typer.Option(metavar="N/N/N", help="Of train, dev and test, or of train and test.")
    ] = "70/15/15",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same splits.")] = 0,
    column: options.Column = None,
    labels: options.Labels = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Split a file into train, dev and test, with no article in two of them."""
    done = jawabu.data_split(**options.for_python(locals()))
    total = sum(split.items for split in done.splits)
    print_result(
        done, as_json, [f"{one.file}: {one.items:,} items ({100 * one.items / total:.1f}%)" for one in done.splits]
    )


@data_commands.command("convert", no_args_is_help=True)
def convert_command(
    path: DataFile,
    out: Annotated[Path, typer.Option(help="Its ending gives the format: .json, .jsonl, .csv, .tsv, .parquet, .xlsx.")],
    layout: Annotated[
        str | None, typer.Option(metavar="NAME", help="squad (default for .json), rows or open-domain.")
    ] = None,
    column: options.Column = None,
    labels: options.Labels = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Convert between nested SQuAD and the table formats. Warns of what the new format cannot hold."""
    done = jawabu.data_convert(**options.for_python(locals()))
    print_result(done, as_json, [f"{done.file}: {done.items:,} {done.kind} items, as {done.layout}"])


@data_commands.command("repair", no_args_is_help=True)
def repair_command(
    path: Annotated[Path, typer.Argument(help="A file, a folder of LANG/SPLIT.ext, or a folder of such folders.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the next version.")],
    source: options.Source = None,
    corrections: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE|DIR", help="Filled workbooks, beside those in PATH. Repeatable.", show_default=False
        ),
    ] = None,
    column: options.Column = None,
    labels: options.Labels = None,
    encoding: options.Encoding = None,
    overwrite: options.Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a copy with the mends that are certain, and list the errors that need a person."""
    repair = jawabu.data_repair(**options.for_python(locals()))
    from jawabu.reporting.terminal.repair import repair_text

    print_result(repair, as_json, repair_text(repair))
