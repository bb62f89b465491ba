"""`jawabu.serve`."""

from collections.abc import Callable

from jawabu.web.address import Address, origin
from jawabu.web.setup import setup_django


def serve(
    *, host: str = "127.0.0.1", port: int = 8000, public_url: str | None = None, ready: Callable[[str], None] = print
) -> None:
    setup_django("jawabu serve")
    from django.conf import settings

    from jawabu.web.listener import bind, http_server

    listening = bind(host, port)
    address = Address(host, listening.getsockname()[1], public_url and origin(public_url))
    for name, value in address.django_settings().items():
        setattr(settings, name, value)
    server = http_server(listening, https=address.is_https)
    ready(address.local_url)
    server.run()
