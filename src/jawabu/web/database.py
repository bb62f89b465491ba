"""Where the server keeps its data: SQLite under JAWABU_HOME, or PostgreSQL by URL."""

import os
from pathlib import Path
from typing import Any

from jawabu.core.errors import UsageError
from jawabu.core.files import home
from jawabu.web.limits import DATABASE_WAIT_SECONDS

_REMEDY = "Write it as postgresql://USER:PASSWORD@HOST/DATABASE, with %40 for an @ in the password, and so on."


def web_home() -> Path:
    return home().absolute() / "web"


def database_settings() -> dict[str, Any]:
    url = os.environ.get("JAWABU_DATABASE_URL", "").strip()
    return (_postgresql(url) if url else _sqlite()) | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def _sqlite() -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": str(web_home() / "jawabu.sqlite3"),
        "OPTIONS": {
            # A transaction that takes its write lock late fails at once, where this one waits its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": DATABASE_WAIT_SECONDS,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def _postgresql(url: str) -> dict[str, Any]:
    import dj_database_url

    # The URL may hold a password, so no message quotes it.
    if not url.startswith(("postgres://", "postgresql://")):
        raise UsageError("JAWABU_DATABASE_URL is not the URL of a PostgreSQL database", _REMEDY)
    try:
        parsed: dict[str, Any] = dict(dj_database_url.parse(url))
    except ValueError:
        raise UsageError("JAWABU_DATABASE_URL cannot be read", _REMEDY) from None
    if not parsed["NAME"]:
        raise UsageError("JAWABU_DATABASE_URL names no database", _REMEDY)
    return parsed | {"OPTIONS": {"connect_timeout": 10} | parsed.get("OPTIONS", {})}
