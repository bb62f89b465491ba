"""How a model is to be run. Each kind of model reads the options that concern it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    chat: bool | None = None
    dtype: str | None = None
    device: str | None = None
    context_length: int | None = None
    plain: bool = False
    trust_remote_code: bool = False
    seed: int = 0
