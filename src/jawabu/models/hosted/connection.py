"""One request through the service's official SDK: JSON comes back, or a `ApiError`.

The SDKs' typed replies are not validated and compatible servers stray from them, so bodies are read as plain JSON.
"""

import json
import logging
import os
from importlib import import_module
from typing import Any

from jawabu.models.hosted.endpoint import Endpoint
from jawabu.models.hosted.errors import ApiError, Cause, Json, classify_error

_SECONDS_TO_CONNECT = 10
_NO_KEY = "none"  # the SDKs look for a key of their own unless they are given one
_FAILURES_TO_CONNECT = ("ConnectError", "ConnectTimeout", "ProxyError")


class Connection:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self.endpoint = endpoint
        self._timeout = timeout
        self._bases: dict[str, str] = {}
        self._sdk: Any = import_module(endpoint.service.sdk)
        client = self._sdk.Anthropic if endpoint.service.sdk == "anthropic" else self._sdk.OpenAI
        self._client = client(
            api_key=endpoint.key or _NO_KEY,
            base_url=endpoint.bases[0],
            default_query=endpoint.query,
            default_headers=self._headers(),
            timeout=self._sdk.Timeout(timeout, connect=min(timeout, _SECONDS_TO_CONNECT)),
            max_retries=0,  # `RetryPolicy` retries
            http_client=self._sdk.DefaultHttpxClient(trust_env=not endpoint.is_loopback),  # no proxy can reach it
        )
        self._logs = [logging.getLogger(name) for name in ("httpx2", f"{endpoint.service.sdk}._base_client")]
        for log in self._logs:
            log.addFilter(self._hide_secrets)

    def close(self) -> None:
        self._client.close()
        for log in self._logs:
            log.removeFilter(self._hide_secrets)

    def post(self, route: str, body: Json) -> Json:
        """Try the route under each base URL in turn, and remember the one that has it."""
        bases = (self._bases[route],) if route in self._bases else self.endpoint.bases
        for base in bases:
            try:
                reply = self.send(base + route, body)
                break
            except ApiError as error:
                if error.cause is not Cause.NO_ROUTE or base == bases[-1]:
                    raise
        self._bases[route] = base
        return reply

    def send(self, url: str, body: Json | None = None) -> Json:
        """Post the body to the URL, or get the URL if there is none."""
        try:
            text = (
                self._client.get(url, cast_to=str) if body is None else self._client.post(url, body=body, cast_to=str)
            )
        except self._sdk.APIStatusError as error:
            failure = classify_error(error.status_code, error.response.text, error.response.headers)
        except self._sdk.APIConnectionError as error:
            failure = self._network_error(error)
        except UnicodeEncodeError:
            failure = ApiError(Cause.REJECTED, "the prompt is not valid Unicode")
        else:
            return _read(text)
        raise failure  # out here, so that no traceback holds the SDK's error, which may quote the key

    def _network_error(self, error: Exception) -> ApiError:
        cause = error.__cause__ or error
        if type(cause).__name__ in _FAILURES_TO_CONNECT:
            return ApiError(Cause.UNREACHABLE, f"no connection: {cause}")
        if isinstance(error, self._sdk.APITimeoutError):
            return ApiError(Cause.TIMEOUT, f"timed out after {self._timeout:g} s")
        return ApiError(Cause.BROKEN, f"the connection broke: {cause}")

    def _headers(self) -> dict[str, object]:
        """Give the headers to send or omit. The SDKs would add some from the environment for any host."""
        endpoint, sdk = self.endpoint, self.endpoint.service.sdk
        headers: dict[str, object] = {}
        if not (endpoint.trusted and endpoint.service.url_variable):
            lines = os.environ.get(f"{sdk.upper()}_CUSTOM_HEADERS", "").split("\n")
            names = ["OpenAI-Organization", "OpenAI-Project", *(line.partition(":")[0].strip() for line in lines)]
            headers = {name: self._sdk.omit for name in names if name and name.lower() != "authorization"}
        login = f"Basic {endpoint.login}" if endpoint.login else f"Bearer {endpoint.key or _NO_KEY}"
        return headers | {"Authorization": login}

    def _hide_secrets(self, record: logging.LogRecord) -> bool:
        """Remove secrets from a log record, since the SDKs log each URL with its query."""
        record.msg, record.args = self.endpoint.hide_in_message(record.getMessage()), None
        return True


def _read(text: str) -> Json:
    if text.lstrip().startswith("<"):
        raise ApiError(Cause.WEB_PAGE, "a web page in place of the reply")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise ApiError(Cause.BROKEN, "the reply is not a JSON object")
    if body.get("error"):
        raise classify_error(200, text, {})
    return body
