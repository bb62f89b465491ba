"""The sequences that an engine works on: answers that it scores, and replies that it generates."""

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from jawabu.models.base import Deliver
from jawabu.models.local.prompt_lookup_decoding import as_text, lookup_draft
from jawabu.models.local.reasoning import cut_after_thought, has_thought
from jawabu.models.local.tokenization import TextModel, TokenizedRequest, Tokens
from jawabu.models.requests import GenerateRequest, Output, PartialReply, cut_at_each_stop
from jawabu.text.thinking import final_answer

_SECONDS_BETWEEN_SAVES = 10
_LIMIT_GROWTH = 4
_IMPOSSIBLE = -9999.0  # JSON has no minus infinity
_NOT_A_NUMBER = "the model's arithmetic gave no number; try --dtype float32 or bfloat16"


class AnswerTotals:
    """The log-likelihoods of one request's answers, to which each of its windows adds."""

    def __init__(self, position: int, tokenized: TokenizedRequest, answers: int) -> None:
        self.position = position
        self._output = tokenized.output
        self._sums = [0.0] * answers
        self._greedy = [True] * answers
        self.unscored = sum(len(tokens) for window in tokenized.windows for tokens in window.answers.values())

    def add(self, answer: int, log_probability: float, is_greedy: bool) -> None:
        self._sums[answer] += log_probability if log_probability != -math.inf else _IMPOSSIBLE
        self._greedy[answer] &= is_greedy
        self.unscored -= 1

    def output(self) -> Output:
        if any(map(math.isnan, self._sums)):
            return replace(self._output, status="failed", error=_NOT_A_NUMBER)
        greedy = None if self._output.greedy is None else tuple(self._greedy)
        return replace(self._output, loglikelihoods=tuple(self._sums), greedy=greedy)


class Target(NamedTuple):
    """A token to score, which stands at `offset` in one of a request's answers."""

    totals: AnswerTotals
    answer: int
    offset: int
    token: int


TokenScore = tuple[Target, float, bool]
"""A token with its log-probability, and whether greedy decoding would choose it."""


class ScoredSequence(NamedTuple):
    """One window of a request: a context, and the answers that are scored after it."""

    totals: AnswerTotals
    prompt: Tokens
    answers: dict[int, Tokens]

    @property
    def length(self) -> int:
        return len(self.prompt) + max(map(len, self.answers.values()))

    def branches(self) -> list["Branch"]:
        """Give the fewest continuations of the prompt whose logits score every answer."""
        branches: dict[tuple[int, ...], list[int]] = {}
        for answer in sorted(self.answers, key=lambda answer: -len(self.answers[answer])):
            read = tuple(self.answers[answer][:-1])
            host = next((branch for branch in branches if branch[: len(read)] == read), read)
            branches.setdefault(host, []).append(answer)
        return [Branch(self, *branch) for branch in branches.items()]


class Branch(NamedTuple):
    """The tokens that the model reads after a prompt, and the answers that their logits score."""

    sequence: ScoredSequence
    tokens: tuple[int, ...]
    answers: list[int]

    def targets(self) -> Iterator[Target]:
        for answer in self.answers:
            for offset, token in enumerate(self.sequence.answers[answer]):
                yield Target(self.sequence.totals, answer, offset, token)


