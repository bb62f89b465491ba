"""`jawabu serve`."""

import typer

import jawabu


def serve_command(host: str = "127.0.0.1", port: int = 8000, public_url: str | None = None) -> None:
    """Start the web app."""
    jawabu.serve(host=host, port=port, public_url=public_url, ready=lambda url: typer.echo(f"Serving on {url}"))
