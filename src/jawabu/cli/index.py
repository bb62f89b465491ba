"""`jawabu index`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

import jawabu
from jawabu.cli.options import in_panel
from jawabu.cli.output import JsonFlag, print_json

_text, _updating = map(in_panel, ("Text", "Updating"))


def index_command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The index's folder.")],
    corpus: Annotated[list[Path] | None, typer.Argument(help="Files or folders.", show_default=False)] = None,
    language: Annotated[str | None, _text("The corpus's language, such as ara.", "--lang")] = None,
    words: Annotated[int | None, _text("Words in a passage. Default: 100.", metavar="N")] = None,
    split: Annotated[bool | None, _text("Cut long documents. Default: yes.", "--split/--no-split")] = None,
    keep_marks: Annotated[bool | None, _text("Tone marks and accents must match.", "--keep-marks")] = None,
    encoding: Annotated[str | None, _text("Of text files, if not UTF-8.", metavar="NAME")] = None,
    segment_size: Annotated[int | None, _text("Passages in a segment. Fewer need less memory.", metavar="N")] = None,
    update: Annotated[bool, _updating("Add these documents, each in place of any with its id.", "--update")] = False,
    remove: Annotated[list[str] | None, _updating("Remove this document. Repeatable.", metavar="ID")] = None,
    prune: Annotated[bool, _updating("Remove the documents that are not in the corpus.", "--prune")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Index documents for search. Run the same command again to resume it."""
    reading = _given(encoding=encoding, segment_size=segment_size)
    fixed = _given(language=language, words=words, split=split, keep_marks=keep_marks)
    changes = {}
    if update:
        index = jawabu.Index.open(out)
        index.check_settings(**fixed)
        changes = asdict(index.update(corpus or (), remove=remove or (), prune=prune, **reading))
    elif remove or prune:
        raise jawabu.UsageError("--remove and --prune change an index that is there", "Add --update.")
    elif not corpus or not language:
        raise jawabu.UsageError(
            "a new index needs a corpus and its language", "Try: jawabu index CORPUS --lang ara --out DIR"
        )
    else:
        index = jawabu.Index.build(corpus, out, **fixed, **reading)
    if as_json:
        print_json({"index": str(index.path), "language": index.language, "passages": len(index)} | changes)
        return
    if changes:
        typer.echo(f"Documents: {', '.join(f'{count:,} {name}' for name, count in changes.items())}.")
    typer.echo(f"{index.path} has {len(index):,} passages.")


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
