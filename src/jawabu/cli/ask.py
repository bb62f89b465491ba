"""`jawabu ask`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import jawabu
from jawabu.cli import options
from jawabu.cli.options import answers, local, prompts, searching
from jawabu.cli.output import JsonFlag, print_json, print_result, show
from jawabu.cli.search import search_options

_MODELS = "A reader or a language model, as for eval. Default: the best sentence, with no download."


def ask_command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="An index.")],
    question: Annotated[str | None, typer.Argument(help="Without one, it prompts for questions.")] = None,
    model: Annotated[str | None, typer.Option(metavar="SPEC", help=_MODELS, show_default=False)] = None,
    top_k: Annotated[int | None, searching("Passages to read. Default: 5.", metavar="N")] = None,
    retriever: options.Retriever = None,
    where: options.Where = None,
    rerank: options.Rerank = None,
    rerank_depth: options.RerankDepth = None,
    prompt: Annotated[str | None, prompts("arabic, english or a Jinja file. Default: by the question.")] = None,
    max_tokens: Annotated[int | None, prompts("The longest answer.", metavar="N")] = None,
    no_answer_threshold: Annotated[float | None, answers("For an extractive model.", metavar="N")] = None,
    min_confidence: options.MinConfidence = None,
    timeout: Annotated[float | None, answers("Seconds to wait for the model.", metavar="N")] = None,
    chat: Annotated[bool | None, local("Use the chat template. Default: if there is one.", "--chat/--no-chat")] = None,
    dtype: options.Dtype = None,
    device: options.Device = None,
    trust_remote_code: options.TrustRemoteCode = False,
    base_url: options.BaseUrl = None,
    api_key_env: options.ApiKeyEnv = None,
    cache: options.UseCache = True,
    as_json: JsonFlag = False,
) -> None:
    """Answer a question from an index, and show the sources."""
    reader = options.for_python(locals(), "folder", "question", "top_k", "retriever", "where", "rerank", "rerank_depth")
    from jawabu.reporting.terminal.passages import answer_blocks

    how = search_options(retriever, where, rerank, rerank_depth)
    index = jawabu.Index.open(folder, device=device, trust_remote_code=trust_remote_code)
    with jawabu.Answerer(**reader) as answerer:
        if question is not None:
            answer = answerer.ask(index, question, top_k, **how)
            print_result(answer, as_json, answer_blocks(answer))
            return
        index.search("?", 1 if top_k is None else top_k, **how)  # a bad option shows before the first question
        answerer.load()
        replies = []
        for text in _typed_questions():
            try:
                answer = answerer.ask(index, text, top_k, **how)
            except jawabu.JawabuError as error:
                if not sys.stdin.isatty():
                    raise
                typer.echo(f"Error: {error}", err=True)  # one bad question should not cost the loaded model
                continue
            if as_json:
                replies.append(answer.to_json())
            else:
                show(answer_blocks(answer))
        if as_json:
            print_json({"answers": replies})


def _typed_questions() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from filter(None, (line.strip().lstrip("\ufeff") for line in sys.stdin))
        return
    with suppress(ImportError):
        import readline  # noqa: F401 (importing it gives input() its line editing and history)
    typer.echo("Type a question. An empty line ends.", err=True)
    with suppress(EOFError):
        while text := input("? " if sys.stdout.isatty() else "").strip():
            yield text
