"""What a server says that it serves under a model's name, so that other weights get other cache keys."""

import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from jawabu.core.hashing import digest
from jawabu.models.hosted.capabilities import Capabilities
from jawabu.models.hosted.connection import Connection
from jawabu.models.hosted.endpoint import Endpoint
from jawabu.models.hosted.errors import ApiError, Cause, Json
from jawabu.models.local.checkpoint import folder_digest, remembered_digest

OLLAMA, LLAMA_CPP = "ollama", "llama.cpp"

_TIMEOUT_SECONDS = 10
_SECONDS_IN_A_DAY = 86_400
# Lists of models also hold what changes from one request or day to the next, such as prices.
_TELLING = ("root", "parent", "max_model_len", "meta", "digest", "sha", "revision", "quantization")
_TELLING_PROPERTIES = ("model_path", "build_info", "chat_template")


class ServerInfo(NamedTuple):
    version: str = ""
    """Empty where the model's name and address are all that the cache knows it by."""
    software: str = ""
    properties: Json | None = None
    """Of a llama.cpp server, which can score by its own routes: its `context`, `bos_token` and `eos_token`."""


def find_server_info(endpoint: Endpoint, model: str, capabilities: Capabilities, *, may_ask: bool) -> ServerInfo:
    """Ask the server what it serves. If it cannot be asked, give what it last said, so a cached run needs none."""
    if may_ask and (endpoint.key or not endpoint.key_required):
        endpoint.check_key()
        with suppress(ApiError), closing(Connection(endpoint, _TIMEOUT_SECONDS)) as connection:
            version, software, properties = _ask(connection, endpoint, model)
            # Replies from before the server was first asked stay valid, but for those that Ollama may have cut.
            if capabilities.get("answered") and capabilities.get("served") is None and software != OLLAMA:
                capabilities.update(served_at_first=version)
            capabilities.update(served=version, software=software, properties=properties)
    version = str(capabilities.get("served") or "")
    known = capabilities.get("properties")
    version = "" if version == capabilities.get("served_at_first") else version
    return ServerInfo(version, str(capabilities.get("software") or ""), known if isinstance(known, dict) else None)


def _ask(connection: Connection, endpoint: Endpoint, model: str) -> ServerInfo:
    def get(url: str) -> Json:
        try:
            return connection.send(url)
        except ApiError as error:
            if error.cause in (Cause.NO_ROUTE, Cause.UNKNOWN_MODEL, Cause.WEB_PAGE, Cause.REJECTED, Cause.FORBIDDEN):
                return {}
            raise

    listing = next(filter(None, (get(f"{base}/models") for base in endpoint.bases)), {})
    entry = _entry(listing.get("data"), "id", model)
    facts = {name: entry[name] for name in _TELLING if entry.get(name)}
    if not _is_named(entry.get("id", model), model):
        facts["id"] = entry["id"]
    software = {"llamacpp": LLAMA_CPP, "library": OLLAMA}.get(str(entry.get("owned_by")), "")
    properties = None
    if software == LLAMA_CPP:
        said = get(f"{endpoint.root}/props")
        facts |= {name: said.get(name) for name in _TELLING_PROPERTIES}
        facts["context"] = context = dict(said.get("default_generation_settings") or {}).get("n_ctx")
        if context:
            properties = {"context": context} | {name: said.get(name) for name in ("bos_token", "eos_token")}
    elif not facts and (tag := _entry(get(f"{endpoint.root}/api/tags").get("models"), "name", model)):
        software, facts = OLLAMA, {"digest": tag.get("digest")}
    # Many servers give the time of the request as the model's date.
    elif not facts and isinstance(made := entry.get("created"), int) and 0 < made < time.time() - _SECONDS_IN_A_DAY:
        facts["created"] = made
    if endpoint.is_loopback and (content := _content(facts.get("model_path") or facts.get("root"))):
        facts["content"] = content
    return ServerInfo(digest(facts)[:12] if facts else "", software, properties)


def _entry(listed: Any, key: str, model: str) -> Json:
    """Find the model in a server's list. A server with one model may answer to any name."""
    entries = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []
    named = [entry for entry in entries if _is_named(entry.get(key), model)] or entries
    return named[0] if len(named) == 1 else {}


def _is_named(name: object, model: str) -> bool:
    return str(name).lower() in (model.lower(), f"{model.lower()}:latest")  # Ollama ignores case


def _content(location: object) -> str:
    """Hash weights that lie on this machine, since training writes new ones of the same size to the same place."""
    path = Path(str(location))
    with suppress(OSError, ValueError):
        if path.suffix == ".gguf" and path.is_file():
            return remembered_digest(path)
        if path.is_absolute() and (path / "config.json").is_file():
            return folder_digest(path)
    return ""
