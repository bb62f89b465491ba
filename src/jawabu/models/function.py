"""A caller's own function from a list of prompts to a list of replies."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from contextlib import nullcontext

from jawabu.core.errors import ModelError
from jawabu.models.base import Deliver, Model
from jawabu.models.fingerprint import calling, fingerprint
from jawabu.models.requests import Output, Request

ReplyFunction = Callable[[list[str]], Iterable[str | None]]

_FIRST_BATCH = 4
_LARGEST_BATCH = 1024
_QUICK_SECONDS = 10


class FunctionModel(Model):
    def __init__(self, function: ReplyFunction, name: str | None) -> None:
        self.name = name or getattr(function, "__name__", type(function).__name__)
        self.cached = name is not None
        self._function = function
        self._unnamed = {} if name else {"fingerprint": fingerprint(function)}

    def identity(self) -> dict[str, str]:
        return {"model": f"function:{self.name}"} | self._unnamed

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        with calling(self._function) if self._unnamed else nullcontext():
            self._answer_in_batches(requests, deliver)

    def _answer_in_batches(self, requests: Sequence[Request], deliver: Deliver) -> None:
        start, size = 0, _FIRST_BATCH
        while start < len(requests):
            began = time.monotonic()
            replies = self._call([request.prompt.plain() for request in requests[start : start + size]])
            deliver({position: Output(text=reply) for position, reply in enumerate(replies, start)})
            start += size
            # Large batches suit engines such as vLLM, but an interruption loses the batch in hand.
            if time.monotonic() - began < _QUICK_SECONDS:
                size = min(2 * size, _LARGEST_BATCH)

    def _call(self, prompts: list[str]) -> list[str | None]:
        remedy = "It gets a list of prompts, and must return a list with one string for each."
        returned = self._function(prompts)
        if isinstance(returned, str | Mapping | Set) or not isinstance(returned, Iterable):
            raise ModelError(f"{self.name} returned a {type(returned).__name__}", remedy)
        replies = list(returned)
        if len(replies) != len(prompts):
            raise ModelError(f"{self.name} returned {len(replies)} replies to {len(prompts)} prompts", remedy)
        for reply in replies:
            if not isinstance(reply, str | None):
                raise ModelError(f"{self.name} returned a {type(reply).__name__} as a reply", remedy)
        return replies