class GeneratedSequence:
    def __init__(
        self,
        position: int,
        tokenized: TokenizedRequest,
        request: GenerateRequest,
        network: TextModel,
        thinking_room: int = 0,
    ) -> None:
        self.position = position
        self.prompt = tokenized.prompt
        self.tokens: Tokens = list(request.resume_from.tokens or tokenized.forced)
        self._forced = len(tokenized.forced)
        self.finished = False
        self.needs_room = False
        """Whether it has reached `limit` but has a thought, and so goes on after `extend`."""
        room = network.context_length - (1 if network.is_seq2seq else len(self.prompt))
        self.limit = min(request.max_tokens, room)
        if request.raw and network.is_seq2seq:  # lm-eval adds the prompt's length to a decoder's limit
            positions = getattr(network.text_config, "max_position_embeddings", None) or math.inf
            self.limit = int(min(request.max_tokens + len(self.prompt), positions)) - 1
        self._raw = request.raw
        self._most = self.limit if request.raw else min(request.max_tokens + thinking_room, room)
        self._output = tokenized.output
        self._open_thought = tokenized.open_thought
        self._stop = request.stop
        self._network = network
        self._ended = False
        if len(self.tokens) >= self._most:  # a partial reply from a run with more room
            del self.tokens[self._most - 1 :]
        if len(self.tokens) >= self.limit:
            self.extend()

    def add(self, token: int, logit: float = 0.0) -> None:
        """Append the greedy token, or fail the reply if its logit is not a number."""
        if math.isnan(logit):
            self._output = replace(self._output, status="failed", error=_NOT_A_NUMBER)
            self.finished = True
            return
        self.tokens.append(token)
        self._ended = token in self._network.end_tokens or self._reached_stop()
        self.finished = self._ended or len(self.tokens) >= self.limit
        self.needs_room = self.finished and not self._ended and self.limit < self._most and has_thought(self._text())

    def extend(self) -> None:
        """Raise the limit by one step only, since the KV cache is sized by it."""
        self.limit = min(_LIMIT_GROWTH * len(self.tokens), self._most)
        self.finished = self.needs_room = False

    def draft_tokens(self, most: int) -> Tokens:
        return lookup_draft(self._prompt_text + as_text(self.tokens), min(most, self.limit - len(self.tokens) - 1))

    @cached_property
    def _prompt_text(self) -> str:
        return as_text(self.prompt)

    def output(self) -> Output:
        if self._output.status == "failed":
            return self._output
        output = replace(self._output, status="complete" if self._ended else "cut-off", output_tokens=len(self.tokens))
        if self._raw:
            stop = (*self._stop, self._network.tokenizer.eos_token)
            text, marked = (cut_at_each_stop(one, stop) for one in (self._decode(self.tokens), self._text()))
            return replace(output, text=text, marked_text=marked if marked != text else None)
        text = cut_after_thought(self._text(), self._stop)
        return replace(output, text=text, status="cut-off" if final_answer(text) is None else output.status)

    def _reached_stop(self) -> bool:
        if not self._stop:
            return False
        # A token holds at least one byte, so a new stop string lies in this many of the last tokens.
        tail = self._decode(self.tokens[-max(len(string.encode()) for string in self._stop) - 1 :], self._raw)
        if not any(string in tail for string in self._stop):
            return False
        if self._raw:
            return any(string in self._decode(self.tokens, special=True) for string in self._stop)
        return cut_after_thought(text := self._text(), self._stop) != text

    def _text(self) -> str:
        """Decode the reply. Special tokens stay only in one with a thought, whose markers they may be."""
        tokens = [token for token in self.tokens[self._forced :] if token not in self._network.end_tokens]
        marked = self._open_thought + self._decode(tokens, special=True)
        return marked if has_thought(marked) else self._decode(self.tokens[self._forced :])

    def _decode(self, tokens: Tokens, special: bool = False) -> str:
        return str(self._network.tokenizer.decode(tokens, skip_special_tokens=not special))


class OutputStream:
    """Delivers each output once, when it is finished, and now and then the replies that are not."""

    def __init__(self, deliver: Deliver) -> None:
        self._deliver = deliver
        self._sent: set[int] = set()
        self._last_save = time.monotonic()

    def add_scores(self, scores: Sequence[TokenScore]) -> None:
        ready = {}
        for (totals, answer, _, _), log_probability, is_greedy in scores:
            totals.add(answer, log_probability, is_greedy)
            if not totals.unscored:
                ready[totals.position] = totals.output()
        if ready:
            self._deliver(ready)

    def send(self, replies: Iterable[GeneratedSequence]) -> None:
        save_due = time.monotonic() - self._last_save > _SECONDS_BETWEEN_SAVES
        ready: dict[int, Output | PartialReply] = {}
        for reply in replies:
            if reply.needs_room or not reply.finished:
                if save_due:
                    ready[reply.position] = PartialReply(tuple(reply.tokens))
            elif reply.position not in self._sent:
                self._sent.add(reply.position)
                ready[reply.position] = reply.output()
        if save_due:
            self._last_save = time.monotonic()
        if ready:
            self._deliver(ready)
