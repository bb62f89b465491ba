"""An extractive reader. It points at the answer's first and last token, or at [CLS] in a window without the answer."""

from collections.abc import Mapping
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForQuestionAnswering

from jawabu.core.errors import DataError, UsageError
from jawabu.core.progress import progress
from jawabu.metrics.reading import choose_rule, fit_threshold
from jawabu.models.local import spans
from jawabu.models.local.checkpoint import Checkpoint
from jawabu.models.local.heads import Extractor
from jawabu.models.local.network import Network
from jawabu.models.requests import Output, ReadRequest
from jawabu.training.data.examples import Examples
from jawabu.training.data.reading import Question
from jawabu.training.objectives.heads import EncoderWithHead, Tokens
from jawabu.training.record import Scores
from jawabu.training.settings import Settings

_DEV_METRICS = ("f1", "exact_match")


class Reader(EncoderWithHead):
    def __init__(self, base: Checkpoint, examples: Examples[Question], settings: Settings, device: str) -> None:
        super().__init__(AutoModelForQuestionAnswering, base, settings, device)
        self._examples = examples
        length = self._input_length(settings.max_length, spans.WINDOW_TOKENS)
        overlap = settings.stride or length // 3
        if overlap > length // 2:
            raise UsageError(f"--stride is {overlap}", f"Windows of {length} tokens can share {length // 2} at most.")
        rows = []
        with progress("Tokenizing", len(examples.train)) as advance:
            for question in examples.train:
                rows += self._rows_of(question, length, overlap)
                advance(1)
        if not rows:
            raise DataError(f"no answer fits in a window of {length} tokens", "Raise --max-length.")
        self._learn_from([tokens for tokens, _ in rows], [target for _, target in rows])
        self.threshold = None if all(question.answers for question in examples.train) else 0.0

    def loss(self, model: Any, part: dict[str, Any]) -> torch.Tensor:
        outputs = model(**part["features"])
        logits = torch.stack([outputs.start_logits, outputs.end_logits], -1).float()
        # With padding in the softmax, a window's loss would depend on the others in its part.
        logits = logits.masked_fill(part["features"]["attention_mask"][..., None] == 0, -torch.inf)
        return torch.nn.functional.cross_entropy(logits, part["targets"], reduction="sum").div(2 * part["batch_size"])

    def score(self) -> Scores:
        """Score the dev set as `jawabu eval reading` would, whatever the windows of training."""
        dev = self._examples.dev
        if not dev:
            return {}
        outputs = self._read_dev()
        answers, margins = [output.text or "" for output in outputs], [output.margin or 0.0 for output in outputs]
        rule = choose_rule(None, "und")
        answering = [rule.score(answer, question.answers) for answer, question in zip(answers, dev, strict=True)]
        abstaining = [rule.score("", question.answers) for question in dev]
        if not all(question.answers for question in dev):
            self.threshold = fit_threshold(margins, [one["f1"] for one in answering], [one["f1"] for one in abstaining])
        scores = [
            yes if self.threshold is None or margin > self.threshold else no
            for margin, yes, no in zip(margins, answering, abstaining, strict=True)
        ]
        return {name: 100 * fmean(one[name] for one in scores) for name in _DEV_METRICS}

    def save(self, folder: Path) -> None:
        self.model.config.no_answer_threshold = self.threshold
        if self.threshold is None:
            del self.model.config.no_answer_threshold  # the base's own no longer holds
        super().save(folder)

    def _rows_of(self, question: Question, length: int, overlap: int) -> list[tuple[Tokens, tuple[int, int]]]:
        windows = spans.cut_windows(self._tokenizer, question.text, question.context, length, overlap)
        if not windows:
            self._examples.counts["empty"] += 1
            return []
        targets: list[tuple[int, int] | None] = [None] * len(windows)
        if question.span:
            # A passage may open or end with characters that are in no token.
            start, end = (
                max(question.span[0], windows[0].offsets[0][0]),
                min(question.span[1], windows[-1].offsets[-1][1]),
            )
            targets = [window.tokens_of(start, end) for window in windows]
            if not any(targets):
                self._examples.counts["answers_too_long"] += 1
                return []
        return [
            (_tokens(window), target or (window.null, window.null))
            for window, target in zip(windows, targets, strict=True)
        ]

    def _read_dev(self) -> list[Output]:
        """Read the dev questions with the engine that `jawabu eval` uses."""
        requests = [ReadRequest(one.text, (one.context,), ("",), "und") for one in self._examples.dev]
        outputs: dict[int, Output] = {}
        with progress("Dev set", len(requests)) as advance:

            def deliver(ready: Mapping[int, Any]) -> None:
                outputs.update(ready)
                advance(len(ready))

            Extractor(Network(self.model, self._tokenizer), spans.WINDOW_TOKENS).answer(requests, deliver)
        return [outputs[row] for row in range(len(requests))]


def _tokens(window: spans.Window) -> Tokens:
    named = {"input_ids": window.ids, "token_type_ids": window.types}
    return {name: np.array(values, np.int32) for name, values in named.items() if values}
