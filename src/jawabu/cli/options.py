"""Options that several commands have."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from jawabu.tasks.options import ANSWERS, HOSTED, ITEMS, LOCAL, OPTIONS, OUTPUT, PROMPTS, SEARCHING


def in_panel(panel: str) -> Callable[..., Any]:
    return lambda text, *names, **more: typer.Option(
        *names, help=text, rich_help_panel=panel, show_default=False, **more
    )


items, prompts, searching, answers = map(in_panel, (ITEMS, PROMPTS, SEARCHING, ANSWERS))
local, hosted, output = map(in_panel, (LOCAL, HOSTED, OUTPUT))


def declared(name: str) -> Any:
    """The flag of one of the options of `eval`, for every command that has it."""
    option = OPTIONS[name]
    return in_panel(option.group)(option.help, option.flag, metavar=option.metavar)


Column = Annotated[list[str] | None, declared("column")]
Labels = Annotated[str | None, declared("labels")]
Encoding = Annotated[str | None, declared("encoding")]
Limit = Annotated[int | None, declared("limit")]
Dtype = Annotated[str | None, declared("dtype")]
Device = Annotated[str | None, declared("device")]
TrustRemoteCode = Annotated[bool, declared("trust_remote_code")]
BaseUrl = Annotated[str | None, declared("base_url")]
ApiKeyEnv = Annotated[str | None, declared("api_key_env")]
Concurrency = Annotated[int | None, declared("concurrency")]
RequestsPerMinute = Annotated[float | None, declared("requests_per_minute")]
Retriever = Annotated[
    str | None,
    searching(
        "auto (default), lexical, bm25, tfidf, tfidf-bigram, tfidf-hierarchical, dense or hybrid.", metavar="NAME"
    ),
]
Rerank = Annotated[str | None, declared("rerank")]
RerankDepth = Annotated[int | None, declared("rerank_depth")]
Where = Annotated[list[str] | None, declared("where")]
Cluster = Annotated[str | None, declared("cluster")]
Overwrite = Annotated[bool, declared("overwrite")]
UseCache = Annotated[bool, declared("cache")]
RefreshCache = Annotated[bool, declared("refresh_cache")]
MinConfidence = Annotated[float | None, declared("min_confidence")]
Source = Annotated[
    str | None,
    typer.Option(metavar="LANG|FILE", help="What the others translate. Default: eng, if the folder has it."),
]
Languages = Annotated[
    list[str] | None,
    typer.Option("--lang", help="The file's language, or which of the folder's.", show_default=False),
]


def given(**flags: Any) -> dict[str, Any]:
    """The flags that were given. One that was not is None."""
    return {name: value for name, value in flags.items() if value is not None}


def for_python(parameters: dict[str, Any], *own: str) -> dict[str, Any]:
    """A command's parameters are those of its Python call, but for --json and any others that it uses itself."""
    return {name: value for name, value in parameters.items() if name not in ("as_json", *own)}
