"""A cross-encoder reads a question with each of the best passages, and puts those in a new order."""

import logging
import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from jawabu.core.errors import ModelError
from jawabu.core.extras import require_extra
from jawabu.core.progress import announce
from jawabu.models.local.checkpoint import find_checkpoint
from jawabu.models.options import ModelOptions
from jawabu.retrieval.compiled import Array
from jawabu.retrieval.dense.options import model_name
from jawabu.retrieval.dense.settings import USUAL_LENGTH, most_tokens
from jawabu.retrieval.store.collection import Collection, Ranking

_log = logging.getLogger("jawabu")


class Reranker:
    """A cross-encoder, whose weights are loaded when it first ranks."""

    def __init__(self, spec: str, options: ModelOptions) -> None:
        name = model_name(spec, "--rerank")
        require_extra("local", "--rerank")
        self._checkpoint = find_checkpoint(name)
        self._options = options
        config = self._checkpoint.config("config.json")
        is_classifier = any("ForSequenceClassification" in kind for kind in config.get("architectures") or ())
        if not is_classifier or len(config.get("id2label", "01")) > 2:
            raise ModelError(
                f"{name} is not a cross-encoder that scores relevance",
                "Use a sequence classifier with one output or two, such as hf:cross-encoder/ms-marco-MiniLM-L6-v2.",
            )
        self.identity = f"{Path(self._checkpoint.location).name}@{self._checkpoint.version()[:16]}"
        self._max_length = min(USUAL_LENGTH, most_tokens(config) or USUAL_LENGTH)
        self._lock = threading.Lock()
        self._warned = False

    def rerank(self, collection: Collection, question: str, ranking: Ranking, depth: int) -> Ranking:
        """Passages below `depth` keep their order, and get scores that say so."""
        head = ranking.head(depth)
        if not len(head.places):
            return ranking
        texts = [f"{passage.title} {passage.text}".strip() for passage in collection.passages(head.places)]
        with self._lock:
            scores = self._scores(question, texts)
        best = collection.best(head.places, scores, depth)
        rest = ranking.places[depth:]
        below = best.scores[-1] - np.arange(1, len(rest) + 1, dtype=np.float32)
        return Ranking(np.concatenate([best.places, rest]), np.concatenate([best.scores, below]))

    def _scores(self, question: str, texts: Sequence[str]) -> Array:
        from jawabu.retrieval.dense.encoders import batch_size, running, whole_characters

        tokenizer, model = self._network
        question = whole_characters(question)
        distinct = sorted(set(texts), key=lambda text: (-len(text), text))  # so that equal texts tie exactly
        size, scores = batch_size(model.device.type), []
        with running(self._checkpoint.location):
            for start in range(0, len(distinct), size):
                chunk = distinct[start : start + size]
                pairs = tokenizer(
                    [question] * len(chunk),
                    chunk,
                    truncation=True,
                    max_length=self._max_length,
                    padding=True,
                    return_tensors="pt",
                )
                self._warn_if_cut(pairs["input_ids"].shape[1])
                logits = model(**pairs.to(model.device)).logits
                scores += (logits[:, 0] if logits.shape[1] == 1 else logits[:, 1] - logits[:, 0]).tolist()
        by_text = dict(zip(distinct, scores, strict=True))
        return np.array([by_text[text] for text in texts], np.float32)

    def _warn_if_cut(self, longest: int) -> None:
        if longest == self._max_length and not self._warned:
            self._warned = True
            _log.warning(f"The reranker reads {self._max_length} tokens, so it does not see the ends of some passages.")

    @cached_property
    def _network(self) -> tuple[Any, Any]:
        from transformers import AutoModelForSequenceClassification

        from jawabu.models.local.loading import choose_device, load_tokenizer
        from jawabu.retrieval.dense.networks import load_whole, loading

        checkpoint, options = self._checkpoint, self._options
        announce(f"Loading hf:{checkpoint.location}")
        device = choose_device(options.device)
        with loading(checkpoint):
            tokenizer = load_tokenizer(checkpoint, trust_remote_code=options.trust_remote_code)
            return tokenizer, load_whole(AutoModelForSequenceClassification, checkpoint, options, "float32").to(device)
