"""Static files, served from the package with no build step."""

from functools import cache
from pathlib import Path

from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage

from jawabu.core.hashing import file_digest


class VersionedAssets(StaticFilesStorage):
    """A URL changes with its file, so a browser never pairs a new page with an old script."""

    def url(self, name: str | None) -> str:
        return f"{super().url(name)}?v={_version(name)}"


@cache
def _version(name: str) -> str:
    found = finders.find(name)
    if not found:
        raise FileNotFoundError(f"no app has the static file {name}")
    return file_digest(Path(found))[:8]
