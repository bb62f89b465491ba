"""One open connection to a hosted model, through which each request becomes an output."""

from dataclasses import replace
from typing import Any, cast

from jawabu.models.hosted.capabilities import Capabilities
from jawabu.models.hosted.connection import Connection
from jawabu.models.hosted.endpoint import Endpoint
from jawabu.models.hosted.errors import ApiError, Cause, Json
from jawabu.models.hosted.generation import Generator
from jawabu.models.hosted.likelihood import Scorer
from jawabu.models.hosted.protocols import protocol_for
from jawabu.models.hosted.retries import RetryPolicy
from jawabu.models.hosted.server_info import OLLAMA, ServerInfo
from jawabu.models.hosted.truncation import TruncationDetector
from jawabu.models.llama_cpp.engine import ServerEngine
from jawabu.models.llama_cpp.tokenizer import ServerTokenizer
from jawabu.models.options import ModelOptions
from jawabu.models.requests import GenerateRequest, Output, Request, ScoreRequest, Status

_TIMEOUT_SECONDS = 600
_STATUSES: dict[Cause, Status] = {Cause.TOO_LONG: "too-long", Cause.FILTERED: "refused"}


class Session:
    def __init__(
        self, model: str, endpoint: Endpoint, options: ModelOptions, capabilities: Capabilities, server: ServerInfo
    ) -> None:
        self._endpoint = endpoint
        self._capabilities = capabilities
        self._chats = options.chat is not False
        self.connection = Connection(endpoint, options.timeout or _TIMEOUT_SECONDS)
        self.retries = RetryPolicy(model, endpoint, options, has_worked=bool(capabilities.get("answered")))
        protocol = protocol_for(model, endpoint, options)
        self._generator = Generator(protocol, self.connection, self.retries, capabilities, options)
        self.scorer = Scorer(model, self.connection, self.retries, capabilities)
        self.llama_cpp = self.truncation = None
        if known := server.properties:
            tokenizer = ServerTokenizer(self._post_to_root, known["bos_token"], known["eos_token"], None)
            self.llama_cpp = ServerEngine(self._post_to_root, tokenizer, known["context"], options)
        elif not endpoint.only_generates:  # a provider refuses what is too long
            self.truncation = TruncationDetector(self._generator.count_tokens, known_to_cut=server.software == OLLAMA)

    def ask(self, request: Request) -> Output:
        """Give the request's output. A prompt that is refused as too long loses whole shots, from the first."""
        shots = len(request.prompt.shots)
        while True:
            try:
                if self.llama_cpp and isinstance(request, ScoreRequest):
                    ready: dict[int, Any] = {}
                    self.llama_cpp.answer([request], ready.update)
                    return cast(Output, ready[0])
                output = self.scorer.score(request) if isinstance(request, ScoreRequest) else self._generate(request)
            except ApiError as error:
                if error.cause is Cause.TOO_LONG and request.prompt.shots:
                    request = replace(request, prompt=request.prompt.without_first_shot())
                    continue
                output = Output(status=_STATUSES.get(error.cause, "failed"), error=error.reason)
            prompt, dropped = request.prompt, shots - len(request.prompt.shots)
            if self._chats and isinstance(request, GenerateRequest) and (prompt.shots or prompt.system):
                transcript = "\n\n".join(f"[{one['role']}]\n{one['content']}" for one in prompt.messages())
                return replace(output, input=transcript, dropped_shots=dropped)
            return replace(output, input=prompt.plain() if dropped else None, dropped_shots=dropped)

    def _generate(self, request: GenerateRequest) -> Output:
        # Once the server is known to cut, finding out first is quicker than a reply that is then thrown away.
        if checks_first := self.truncation and self.truncation.found:
            self._refuse_if_cut(request, None)
        replies = self._generator.generate(request)
        reply = replies[-1]
        if not checks_first:
            self._refuse_if_cut(request, reply.input_tokens)
        return Output(
            status=reply.status,
            text=reply.text and self._endpoint.hide_in_reply(reply.text),
            input_tokens=sum(paid.input_tokens for paid in replies),
            output_tokens=sum(paid.output_tokens for paid in replies),
        )

    def _refuse_if_cut(self, request: GenerateRequest, tokens: int | None) -> None:
        if self.truncation and self.truncation.is_cut(request, tokens):
            self._capabilities.update(cuts=True)
            raise ApiError(Cause.TOO_LONG, "the prompt is longer than the model's context, and the server cuts it")

    def _post_to_root(self, route: str, body: Json) -> Json:
        return self.retries.send(lambda: self.connection.send(self._endpoint.root + route, body))
