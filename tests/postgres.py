"""A real PostgreSQL in a temporary folder, for tests and benchmarks. It listens on a socket in that folder only."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import quote

import psycopg

_numbers = count(1)


def programs():
    """The folder of initdb and pg_ctl, or None. Debian keeps them off the path."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


@contextmanager
def running_postgres(durable=False):
    """Yields the URL of its first database."""
    owner = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory(prefix="jawabu-pg-") as folder:
        if owner:
            shutil.chown(folder, owner)

        def run(program, *arguments):
            command = [programs() / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=owner, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=jawabu", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        options = f"-k {folder} -c listen_addresses= -c fsync={'on' if durable else 'off'}"
        run("pg_ctl", "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield f"postgresql://jawabu@{quote(folder, safe='')}/postgres"
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


def new_database(url):
    """The URL of an empty database in the same PostgreSQL."""
    name = f"jawabu_{next(_numbers)}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url.rpartition('/')[0]}/{name}"
