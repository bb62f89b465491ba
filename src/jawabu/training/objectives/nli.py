"""A sequence classifier of entailment, neutral and contradiction."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from jawabu.core.errors import ModelError
from jawabu.core.progress import progress
from jawabu.data.items import NLI_LABELS
from jawabu.models.local.checkpoint import Checkpoint
from jawabu.models.local.labels import classifier_labels
from jawabu.training.batches import chunks
from jawabu.training.data.examples import Examples
from jawabu.training.data.nli import Pair
from jawabu.training.objectives.base import Objective
from jawabu.training.objectives.heads import Tokens, input_length, load_with_head, outputs_of, padded, unknown_share
from jawabu.training.record import Scores
from jawabu.training.settings import Settings

_USUAL_LENGTH = 128
_AT_ONCE = 500


class Nli(Objective):
    def __init__(self, base: Checkpoint, examples: Examples[Pair], settings: Settings, device: str) -> None:
        self.device = device
        self._examples = examples
        self._chunk_size = settings.chunk_size
        self._labels = _label_order(base)
        model, self._tokenizer = load_with_head(
            AutoModelForSequenceClassification,
            base,
            settings,
            id2label=dict(enumerate(self._labels)),
            label2id={label: number for number, label in enumerate(self._labels)},
        )
        model.config.problem_type = "single_label_classification"
        self.model = model.to(device)
        self._max_length = input_length(model, settings.max_length, _USUAL_LENGTH)
        self._train, self._dev = self._tokenize(examples.train), self._tokenize(examples.dev)
        self.lengths = [len(tokens["input_ids"]) for tokens in self._train]
        self.unknown_share = unknown_share(self._tokenizer, self._train)

    def parts(self, rows: Sequence[int], devices: int) -> list[dict[str, Any]]:
        return [
            {
                "features": padded(self._tokenizer, [self._train[row] for row in chunk]),
                "labels": torch.tensor([self._labels.index(self._examples.train[row].label) for row in chunk]),
                "batch_size": len(rows),
            }
            for chunk in chunks(rows, self._chunk_size * devices)
        ]

    def loss(self, model: Any, part: dict[str, Any]) -> torch.Tensor:
        logits = model(**part["features"]).logits.float()
        return torch.nn.functional.cross_entropy(logits, part["labels"], reduction="sum").div(part["batch_size"])

    def score(self) -> Scores:
        if not self._dev:
            return {}
        chosen = []
        with progress("Dev set", len(self._dev)) as advance:
            for some in chunks(self._dev, _AT_ONCE):
                outputs = outputs_of(self.model, self._tokenizer, some, self._chunk_size, ["logits"])
                chosen += [self._labels[int(logits.argmax())] for (logits,) in outputs]
                advance(len(some))
        correct = sum(label == pair.label for label, pair in zip(chosen, self._examples.dev, strict=True))
        return {"accuracy": 100 * correct / len(self._dev)}

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _tokenize(self, pairs: Sequence[Pair]) -> list[Tokens]:
        # As in evaluation, a "</s>" in a text is no special token.
        encode = partial(self._tokenizer, verbose=False, split_special_tokens=True)
        tokens = []
        with progress("Tokenizing", len(pairs)) as advance:
            for some in chunks(pairs, _AT_ONCE):
                whole = encode([pair.premise for pair in some], [pair.hypothesis for pair in some])
                for row, pair in enumerate(some):
                    if len(whole["input_ids"][row]) <= self._max_length:
                        tokens.append(_tokens(whole, row))
                    else:
                        self._examples.counts["cut"] += 1
                        cut = encode([pair.premise], [pair.hypothesis], truncation=True, max_length=self._max_length)
                        tokens.append(_tokens(cut, 0))
                advance(len(some))
        return tokens


def _tokens(encoded: Mapping[str, Any], row: int) -> Tokens:
    return {name: np.array(encoded[name][row], np.int32) for name in ("input_ids", "token_type_ids") if name in encoded}


def _label_order(base: Checkpoint) -> Sequence[str]:
    """A model that knows the task already keeps its head, and so the order of its labels."""
    try:
        return classifier_labels(base.location, base.config("config.json"), ())
    except ModelError:
        return NLI_LABELS
