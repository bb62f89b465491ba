"""A model behind an HTTP API."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.metadata import version

from jawabu.core.errors import ModelError, UsageError
from jawabu.models.base import Deliver, Model
from jawabu.models.hosted.connection import Connection
from jawabu.models.hosted.cut_prompts import CutPrompts
from jawabu.models.hosted.endpoint import Endpoint
from jawabu.models.hosted.faults import Fault, Kind
from jawabu.models.hosted.generation import Generator
from jawabu.models.hosted.likelihood import Echo, Scorer
from jawabu.models.hosted.notes import Notes
from jawabu.models.hosted.pacing import Pacer
from jawabu.models.hosted.protocols import AnthropicMessages, OpenAiChat, PlainText, Protocol
from jawabu.models.hosted.sender import Sender
from jawabu.models.hosted.workers import Workers
from jawabu.models.options import ModelOptions
from jawabu.models.requests import AnyRequest, GenerateRequest, Output, Prompt, Request, ScoreRequest, Status

CONCURRENCY = 8
MAX_CONCURRENCY = 512
TIMEOUT_SECONDS = 600
MAX_TIMEOUT_SECONDS = 86_400

_STATUSES: dict[Kind, Status] = {Kind.TOO_LONG: "too-long", Kind.FILTERED: "refused"}


@dataclass(frozen=True)
class _Line:
    """All that lives as long as the connection."""

    connection: Connection
    sender: Sender
    generator: Generator
    scorer: Scorer


class HostedModel(Model):
    def __init__(self, scheme: str, name: str, endpoint: Endpoint, options: ModelOptions) -> None:
        self.name = f"{scheme}:{name}"
        self.chats = options.chat is not False
        self._model = name
        self._endpoint = endpoint
        self._options = options
        self._effort = options.reasoning_effort and options.reasoning_effort.lower()
        self._may_score = scheme == "openai" and not endpoint.only_generates
        self._check_options(has_plain_text=scheme == "openai" and not endpoint.is_openai)
        self._notes = Notes(self.identity())
        self._cut_prompts = CutPrompts()
        self._line: _Line | None = None
        self._why_not_scored = ""
        self._sent = False
        self._limits: set[int] = set()  # of the replies that this run wants, cached or not
        self._longest_prompt = 0

    def identity(self) -> dict[str, str]:
        # Scoring never uses the chat template, so on a server that may score it is for replies alone.
        chat = "no" if not self.chats else "replies" if self._may_score else "yes"
        identity = {"model": self.name, "endpoint": self._endpoint.name, "chat": chat}
        if self._effort:
            identity["reasoning_effort"] = self._effort
        if self.chats and self._options.max_tokens_given:
            identity["reasoning_room"] = "no"
        return identity

    @cached_property
    def can_score(self) -> bool:  # type: ignore[override]
        required = self._options.scoring_required
        if not self._may_score:
            return False
        if self._options.chat:
            if required:
                raise UsageError(
                    f"{self.name} cannot be scored with --chat: a server scores plain text only",
                    "Leave out --chat or --method.",
                )
            self._why_not_scored = "a server scores plain text only, and --chat was given"
            return False
        known = self._notes.get("echo")
        # A refusal is asked about again when it would end the run: the server may have been changed for that reason.
        if known in (Echo.TOGETHER, Echo.SINGLY) or (known == Echo.NEVER and not required):
            return bool(known != Echo.NEVER)
        if self._options.dry_run:
            self._why_not_scored = "" if required else "a dry run does not ask whether the server can score"
            return required
        return self._probe()

    def details(self) -> dict[str, str]:
        sdk = self._endpoint.service.sdk
        details: dict[str, str] = {sdk: version(sdk)}
        if self._limits:
            details["decoding"] = "greedy" if self._greedy else "not greedy"
            if room := self._notes.get("room"):
                details["reasoning_room"] = str(room)
        return details

    def warnings(self) -> list[str]:
        lines = []
        if self._why_not_scored:
            lines.append(f"{self.name} generates its choices in place of scoring them: {self._why_not_scored}.")
        if not self._limits:
            return lines
        if not self._greedy:
            lines.append(
                f"{self.name} takes no temperature, so its replies are not greedy, and may differ if asked again."
            )
        if room := self._notes.get("room"):
            lines.append(
                f"{self.name} reasons before it answers, so each reply had up to {room:,} more tokens. "
                "--max-tokens sets a firm limit, and --reasoning-effort lowers the cost."
            )
        if self._notes.get("starved_at") in self._limits and self.chats:
            lines.append(
                f"{self.name} has used up its tokens on reasoning before it could answer. "
                "Raise --max-tokens, or lower --reasoning-effort."
            )
        return lines + self._cut_prompt_warnings()

    def check(self, requests: Sequence[AnyRequest]) -> None:
        """Nothing is refused here. The warnings must also cover the requests that the cache will answer."""
        generated = [request for request in requests if isinstance(request, GenerateRequest)]
        self._limits |= {request.max_tokens for request in generated}
        if self._notes.get("cut_from"):
            self._longest_prompt = max((len(request.prompt.plain()) for request in generated), default=0)

    def load(self) -> None:
        self._connect()

    def close(self) -> None:
        line, self._line = self._line, None
        if line:
            line.sender.stop()
            line.connection.close()

    def answer(self, requests: Sequence[Request], deliver: Deliver) -> None:
        line = self._connect()
        self._sent = True
        self.check(requests)
        line.sender.resume()
        workers = Workers(self._options.concurrency or CONCURRENCY, lambda one: self._ask(line, one), line.sender.stop)
        try:
            workers.run(requests, deliver)
        except BaseException:
            self.close()  # threads that were left waiting keep the old line, which sends no more
            raise
        finally:
            if self._cut_prompts.count:
                self._notes.keep(cut_from=self._cut_prompts.shortest)

    def _ask(self, line: _Line, request: Request) -> Output:
        """A prompt that is too long loses whole shots, from the first. Refusals of that kind cost nothing."""
        shots = len(request.prompt.shots)
        while True:
            try:
                output = self._ask_once(line, request)
            except Fault as fault:
                if fault.kind is Kind.TOO_LONG and request.prompt.shots:
                    request = replace(request, prompt=request.prompt.without_first_shot())
                    continue
                output = Output(status=_STATUSES.get(fault.kind, "failed"), error=fault.reason)
            prompt, dropped = request.prompt, shots - len(request.prompt.shots)
            if self.chats and isinstance(request, GenerateRequest) and (prompt.shots or prompt.system):
                return replace(output, input=_transcript(prompt), dropped_shots=dropped)
            return replace(output, input=prompt.plain() if dropped else None, dropped_shots=dropped)

    def _ask_once(self, line: _Line, request: Request) -> Output:
        if isinstance(request, ScoreRequest):
            return line.scorer.score(request)
        replies = line.generator.generate(request)
        reply = replies[-1]
        self._cut_prompts.notice(request, reply.input_tokens)
        return Output(
            status=reply.status,
            text=reply.text and self._endpoint.hide_in_reply(reply.text),
            input_tokens=sum(paid.input_tokens for paid in replies),
            output_tokens=sum(paid.output_tokens for paid in replies),
        )

    def _probe(self) -> bool:
        try:
            echo = self._connect().scorer.probe()
        except Fault as fault:
            echo = Echo.NEVER
            self._why_not_scored = f"the server failed a test of that ({fault.reason})"
        else:
            self._notes.keep(echo=echo.value)
        if echo is Echo.NEVER and self._options.scoring_required:
            why = self._why_not_scored or "/completions is missing, or gives no log-probabilities of a prompt"
            raise ModelError(
                f"log-likelihood scoring cannot be used at {self._endpoint.name}: {why}",
                "Leave out --method, or serve the model with vLLM.",
            )
        return echo is not Echo.NEVER

    def _connect(self) -> _Line:
        options, notes = self._options, self._notes
        if options.dry_run:
            raise UsageError(f"a dry run cannot ask {self.name} anything", "Leave out --dry-run.")
        if self._line is None:
            self._endpoint.check_key()
            connection = Connection(self._endpoint, options.timeout or TIMEOUT_SECONDS)
            pacer = Pacer(options.concurrency or CONCURRENCY, options.requests_per_minute)
            sender = Sender(self._model, self._endpoint, pacer, has_worked=bool(notes.get("answered")))
            roomy = self.chats and not options.max_tokens_given
            generator = Generator(self._protocol(), connection, sender, notes, roomy=roomy)
            self._line = _Line(connection, sender, generator, Scorer(self._model, connection, sender, notes))
        return self._line

    def _protocol(self) -> Protocol:
        if self._endpoint.service.sdk == "anthropic":
            return AnthropicMessages(self._model, self._effort)
        if not self.chats:
            return PlainText(self._model)
        return OpenAiChat(self._model, self._effort, at_openai=self._endpoint.is_openai)

    @property
    def _greedy(self) -> bool:
        return self._endpoint.service.sdk != "anthropic" and self._notes.get("greedy") is not False

    def _cut_prompt_warnings(self) -> list[str]:
        cut_from = self._notes.get("cut_from")
        if self._cut_prompts.count:
            prompts = f"{self._cut_prompts.count:,} of the prompts"
        elif not self._sent and isinstance(cut_from, int) and self._longest_prompt >= cut_from:
            prompts = "some prompts behind the cached replies"
        else:
            return []
        return [
            f"{self._endpoint.name} seems to have cut {prompts}: it counted too few tokens. Give the model a longer "
            "context (for Ollama, set OLLAMA_CONTEXT_LENGTH), then run again with --no-cache."
        ]

    def _check_options(self, *, has_plain_text: bool) -> None:
        options = self._options
        if not self._model:
            raise UsageError(f"{self.name} names no model", f"Use {self.name}NAME.")
        if not self.chats and not has_plain_text:
            raise UsageError(f"{self.name} takes chat messages only", "Leave out --no-chat.")
        if not self.chats and self._effort:
            raise UsageError("--reasoning-effort is for chat models", "Leave out it or --no-chat.")
        for option, value, most in (
            ("concurrency", options.concurrency, MAX_CONCURRENCY),
            ("timeout", options.timeout, MAX_TIMEOUT_SECONDS),
        ):
            if value is not None and not 0 < value <= most:
                raise UsageError(f"--{option} is {value:g}", f"It must be more than 0 and at most {most:,}.")


def _transcript(prompt: Prompt) -> str:
    return "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in prompt.messages())
