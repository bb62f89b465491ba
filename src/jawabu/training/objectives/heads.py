"""What readers and classifiers share: an encoder with a head, and its inputs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from jawabu.core.errors import ModelError, UsageError
from jawabu.core.progress import announce
from jawabu.models.local.checkpoint import Checkpoint
from jawabu.models.local.loading import load_tokenizer, load_weights
from jawabu.retrieval.compiled import Array
from jawabu.retrieval.dense.networks import loading
from jawabu.retrieval.dense.settings import most_tokens
from jawabu.training.batches import chunks
from jawabu.training.objectives.base import Objective
from jawabu.training.settings import Settings

Tokens = dict[str, Array]
"""One input, without padding or a mask. Python's lists would take ten times the memory."""

_SHORTEST_LENGTH = 16


class EncoderWithHead(Objective):
    """A pretrained encoder under a head, which may be new. Each row to learn from is an input with its target."""

    def __init__(self, auto_class: Any, base: Checkpoint, settings: Settings, device: str, **config: Any) -> None:
        announce(f"Loading hf:{base.location}")
        config |= {"trust_remote_code": settings.trust_remote_code, "dtype": "float32", "ignore_mismatched_sizes": True}
        with loading(base):
            self._tokenizer = load_tokenizer(base, trust_remote_code=settings.trust_remote_code)
            model = load_weights(auto_class, base, new_head=True, **config)
        if self._tokenizer.pad_token_id is None:
            raise ModelError(f"{base.location} has no padding token", "Start from an encoder, such as BERT or XLM-R.")
        self.model, self.device, self._chunk_size = model.to(device), device, settings.chunk_size

    def micro_batches(self, rows: Sequence[int], devices: int) -> list[dict[str, Any]]:
        return [
            {
                "features": self._padded([self._inputs[row] for row in chunk]),
                "targets": torch.tensor([self._targets[row] for row in chunk]),
                "batch_size": len(rows),
            }
            for chunk in chunks(rows, self._chunk_size * devices)
        ]

    def save(self, folder: Path) -> None:
        self.model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def _learn_from(self, inputs: Sequence[Tokens], targets: Sequence[Any]) -> None:
        self._inputs, self._targets = inputs, targets
        self.lengths = [len(tokens["input_ids"]) for tokens in inputs]
        unknown = sum(int(np.count_nonzero(tokens["input_ids"] == self._tokenizer.unk_token_id)) for tokens in inputs)
        self.unknown_share = unknown / sum(self.lengths)

    def _input_length(self, requested: int | None, usual: int) -> int:
        limit = most_tokens(self.model.config.to_dict())
        if requested is None:
            return min(usual, limit or usual)
        if not _SHORTEST_LENGTH <= requested <= (limit or requested):
            span = f"from {_SHORTEST_LENGTH} to {limit}" if limit else f"of at least {_SHORTEST_LENGTH}"
            raise UsageError(f"this model cannot read {requested} tokens", f"Give a --max-length {span}.")
        return requested

    def _padded(self, inputs: Sequence[Tokens]) -> dict[str, torch.Tensor]:
        lists = [{name: values.tolist() for name, values in tokens.items()} for tokens in inputs]
        return dict(self._tokenizer.pad(lists, padding_side="right", return_attention_mask=True, return_tensors="pt"))
