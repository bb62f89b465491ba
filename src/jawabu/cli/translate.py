"""`jawabu translate`."""

from pathlib import Path
from typing import Annotated

import typer

import jawabu
from jawabu.cli import options
from jawabu.cli.output import JsonFlag, print_result


def translate_command(
    path: Annotated[Path, typer.Argument(help="A file, or one task's folder of LANG/SPLIT.ext.")],
    to: Annotated[str, typer.Option(metavar="LANG", help="The language to translate into.")],
    out: Annotated[Path, typer.Option(help="A file, whose ending gives the format, or a folder.")],
    model: Annotated[
        str, typer.Option(metavar="SPEC", help="A translation or chat model.")
    ] = "hf:facebook/nllb-200-3.3B",
    languages: options.Languages = None,
    column: options.Column = None,
    encoding: options.Encoding = None,
    limit: options.Limit = None,
    dtype: options.Dtype = None,
    device: options.Device = None,
    trust_remote_code: options.TrustRemoteCode = False,
    base_url: options.BaseUrl = None,
    api_key_env: options.ApiKeyEnv = None,
    concurrency: options.Concurrency = None,
    requests_per_minute: options.RequestsPerMinute = None,
    cluster: options.Cluster = None,
    cache: options.UseCache = True,
    refresh_cache: options.RefreshCache = False,
    overwrite: options.Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Write a translated copy of a data set. Run the same command again to resume it."""
    copy = jawabu.translate(**options.for_python(locals()))
    print_result(copy, as_json, [f"Translated {copy.items - copy.failed:,} items.", *map(str, copy.files)])
    raise typer.Exit(1 if copy.failed else 0)
