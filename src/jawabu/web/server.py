"""`jawabu.serve`."""

import logging
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from jawabu.core.errors import UsageError
from jawabu.core.options import PathName, check_positive, optional_path
from jawabu.web.address import DEFAULT_HOST, DEFAULT_PORT, Address, as_ip, origin, remember_url
from jawabu.web.limits import MODEL_TIMEOUT_SECONDS
from jawabu.web.setup import setup_django

_log = logging.getLogger("jawabu")


def serve(
    *,
    index: PathName | None = None,
    model: str | None = None,
    runs: PathName | None = None,
    rerank: str | None = None,
    rerank_depth: int | None = None,
    min_confidence: float | None = None,
    timeout: float | None = None,
    host: str = DEFAULT_HOST,
    port: int = DEFAULT_PORT,
    public_url: str | None = None,
    questions_per_minute: int | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
    trust_remote_code: bool = False,
    cache: bool = True,
    ready: Callable[[Address], object] | None = None,
) -> None:
    """Run the web app until it is interrupted.

    Args:
        index: The folder of an index to answer questions from.
        model: The spec of the model that reads the passages. Default: the best sentence is the answer.
        runs: A folder of runs to show.
        rerank: The spec of a cross-encoder that reranks the best passages.
        rerank_depth: How many passages the reranker sees.
        min_confidence: The confidence, from 0 to 1, below which no answer is given.
        timeout: The seconds that a question waits for the model. Default: 30.
        host: The address to listen on. Any but the default needs accounts.
        port: The port to listen on. 0 takes any free one.
        public_url: The address of the server behind a proxy.
        questions_per_minute: The limit for each person. Default: 6,000, or 600 with a model.
        base_url: The address of a hosted model's server.
        api_key_env: The environment variable that holds its API key.
        device: The device for local models, such as cpu or cuda.
        dtype: The type of a local model's weights, such as bfloat16.
        trust_remote_code: Whether a model's own Python code may run.
        cache: Whether the model's replies are cached.
        ready: A function that is called with the address once the server takes requests.
    """
    check_positive(questions_per_minute=questions_per_minute, rerank_depth=rerank_depth, timeout=timeout)
    for flag, value in (("--model", model), ("--rerank", rerank), ("--min-confidence", min_confidence)):
        if value is not None and index is None:
            raise UsageError(f"{flag} needs passages to answer from", "Add --index DIR.")
    if rerank_depth is not None and rerank is None:
        raise UsageError("--rerank-depth is about a reranker", "Name one with --rerank hf:NAME.")
    runs_folder = _runs_folder(runs)
    public_url = None if public_url is None else origin(public_url)
    setup_django("jawabu serve")
    from django.core.management import call_command
    from django.urls import reverse

    from jawabu.web.ask.service import AskService
    from jawabu.web.http_server import bind, create_http_server
    from jawabu.web.runs.folder import RunsFolder

    host = host.strip("[] ").lower()
    with ExitStack() as resources:
        listening = resources.enter_context(bind(host, port))
        address = Address(host, listening.getsockname()[1], public_url)
        service = None
        if folder := optional_path(index):
            service = AskService(
                per_minute=questions_per_minute,
                folder=folder,
                model=model,
                rerank=rerank,
                rerank_depth=rerank_depth,
                min_confidence=min_confidence,
                timeout=timeout or MODEL_TIMEOUT_SECONDS,
                base_url=base_url,
                api_key_env=api_key_env,
                device=device,
                dtype=dtype,
                trust_remote_code=trust_remote_code,
                cache=cache,
            )
            resources.enter_context(closing(service)).warm_up()
        _configure(address, JAWABU_ASK_SERVICE=service, JAWABU_RUNS=runs_folder and RunsFolder(runs_folder))
        call_command("clearsessions")
        reverse("home")  # imports every view, which the first request would wait for
        remember_url(address.url)
        _warn_of(address)
        server = create_http_server(listening, https=address.is_https)
        if ready:
            ready(address)
        server.run()


def check_deployment(*, host: str = DEFAULT_HOST, public_url: str | None = None) -> list[str]:
    """Give the problems that Django's deployment check finds in a server with these options."""
    address = Address(host, public_url=None if public_url is None else origin(public_url))
    setup_django("jawabu serve")
    from django.core.checks import run_checks

    _configure(address)
    return [f"{problem.id}: {problem.msg}" for problem in run_checks(include_deployment_checks=True)]


def _runs_folder(runs: PathName | None) -> Path | None:
    folder = optional_path(runs)
    # The first evaluation will make ./runs.
    if folder and not folder.is_dir() and (folder.exists() or folder.resolve() != Path("runs").resolve()):
        raise UsageError(f"--runs names {folder}, which is not a folder", "Name the folder that holds the runs.")
    return folder


def _configure(address: Address, **more: object) -> None:
    from django.conf import settings

    for name, value in (address.django_settings() | more).items():
        setattr(settings, name, value)


def _warn_of(address: Address) -> None:
    from django.contrib.auth.models import User

    if address.is_private:
        return
    if not User.objects.exists():
        _log.warning("nobody can log in yet. Make the first administrator with: jawabu users create NAME --admin")
    number = as_ip(address.host)
    if not address.is_https:
        _log.warning("without HTTPS, passwords cross the network in the clear. See docs/web.md.")
    elif number and not number.is_loopback:
        _log.warning(f"port {address.port} speaks plain HTTP: let only the proxy reach it.")
