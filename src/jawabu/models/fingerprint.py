"""What tells two unnamed models in Python apart. It cannot see every change, so it never keys the cache."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from inspect import isroutine
from itertools import chain, islice
from logging import Logger
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

from jawabu.core.hashing import digest

_DEPTH, _WIDTH = 7, 10_000
_WEIGHTS_OF_A_TENSOR = 64
_DIGITS_OF_A_SETTING = 9  # a longer number is a time, an address or a hash, and differs in each process
_PLAIN = str | bytes | PurePath
_UNOPENED = (ModuleType, type, Logger, set, frozenset, _PLAIN)  # these lead to all else, or have no order

_before_calls: dict[str, str] = {}
"""For each state that a function reached only by being called, the fingerprint that it had before."""


def fingerprint(model: Any) -> str:
    """Hash a network's weights, or a function's code with the values and networks that it can reach."""
    state = _state(model)
    return _before_calls.get(state, state)


@contextmanager
def calling(function: Any) -> Iterator[None]:
    """Keep the fingerprint through the block. A function may count its calls or keep a log, and is the same model."""
    before = fingerprint(function)
    try:
        yield
    finally:
        _before_calls[_state(function)] = before


def _state(model: Any) -> str:
    level, found = [model] if isroutine(model) or _is_network(model) else [model, type(model).__call__], list[str]()
    for _ in range(_DEPTH):
        found += map(_spelled, level)
        smallest_first = sorted(map(_parts, level), key=len)  # so that a long log crowds out no setting
        level = list(islice(chain.from_iterable(smallest_first), _WIDTH))
    return digest(found)[:8]


def _is_network(value: object) -> bool:
    return hasattr(type(value), "named_parameters")


def _spelled(value: Any) -> str:
    if _is_network(value):
        return digest([_checksum(weight) for weight in value.parameters() if not weight.is_meta])
    if type(value).__name__ == "ndarray" and value.dtype.kind == "f":  # it may be huge, and on a disk
        return repr(value.flat[:: value.size // _WIDTH + 1].tobytes())
    is_setting = isinstance(value, int | float) and len(f"{value}") <= _DIGITS_OF_A_SETTING
    return repr(value) if is_setting or isinstance(value, _PLAIN) else type(value).__qualname__


def _checksum(weight: Any) -> list[float]:
    """Give a sample of a tensor's values, and the sum of all their bits, which is exact and needs no copy."""
    import torch

    with suppress(RuntimeError):  # some quantised weights cannot be sliced
        values = weight.detach().flatten()
        bits = values.view(getattr(torch, f"int{8 * values.itemsize}"))
        return [*values[:: len(values) // _WEIGHTS_OF_A_TENSOR + 1].tolist(), bits.sum(dtype=bits.dtype).item()]
    return []


def _parts(value: object) -> list[Any]:
    if isinstance(value, FunctionType):  # of its module, only what it names
        used = map(value.__globals__.get, _names(value.__code__))
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *(value.__closure__ or ()), *used]
    if isinstance(value, CodeType):
        return [value.co_code, *value.co_consts, *value.co_names]
    return [] if isinstance(value, _UNOPENED) or _is_network(value) else gc.get_referents(value)


def _names(code: CodeType) -> list[str]:
    return [*code.co_names, *(name for one in code.co_consts if isinstance(one, CodeType) for name in _names(one))]
