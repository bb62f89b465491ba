"""A sequence classifier of one text, or of a pair as in NLI."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from jawabu.core.errors import ModelError
from jawabu.core.progress import progress
from jawabu.models.local.checkpoint import Checkpoint
from jawabu.models.local.labels import classifier_labels
from jawabu.retrieval.dense.networks import moved
from jawabu.tasks.kinds import find_kind
from jawabu.text.folding import label_key
from jawabu.training.batches import chunks
from jawabu.training.data.classification import LabelledText
from jawabu.training.data.examples import Examples
from jawabu.training.data.nli import Pair
from jawabu.training.objectives.heads import EncoderWithHead, Tokens
from jawabu.training.record import Scores
from jawabu.training.settings import Settings

_USUAL_LENGTH = 128
_AT_ONCE = 500


Labelled = Pair | LabelledText


class Classifier(EncoderWithHead):
    def __init__(self, base: Checkpoint, examples: Examples[Labelled], settings: Settings, device: str) -> None:
        self._examples = examples
        self._labels = _label_order(base, examples.labels)
        self._metrics = find_kind(settings.kind).metrics
        ids = {label: number for number, label in enumerate(self._labels)}
        config: dict[str, Any] = {"id2label": dict(enumerate(self._labels)), "label2id": ids}
        super().__init__(AutoModelForSequenceClassification, base, settings, device, **config)
        self.model.config.problem_type = "single_label_classification"
        self._max_length = self._input_length(settings.max_length, _USUAL_LENGTH)
        self._learn_from(self._tokenize(examples.train), [ids[example.label] for example in examples.train])
        self._dev = self._tokenize(examples.dev)

    def loss(self, model: Any, part: dict[str, Any]) -> torch.Tensor:
        logits = model(**part["features"]).logits.float()
        return torch.nn.functional.cross_entropy(logits, part["targets"], reduction="sum").div(part["batch_size"])

    def score(self) -> Scores:
        if not self._dev:
            return {}
        dev = self._examples.dev
        answers: list[tuple[int, int]] = []
        longest_first = sorted(range(len(self._dev)), key=lambda row: -len(self._dev[row]["input_ids"]))
        with progress("Dev set", len(self._dev)) as advance:
            for rows in chunks(longest_first, self._chunk_size):
                logits = self.model(**moved(self._padded([self._dev[row] for row in rows]), self.model.device)).logits
                answers += zip(rows, logits.argmax(1).tolist(), strict=True)
                advance(len(rows))
        return {
            metric.name: metric.value(
                [{str(row): metric.statistics(self._labels[at], [dev[row].label], self._labels) for row, at in answers}]
            )
            for metric in self._metrics
        }

    def _tokenize(self, examples: Sequence[Labelled]) -> list[Tokens]:
        # As in evaluation, a "</s>" in a text is no special token.
        encode = partial(self._tokenizer, verbose=False, split_special_tokens=True)
        tokens = []
        with progress("Tokenizing", len(examples)) as advance:
            for some in chunks(examples, _AT_ONCE):
                whole = encode(*map(list, zip(*(example.texts for example in some), strict=True)))
                for row, example in enumerate(some):
                    if len(whole["input_ids"][row]) <= self._max_length:
                        tokens.append(_tokens(whole, row))
                    else:
                        self._examples.counts["cut"] += 1
                        cut = encode(*([text] for text in example.texts), truncation=True, max_length=self._max_length)
                        tokens.append(_tokens(cut, 0))
                advance(len(some))
        return tokens


def _tokens(encoded: Mapping[str, Any], row: int) -> Tokens:
    return {name: np.array(encoded[name][row], np.int32) for name in ("input_ids", "token_type_ids") if name in encoded}


def _label_order(base: Checkpoint, labels: Sequence[str]) -> Sequence[str]:
    """Return the labels in the base's order if it knows the same ones, so that it keeps its head."""
    try:
        known = list(map(label_key, classifier_labels(base.location, base.config("config.json"), ())))
    except ModelError:
        return labels
    spellings = {label_key(label): label for label in labels}
    return [spellings[key] for key in known] if sorted(known) == sorted(spellings) else labels
