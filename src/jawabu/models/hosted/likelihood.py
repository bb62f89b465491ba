"""Log-likelihoods from a server that echoes a prompt's log-probabilities, as vLLM does.

The rule is that of local models: the tokens of prompt and answer that lie past the length of the prompt's own.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from enum import StrEnum
from functools import cached_property, partial
from itertools import zip_longest
from typing import NamedTuple

from jawabu.core.errors import ModelError
from jawabu.models.hosted.capabilities import Capabilities
from jawabu.models.hosted.connection import Connection
from jawabu.models.hosted.errors import ApiError, Cause, Json
from jawabu.models.hosted.protocols import PlainText, choices_of, tokens_of
from jawabu.models.hosted.retries import RetryPolicy
from jawabu.models.local.tokenization import answers_start
from jawabu.models.requests import Output, ScoreRequest, separator_after

_PROBE = ("One, two,", "One, two, three")
_CANNOT_SCORE = (Cause.NO_ROUTE, Cause.UNSUPPORTED)
_NO_START_TOKEN = (
    "an empty context needs a start token, which the server neither adds nor names; "
    "start vLLM with --enable-tokenizer-info-endpoint"
)


class Echo(StrEnum):
    """How a server gives a prompt's log-probabilities."""

    TOGETHER = "several prompts in a request"
    SINGLY = "one prompt in a request"
    NEVER = "never"


class _Token(NamedTuple):
    logprob: object
    likeliest: object
    """The likeliest tokens in its place, with their log-probabilities."""


class Scorer:
    def __init__(self, model: str, connection: Connection, retries: RetryPolicy, capabilities: Capabilities) -> None:
        self._model = model
        self._connection = connection
        self._retries = retries
        self._capabilities = capabilities

    def probe(self) -> Echo:
        """Find out how the server echoes, or raise an `ApiError` if it gives no definite answer."""
        try:
            if (echo := self._try(_PROBE)) is not None:
                return Echo.TOGETHER if echo else Echo.NEVER
        except ApiError as error:
            if error.cause not in (Cause.REJECTED, Cause.BROKEN):
                raise
        try:
            return Echo.SINGLY if self._try(_PROBE[1:]) else Echo.NEVER
        except ApiError as error:
            if error.cause is not Cause.REJECTED:
                raise
        return Echo.NEVER

    def score(self, request: ScoreRequest) -> Output:
        if (text := request.prompt.plain() or self._start_text) is None:
            return Output(status="failed", error=_NO_START_TOKEN)
        gap = "" if request.raw else separator_after(text)
        texts = [text.rstrip(), *(text + gap + answer for answer in request.answers)]
        groups = [[text] for text in texts] if self._capabilities.get("echo") == Echo.SINGLY else [texts]
        rows: list[list[_Token]] = []
        read = written = 0
        for group in groups:
            body = self._retries.send(partial(self._post, group))
            rows += self._rows_or_error(body, len(group))
            tokens = tokens_of(body)
            read, written = read + tokens[0], written + tokens[1]
        self._capabilities.update(answered=True)
        prompt, *wholes = rows
        start = answers_start(prompt, wholes)
        return Output(
            loglikelihoods=tuple(_total([token.logprob for token in whole[start:]]) for whole in wholes),
            greedy=tuple(all(map(_is_greedy, whole[start:])) for whole in wholes) if request.raw else None,
            input_tokens=read,
            output_tokens=written,
        )

    @cached_property
    def _start_text(self) -> str | None:
        """The token that stands for an empty context, as in lm-eval, or "" if the server adds one itself."""
        (letter,) = self._rows_or_error(self._retries.send(partial(self._post, ["a"])), 1)
        if len(letter) > 1:
            return ""
        with suppress(ApiError):
            url = f"{self._connection.endpoint.root}/tokenizer_info"
            tokenizer = self._retries.send(partial(self._connection.send, url), trial=True)
            if isinstance(token := tokenizer.get("bos_token") or tokenizer.get("eos_token"), str):
                return token
        return None

    def _try(self, texts: Sequence[str]) -> bool | None:
        """Say whether the server scores these texts, or give None if it scored something else."""
        try:
            body = self._retries.send(lambda: self._post(texts), trial=True)
        except ApiError as error:
            if error.cause in _CANNOT_SCORE:
                return False
            raise
        return _prompt_logprobs(body) is not None if len(body["choices"]) == len(texts) else None

    def _post(self, texts: Sequence[str]) -> Json:
        prompt = texts[0] if len(texts) == 1 else list(texts)
        settings = {"echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}
        body = self._connection.post(PlainText.route, {"model": self._model, "prompt": prompt} | settings)
        return body | {"choices": choices_of(body)}

    def _rows_or_error(self, body: Json, count: int) -> list[list[_Token]]:
        rows = _prompt_logprobs(body)
        if rows is None or len(rows) != count:
            self._capabilities.update(echo=None)
            raise ModelError(
                f"the server's log-probabilities for {self._model} do not cover the prompt, so it cannot be scored",
                "Use --method generate, or serve the model with vLLM.",
            )
        return rows


def _prompt_logprobs(body: Json) -> list[list[_Token]] | None:
    """Give one value for each token of each prompt, or None if the reply does not have exactly that."""
    rows: list[list[_Token]] = []
    for choice in body["choices"]:
        logprobs = choice.get("logprobs")
        row = logprobs.get("token_logprobs") if isinstance(logprobs, dict) else None
        if not isinstance(row, list) or not row:
            return None
        tops = logprobs.get("top_logprobs")
        rows.append([_Token(*pair) for pair in zip_longest(row, tops[: len(row)] if isinstance(tops, list) else [])])
    read, _ = tokens_of(body)
    values = sum(map(len, rows))
    if values == read:
        return rows
    # Each row ends with the one token that was generated. With no count, only the empty first value shows an echo.
    echoed = values == read + len(rows) if read else all(len(row) > 1 and row[0].logprob is None for row in rows)
    return [row[:-1] for row in rows] if echoed else None


def _is_greedy(token: _Token) -> bool:
    """Say whether a token is the likeliest. Where the server names none, it needs over half of the probability."""
    if not isinstance(token.logprob, int | float):
        return False
    others = token.likeliest.values() if isinstance(token.likeliest, dict) else ()
    return token.logprob >= max((one for one in others if isinstance(one, int | float)), default=math.log(0.5))


def _total(values: Sequence[object]) -> float:
    numbers = [value for value in values if isinstance(value, int | float) and math.isfinite(value)]
    if not numbers or len(numbers) < len(values):
        raise ApiError(Cause.BROKEN, "an answer's tokens have no log-probabilities")
    return math.fsum(numbers)
