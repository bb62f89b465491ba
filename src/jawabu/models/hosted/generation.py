"""Replies from a hosted model, with requests fitted to what that model turns out to need."""

from contextlib import suppress

from jawabu.models.hosted.connection import Connection
from jawabu.models.hosted.faults import Fault, Kind
from jawabu.models.hosted.notes import Notes
from jawabu.models.hosted.protocols import Protocol, Reply
from jawabu.models.hosted.sender import Sender
from jawabu.models.requests import GenerateRequest
from jawabu.text.markup import without_reasoning

ROOMS = (16_000, 4_000, 1_000)
"""The tokens added to a reply's limit for reasoning: the first of these that the model takes."""


class _NoRoomError(Exception):
    """The model takes no higher limit than the one that it has used up."""


class Generator:
    def __init__(
        self, protocol: Protocol, connection: Connection, sender: Sender, notes: Notes, *, roomy: bool
    ) -> None:
        """`roomy` allows a reply's limit to be raised."""
        self._protocol = protocol
        self._connection = connection
        self._sender = sender
        self._notes = notes
        self._rooms = set(ROOMS) if roomy else set()
        self._refused: set[str] = set()

    def generate(self, request: GenerateRequest) -> list[Reply]:
        """The replies that were paid for. The last is the one to use."""
        too_big: set[int] = set()
        first, room = self._sender.send(lambda: self._attempt(request, too_big, again=False))
        replies = [first]
        if _starved(first) and not room and self._rooms - too_big:
            with suppress(_NoRoomError):
                replies.append(self._sender.send(lambda: self._attempt(request, too_big, again=True))[0])
        if _starved(replies[-1]) and _reasoned(replies[-1]):
            self._notes.keep(starved_at=request.max_tokens)
        return replies

    def _attempt(self, request: GenerateRequest, too_big: set[int], *, again: bool) -> tuple[Reply, int]:
        """A reply and the room that it had. The request is made up only now, from all that is known by now."""
        room = max(self._rooms - too_big, default=0) if again or self._notes.get("room") else 0
        if again and not room:
            raise _NoRoomError
        limit = request.max_tokens + room
        body = self._protocol.body(request, limit, self._refused)
        try:
            answer = self._connection.post(self._protocol.route, body)
        except Fault as fault:
            if fault.kind is Kind.UNSUPPORTED and fault.parameter in body:
                self._refused.add(fault.parameter)
                if fault.parameter not in self._protocol.body(request, limit, self._refused):
                    fault.kind = Kind.ADAPTED
            elif room and fault.kind is Kind.LIMIT_TOO_HIGH:
                self._rooms = self._rooms - {room}
                fault.kind = Kind.ADAPTED
            elif room and fault.kind is Kind.TOO_LONG:  # a shorter prompt may still have that room
                too_big.add(room)
                fault.kind = Kind.ADAPTED
            raise
        reply = self._protocol.read(answer, request)
        self._notes.keep(answered=True, greedy="temperature" in body)
        if _reasoned(reply) or (again and reply.text):
            self._notes.keep(room=max(self._rooms, default=0))
        return reply, room


def _reasoned(reply: Reply) -> bool:
    return reply.reasoned or (reply.text is not None and without_reasoning(reply.text) != reply.text)


def _starved(reply: Reply) -> bool:
    """Not every service reports its reasoning, but an empty reply that used all its tokens gives it away."""
    return reply.status == "cut-off" and (_reasoned(reply) or not (reply.text or "").strip())
