"""How a model is to be run. Each kind of model reads the options that concern it."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ModelOptions:
    chat: bool | None = None
    dtype: str | None = None
    device: str | None = None
    context_length: int | None = None
    plain: bool = False
    labels: tuple[str, ...] = ()
    """A classifier's labels in the order of its outputs, where its config does not name them."""
    chat_if_able: bool = False
    """What holds where `chat` is None."""
    trust_remote_code: bool = False
    seed: int = 0
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: int | None = None
    requests_per_minute: float | None = None
    timeout: float | None = None
    reasoning_effort: str | None = None
    max_tokens_given: bool = False
    """The user set the limit on new tokens, so it must not be raised to make room for hidden reasoning."""
    scoring_required: bool = False
    """The user asked for log-likelihood scoring."""
    dry_run: bool = False
    """Nothing may be sent, and no key is needed."""
