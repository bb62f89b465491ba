"""`jawabu train`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import jawabu
from jawabu.cli.options import for_python, in_panel
from jawabu.cli.output import JsonFlag, print_json, show

if TYPE_CHECKING:
    from rich.table import Table

train_commands = typer.Typer(no_args_is_help=True, help="Fine-tune a retriever, a reader or an NLI model.")

_data, _learning, _encoders, _running = map(in_panel, ("Data", "Learning", "Encoders", "Running"))

_NEXT = {
    "retriever": "jawabu index CORPUS --lang LANG --out INDEX --dense {}",
    "reader": "jawabu eval reading --data FILE --model {}",
    "nli": "jawabu eval afrixnli --model {}",
}


def _data_option(text: str) -> Any:
    return typer.Option(metavar="PATH", help=f"{text} Repeatable.", show_default=False)


Base = Annotated[str, typer.Option(metavar="SPEC", help="The model to start from: hf:NAME or hf:FOLDER.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The new model's folder.")]
Dev = Annotated[str | None, _data("Chooses the epoch; or none. Default: held out from --data.", metavar="FILE")]
Limit = Annotated[int | None, _data("The first N items only.", metavar="N")]
BatchSize = Annotated[int | None, _learning("Examples in a step, over all GPUs. Default: 32.", metavar="N")]
Dropout = Annotated[float | None, _learning("Default: the model's. 0 is faster on a CPU.", metavar="SHARE")]
Freeze = Annotated[bool, _learning("Leave the token embeddings as they are: saves memory.", "--freeze-embeddings")]
Seed = Annotated[int, _learning("Default: 0.", metavar="N")]
ChunkSize = Annotated[int | None, _running("Texts in memory at a time. Default: 16.", metavar="N")]
Precision = Annotated[
    str | None, _running("float32, bfloat16 or float16. Default: mixed on a CUDA GPU.", metavar="NAME")
]
Device = Annotated[str | None, _running("cpu, cuda (all GPUs) or mps. Default: the best.", metavar="NAME")]
SaveEvery = Annotated[float | None, _running("Between checkpoints. Default: 5.", metavar="MINUTES")]
TrustRemoteCode = Annotated[bool, _running("Run code that comes with the model.", "--trust-remote-code")]
Overwrite = Annotated[bool, _running("Replace an earlier run with other data or options.", "--overwrite")]


@train_commands.command(no_args_is_help=True)
def retriever(
    data: Annotated[list[str], _data_option("SQuAD or DPR's training JSON; or arabicaqa or open-arabicaqa.")],
    base: Base,
    out: Out,
    dev: Dev = None,
    limit: Limit = None,
    hard_negatives: Annotated[int | None, _data("For each question. Default: 1.", metavar="N")] = None,
    index: Annotated[Path | None, _data("Where to find them. Default: the data's passages.", metavar="DIR")] = None,
    language: Annotated[str | None, _data("For BM25 and for matching answers. Default: ara.", "--lang")] = None,
    shared: Annotated[bool, _encoders("One encoder for questions and passages.", "--shared")] = False,
    pooling: Annotated[str | None, _encoders("Of a plain checkpoint: cls (default) or mean.", metavar="NAME")] = None,
    lowercase: Annotated[bool | None, _encoders("As a tokenizer's do_lower_case.", "--lowercase")] = None,
    epochs: Annotated[int | None, _learning("Default: 10.", metavar="N")] = None,
    batch_size: BatchSize = None,
    learning_rate: Annotated[float | None, _learning("Default: 2e-5.", metavar="RATE")] = None,
    max_length: Annotated[int | None, _learning("Tokens in a text. Default: 256.", metavar="N")] = None,
    dropout: Dropout = None,
    freeze_embeddings: Freeze = False,
    seed: Seed = 0,
    chunk_size: ChunkSize = None,
    precision: Precision = None,
    device: Device = None,
    save_every: SaveEvery = None,
    trust_remote_code: TrustRemoteCode = False,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Train question and passage encoders, as AraDPR was. Run the same command again to resume it."""
    _train("retriever", locals())


@train_commands.command(no_args_is_help=True)
def reader(
    data: Annotated[list[str], _data_option("SQuAD 1.1 or 2.0, nested or flat; or arabicaqa.")],
    base: Base,
    out: Out,
    dev: Dev = None,
    limit: Limit = None,
    epochs: Annotated[int | None, _learning("Default: 2.", metavar="N")] = None,
    batch_size: BatchSize = None,
    learning_rate: Annotated[float | None, _learning("Default: 3e-5.", metavar="RATE")] = None,
    max_length: Annotated[int | None, _learning("Tokens in a window. Default: 384.", metavar="N")] = None,
    stride: Annotated[int | None, _learning("Tokens that windows share. Default: a third.", metavar="N")] = None,
    dropout: Dropout = None,
    freeze_embeddings: Freeze = False,
    seed: Seed = 0,
    chunk_size: ChunkSize = None,
    precision: Precision = None,
    device: Device = None,
    save_every: SaveEvery = None,
    trust_remote_code: TrustRemoteCode = False,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Train an extractive reader. Run the same command again to resume it."""
    _train("reader", locals())


@train_commands.command(no_args_is_help=True)
def nli(
    data: Annotated[list[str], _data_option("A table of premise, hypothesis and label; or xnli or mnli.")],
    base: Base,
    out: Out,
    dev: Dev = None,
    limit: Limit = None,
    epochs: Annotated[int | None, _learning("Default: 3.", metavar="N")] = None,
    batch_size: BatchSize = None,
    learning_rate: Annotated[float | None, _learning("Default: 2e-5.", metavar="RATE")] = None,
    max_length: Annotated[int | None, _learning("Tokens in a pair. Default: 128.", metavar="N")] = None,
    dropout: Dropout = None,
    freeze_embeddings: Freeze = False,
    seed: Seed = 0,
    chunk_size: ChunkSize = None,
    precision: Precision = None,
    device: Device = None,
    save_every: SaveEvery = None,
    trust_remote_code: TrustRemoteCode = False,
    overwrite: Overwrite = False,
    as_json: JsonFlag = False,
) -> None:
    """Train a classifier of entailment, for transfer to other languages. Run the same command again to resume it."""
    _train("nli", locals())


def _train(kind: str, parameters: dict[str, Any]) -> None:
    model = jawabu.train(kind, **for_python(parameters))
    if parameters["as_json"]:
        print_json(asdict(model) | {"path": str(model.path), "model": model.spec, "dev": model.dev})
        return
    sizes = f"{model.examples:,} examples, {model.dev_examples:,} more for dev."
    show([_epochs(model), f"{sizes} {model.path} holds epoch {model.kept_epoch}.", _NEXT[kind].format(model.spec)])


def _epochs(model: "jawabu.TrainedModel") -> "Table":
    from rich.table import Table

    table = Table(box=None)
    for name in ("epoch", "loss", *(f"dev {name}" for name in model.dev)):
        table.add_column(name, justify="right")
    for epoch in model.epochs:
        if epoch.number or epoch.dev:
            loss = "" if epoch.loss is None else f"{epoch.loss:.3f}"
            table.add_row(str(epoch.number), loss, *(f"{value:.1f}" for value in epoch.dev.values()))
    return table
