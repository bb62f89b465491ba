"""Files that a page hands out."""

import mimetypes
import tempfile
from collections.abc import Callable
from pathlib import Path

from django.http import HttpResponse
from django.utils.http import content_disposition_header


def download(name: str, write: Callable[[Path], object]) -> HttpResponse:
    """`write` gets a temporary path with this name."""
    with tempfile.TemporaryDirectory() as scratch:
        write(path := Path(scratch, name))
        response = HttpResponse(path.read_bytes(), mimetypes.guess_type(name)[0] or "application/octet-stream")
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    return response
