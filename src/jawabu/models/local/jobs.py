"""The work that an engine does: answers to score, and replies to write."""

import math
import time
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from jawabu.models.base import Deliver
from jawabu.models.local.encoding import Encoded, Tokens
from jawabu.models.local.guesses import as_text, guess
from jawabu.models.local.network import Network
from jawabu.models.requests import Draft, GenerateRequest, Output, cut_at_stop

_SECONDS_BETWEEN_DRAFTS = 10
_IMPOSSIBLE = -9999.0  # JSON has no minus infinity
_NOT_A_NUMBER = "the model's arithmetic gave no number; try --dtype float32 or bfloat16"


class Scoring:
    def __init__(self, position: int, encoded: Encoded) -> None:
        self.position = position
        self.prompt = encoded.prompt
        self.answers = encoded.answers
        self._blank = encoded.blank
        self._sums = [0.0] * len(self.answers)
        self._unscored = sum(map(len, self.answers))

    @property
    def finished(self) -> bool:
        return not self._unscored

    def add(self, answer: int, log_probability: float) -> None:
        """Count one token of one answer."""
        self._sums[answer] += log_probability
        self._unscored -= 1

    def branches(self) -> dict[tuple[int, ...], list[int]]:
        """The fewest inputs after the prompt that score every answer, each with the answers that it scores."""
        branches: dict[tuple[int, ...], list[int]] = {}
        for answer in sorted(range(len(self.answers)), key=lambda answer: -len(self.answers[answer])):
            read = tuple(self.answers[answer][:-1])
            host = next((branch for branch in branches if branch[: len(read)] == read), read)
            branches.setdefault(host, []).append(answer)
        return branches

    def output(self) -> Output:
        if any(map(math.isnan, self._sums)):
            return replace(self._blank, status="failed", error=_NOT_A_NUMBER)
        return replace(self._blank, loglikelihoods=tuple(max(value, _IMPOSSIBLE) for value in self._sums))


class Reply:
    def __init__(self, position: int, encoded: Encoded, request: GenerateRequest, network: Network) -> None:
        self.position = position
        self.prompt = encoded.prompt
        self.tokens: Tokens = list(request.draft.tokens or encoded.opening)
        self._opening = len(encoded.opening)
        self.finished = False
        room = network.context_length - (1 if network.is_seq2seq else len(self.prompt))
        self.limit = min(request.max_tokens, room)
        self._blank = encoded.blank
        self._stop = request.stop
        self._network = network
        self._ended = False

    def add(self, token: int) -> None:
        self.tokens.append(token)
        self._ended = token in self._network.end_tokens or self._reached_stop()
        self.finished = self._ended or len(self.tokens) >= self.limit

    def guess(self, most: int) -> Tokens:
        return guess(self._prompt_text + as_text(self.tokens), min(most, self.limit - len(self.tokens) - 1))

    @cached_property
    def _prompt_text(self) -> str:
        return as_text(self.prompt)

    def fail(self) -> None:
        self._blank = replace(self._blank, status="failed", error=_NOT_A_NUMBER)
        self.finished = True

    def output(self) -> Output:
        if self._blank.status == "failed":
            return self._blank
        return replace(
            self._blank,
            status="complete" if self._ended else "cut-off",
            text=cut_at_stop(self._decode(self.tokens[self._opening :]), self._stop),
            output_tokens=len(self.tokens),
        )

    def _reached_stop(self) -> bool:
        if not self._stop:
            return False
        # A token holds at least one byte, so a new stop string lies in this many of the last tokens.
        tail = self._decode(self.tokens[-max(len(string.encode()) for string in self._stop) - 1 :])
        return any(string in tail and string in self._decode(self.tokens) for string in self._stop)

    def _decode(self, tokens: Tokens) -> str:
        return str(self._network.tokenizer.decode(tokens, skip_special_tokens=True))


class Outbox:
    """Delivers each job once, when it is finished, and now and then the replies that are not."""

    def __init__(self, deliver: Deliver) -> None:
        self._deliver = deliver
        self._sent: set[int] = set()
        self._last_drafts = time.monotonic()

    def send(self, jobs: Iterable[Scoring | Reply]) -> None:
        drafts_due = time.monotonic() - self._last_drafts > _SECONDS_BETWEEN_DRAFTS
        ready: dict[int, Output | Draft] = {}
        for job in jobs:
            if job.finished and job.position not in self._sent:
                self._sent.add(job.position)
                ready[job.position] = job.output()
            elif drafts_due and not job.finished and isinstance(job, Reply):
                ready[job.position] = Draft(tuple(job.tokens))
        if drafts_due:
            self._last_drafts = time.monotonic()
        if ready:
            self._deliver(ready)
