"""Content hashes, and the seeded orders that are built on them."""

import hashlib
import json
from pathlib import Path


def digest(value: object) -> str:
    """SHA-256 of a value made of JSON's types, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def seeded_number(seed: int, *names: object) -> int:
    """A random number that depends only on its arguments, so it is the same on every machine and Python."""
    return int(digest([seed, *names])[:16], 16)
