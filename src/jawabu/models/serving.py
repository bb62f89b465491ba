"""Requests to outputs: from the cache where it has them, else from the model, and then into the cache."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from jawabu.core.hashing import digest
from jawabu.core.progress import progress
from jawabu.models.base import Model
from jawabu.models.cache import Cache
from jawabu.models.requests import Draft, GenerateRequest, Output, Request


class Batch:
    """Some requests to one model. Making it looks them up; `serve` asks for the rest."""

    def __init__(self, model: Model, requests: Sequence[Request], cache: Cache | None) -> None:
        self._model = model
        self._cache = cache if model.cached else None
        if model.cached:
            identity = model.identity()
            self._keys = [digest([identity, request.content()]) for request in requests]
        else:
            self._keys = [str(position) for position in range(len(requests))]
        found = self._cache.get(self._keys) if self._cache else {}
        self._outputs = {key: output for key, output in found.items() if isinstance(output, Output)}
        self.from_cache = sum(key in self._outputs for key in self._keys)
        self.pending: dict[str, Request] = {}
        for key, request in zip(self._keys, requests, strict=True):
            stored = found.get(key)
            if isinstance(stored, Draft) and isinstance(request, GenerateRequest):
                self.pending[key] = replace(request, draft=stored)
            elif stored is None:
                self.pending[key] = request

    def serve(self, label: str) -> list[Output]:
        """The outputs, in the order of the requests."""
        if self.pending:
            self._model.load()
            keys = list(self.pending)
            with progress(label, len(keys)) as advance:

                def deliver(ready: Mapping[int, Output | Draft]) -> None:
                    by_key = {keys[position]: output for position, output in ready.items()}
                    if self._cache:
                        self._cache.put(by_key)
                    finished = {key: output for key, output in by_key.items() if isinstance(output, Output)}
                    self._outputs.update(finished)
                    advance(len(finished))

                self._model.answer(list(self.pending.values()), deliver)
        return [self._outputs[key] for key in self._keys]

    def usage(self) -> dict[str, int]:
        """After `serve`. The tokens are those of the requests that the cache did not answer."""
        fresh = [self._outputs[key] for key in self.pending]
        return {
            "requests": len(self._keys),
            "cached": self.from_cache,
            "input_tokens": sum(output.input_tokens for output in fresh),
            "output_tokens": sum(output.output_tokens for output in fresh),
        }
