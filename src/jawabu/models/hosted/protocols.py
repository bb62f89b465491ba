"""The three ways to ask for a reply: what a request looks like, and how its reply is read.

No stop string goes to a chat model, and none is applied to its reply. Such a model ends its turn by itself, and it
often repeats "Question:" before it answers, where a stop would erase the answer.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, ClassVar

from jawabu.models.hosted.endpoint import Endpoint
from jawabu.models.hosted.errors import ApiError, Cause, Json, classify_error
from jawabu.models.options import ModelOptions
from jawabu.models.requests import GenerateRequest, Output, Status, cut_at_stop

_MOST_STOPS = 4
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_REFUSED = ("content_filter", "refusal", "safety", "recitation", "prohibited_content", "error_toxic")
_BROKEN_OFF = ("error", "timeout", "abort", "insufficient_system_resource")


@dataclass(frozen=True, kw_only=True)
class Reply(Output):
    reasoned: bool = False
    """Whether some of the output tokens were reasoning that the text lacks."""


@dataclass
class Protocol(ABC):
    route: ClassVar[str]
    model: str
    effort: str | None
    at_openai: bool

    @abstractmethod
    def body(self, request: GenerateRequest, limit: int, refused: Collection[str]) -> Json:
        """Build a request's body, as far as it can be without the `refused` parameters."""

    @abstractmethod
    def read(self, body: Json, request: GenerateRequest) -> Reply: ...


class OpenAiChat(Protocol):
    route = "/chat/completions"

    def body(self, request: GenerateRequest, limit: int, refused: Collection[str]) -> Json:
        body: Json = {"model": self.model, "messages": request.prompt.messages()}
        # Others, such as Ollama, ignore OpenAI's newer name without a word, and would write without limit.
        usual, other = _LIMIT_NAMES[::-1] if self.at_openai else _LIMIT_NAMES
        body[other if usual in refused else usual] = limit
        if "temperature" not in refused:
            body["temperature"] = 0
        if self.effort:
            body["reasoning_effort"] = self.effort
        return body

    def read(self, body: Json, request: GenerateRequest) -> Reply:
        choice = choices_of(body)[0]
        status, message = _status(choice.get("finish_reason")), choice.get("message")
        if not isinstance(message, dict) and status == "complete":  # Gemini's blocked replies have none
            raise ApiError(Cause.BROKEN, "the reply has no message")
        message = _object(message)
        text = _text(message.get("content"))
        if refusal := _text(message.get("refusal")):
            status, text = "refused", text or refusal
        usage = _object(body.get("usage"))
        read, written = tokens_of(body)
        reasoned = (
            _count(_object(usage.get("completion_tokens_details")), "reasoning_tokens")
            or written > _count(usage, "completion_tokens") > 0
            or str(message.get("reasoning") or message.get("reasoning_content") or "").strip()
        )
        return Reply(status=status, text=text, input_tokens=read, output_tokens=written, reasoned=bool(reasoned))


class PlainText(Protocol):
    route = "/completions"

    def body(self, request: GenerateRequest, limit: int, refused: Collection[str]) -> Json:
        optional: Json = {"temperature": 0} | ({"stop": request.stop[:_MOST_STOPS]} if request.stop else {})
        taken = {name: value for name, value in optional.items() if name not in refused}
        return {"model": self.model, "prompt": request.prompt.plain(), "max_tokens": limit} | taken

    def read(self, body: Json, request: GenerateRequest) -> Reply:
        choice = choices_of(body)[0]
        status, text = _status(choice.get("finish_reason")), _text(choice.get("text"))
        if "text" not in choice and status == "complete":
            raise ApiError(Cause.BROKEN, "the reply has no text")
        if text and (kept := cut_at_stop(text, request.stop)) != text:
            status, text = "complete" if status == "cut-off" else status, kept
        read, written = tokens_of(body)
        return Reply(status=status, text=text, input_tokens=read, output_tokens=written)


class AnthropicMessages(Protocol):
    route = "/messages"

    def body(self, request: GenerateRequest, limit: int, refused: Collection[str]) -> Json:
        prompt = request.prompt
        messages: list[Json] = [dict(message) for message in prompt.messages() if message["role"] != "system"]
        if prompt.shots:
            # Every item of a cell has the same shots, and Anthropic charges less for a prefix that is marked.
            mark = {"cache_control": {"type": "ephemeral"}}
            messages[-2]["content"] = [{"type": "text", "text": prompt.shots[-1].answer} | mark]
        body: Json = {"model": self.model, "messages": messages, "max_tokens": limit}
        if prompt.system:
            body["system"] = prompt.system
        if self.effort:
            body["output_config"] = {"effort": self.effort}
        return body

    def read(self, body: Json, request: GenerateRequest) -> Reply:
        blocks = body.get("content")
        if "content" not in body or not isinstance(blocks, list | None):
            raise ApiError(Cause.BROKEN, "the reply has no content")
        usage = _object(body.get("usage"))
        inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
        return Reply(
            status=_status(body.get("stop_reason")),
            text=_text(blocks),
            input_tokens=sum(_count(usage, name) for name in inputs),
            output_tokens=_count(usage, "output_tokens"),
            reasoned=any(_object(block).get("type") in ("thinking", "redacted_thinking") for block in blocks or ()),
        )


def protocol_for(model: str, endpoint: Endpoint, options: ModelOptions) -> Protocol:
    chat = AnthropicMessages if endpoint.service.sdk == "anthropic" else OpenAiChat
    return (PlainText if options.chat is False else chat)(model, options.effort, endpoint.is_openai)


def choices_of(body: Json) -> list[Json]:
    """Give a reply's choices in the order of the prompts."""
    choices = body.get("choices")
    if not (isinstance(choices, list) and choices and all(isinstance(choice, dict) for choice in choices)):
        raise ApiError(Cause.BROKEN, "the reply has no choices")
    for choice in choices:
        if choice.get("error"):
            raise classify_error(200, json.dumps(choice), {})
    return sorted(choices, key=lambda choice: _count(choice, "index"))


def tokens_of(body: Json) -> tuple[int, int]:
    """Count a reply's input and output tokens. Some services count reasoning in the total alone."""
    usage = _object(body.get("usage"))
    read = _count(usage, "prompt_tokens")
    return read, max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - read if read else 0)


def _status(finish_reason: object) -> Status:
    reason = str(finish_reason).lower()
    if reason.startswith(_REFUSED):
        return "refused"
    if reason in _BROKEN_OFF:
        raise ApiError(Cause.BROKEN, f"the reply broke off ({reason})")
    return "cut-off" if reason in _CUT_OFF else "complete"


def _text(content: object) -> str | None:
    if isinstance(content, list):
        texts = [block["text"] for block in map(_object, content) if block.get("type") == "text" and "text" in block]
        return "".join(text for text in texts if isinstance(text, str)) if texts else None
    if not isinstance(content, str | None):
        raise ApiError(Cause.BROKEN, "the reply's content is not text")
    return content


def _object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def _count(counts: Json, name: str) -> int:
    value = counts.get(name)
    return value if isinstance(value, int) and value > 0 else 0
