"""Replies from a hosted model, with requests fitted to what that model turns out to need."""

from contextlib import suppress
from dataclasses import dataclass, replace

from jawabu.models.hosted.capabilities import Capabilities
from jawabu.models.hosted.connection import Connection
from jawabu.models.hosted.errors import ApiError, Cause
from jawabu.models.hosted.protocols import Protocol, Reply
from jawabu.models.hosted.retries import RetryPolicy
from jawabu.models.hosted.token_limits import lower_limit
from jawabu.models.options import ModelOptions
from jawabu.models.requests import GenerateRequest
from jawabu.text.thinking import final_answer

_ROOMS = (4_000, 1_000, 0)
"""The room for reasoning to try next, where a refusal does not say how much there is."""


@dataclass
class _Limit:
    """The limit on one request's new tokens."""

    wanted: int
    most: int | None = None
    """As far as the server has said."""

    @property
    def value(self) -> int:
        return min(self.wanted, self.most or self.wanted)


class Generator:
    def __init__(
        self,
        protocol: Protocol,
        connection: Connection,
        retries: RetryPolicy,
        known: Capabilities,
        options: ModelOptions,
    ) -> None:
        self._protocol = protocol
        self._connection = connection
        self._retries = retries
        self._capabilities = known
        self._room = 0 if options.chat is False else options.thinking_room
        self._firm = options.max_tokens_given
        self._most: int | None = None
        """The most that the model writes after any prompt."""
        self._refused: set[str] = set()

    def generate(self, request: GenerateRequest) -> list[Reply]:
        """Give every reply that was paid for. The last is the one to use."""
        limit = _Limit(request.max_tokens)
        replies = [self._retries.send(lambda: self._attempt(request, limit))]
        may_grow = self._room and limit.wanted == request.max_tokens and not limit.most
        if may_grow and (_starved(replies[0]) or self._may_be_a_thought(replies[0], limit.value)):
            limit.wanted += self._room
            with suppress(_NoRoomError):
                replies.append(self._retries.send(lambda: self._attempt(request, limit, above=request.max_tokens)))
            if _starved(replies[0]) and replies[-1].text:
                self._capabilities.update(room=self._room)
            elif not _starved(replies[0]) and not _reasoned(replies[-1]):
                replies.reverse()  # it was no thought, so this item keeps the limit that the others have
            self._capabilities.update(opens_thought=bool(self._capabilities.get("opens_thought")))
        if _starved(replies[-1]) and _reasoned(replies[-1]):
            self._capabilities.update(starved_at=request.max_tokens)
        cramped = replies[-1].status == "cut-off" and limit.value < min(request.max_tokens, self._most or 2**31)
        if cramped and request.prompt.shots:
            raise ApiError(Cause.TOO_LONG, "the shots leave the reply no room")
        return replies

    def count_tokens(self, request: GenerateRequest) -> int:
        """Ask the server how many tokens it reads of the prompt."""
        body = self._protocol.body(request, 1, self._refused)
        answer = self._retries.send(lambda: self._connection.post(self._protocol.route, body), trial=True)
        return self._protocol.read(answer, request).input_tokens

    def _attempt(self, request: GenerateRequest, limit: _Limit, above: int = 0) -> Reply:
        """Send the request once, fitted to all that is known of the model by now."""
        if self._capabilities.get("room"):
            limit.wanted = request.max_tokens + self._room
        limit.most = min(filter(None, [limit.most, self._most]), default=None)
        if limit.value <= above:
            raise _NoRoomError
        body = self._protocol.body(request, limit.value, self._refused)
        try:
            reply = self._protocol.read(self._connection.post(self._protocol.route, body), request)
        except ApiError as error:
            if error.cause is not Cause.LIMIT_REACHED:
                if self._adapt(error, request, limit, set(body)):
                    error.cause = Cause.ADAPTED
                raise
            reply = Reply(status="cut-off", output_tokens=limit.value, reasoned=True)
        self._capabilities.update(answered=True, greedy="temperature" in body)
        if _reasoned(reply):
            self._capabilities.update(room=self._room)
        if ends_an_unopened_thought(reply.text):
            self._capabilities.update(opens_thought=True)
        elif reply.status == "complete" and self._capabilities.get("opens_thought") is None:
            self._capabilities.update(opens_thought=False)
        return replace(reply, reasoned=True) if self._capabilities.get("opens_thought") else reply

    def _adapt(self, error: ApiError, request: GenerateRequest, limit: _Limit, sent: set[str]) -> bool:
        """Say whether the next attempt can do without what was refused."""
        if error.cause is Cause.UNSUPPORTED and error.parameter in sent:
            self._refused.add(error.parameter)
            return error.parameter not in self._protocol.body(request, limit.value, self._refused)
        if error.cause is not Cause.TOO_LONG and (error.cause is not Cause.LIMIT_TOO_HIGH or self._firm):
            return False
        lower = lower_limit(error.reason, limit.value) or next(
            (smaller for room in _ROOMS if (smaller := request.max_tokens + room) < limit.value), 0
        )
        if lower:
            limit.most = lower
            if error.cause is Cause.LIMIT_TOO_HIGH:
                self._most = lower
        return bool(lower)

    def _may_be_a_thought(self, reply: Reply, limit: int) -> bool:
        """Say whether to let this reply run on: a thought that the template opened has no marker until it ends."""
        return (
            reply.status == "cut-off"
            and reply.output_tokens >= limit
            and self._capabilities.get("opens_thought") is None
        )


class _NoRoomError(Exception):
    """The model takes no higher limit than the one that it has used up."""


def ends_an_unopened_thought(text: str | None) -> bool:
    """Say whether the reply began inside a thought, so that text put in front of it is no part of the answer."""
    answer = final_answer(f"\0{text or ''}")
    return answer is not None and not answer.startswith("\0")


def _reasoned(reply: Reply) -> bool:
    return reply.reasoned or (reply.text is not None and final_answer(reply.text) != reply.text)


def _starved(reply: Reply) -> bool:
    """Say whether reasoning used up the reply's tokens. Where a service hides it, an empty reply gives it away."""
    return reply.status == "cut-off" and (_reasoned(reply) or not (reply.text or "").strip())
