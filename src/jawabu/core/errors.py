"""The errors that a user can mend. Each names its cause and, where there is one, the remedy."""

import errno
import re
from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike

from jawabu.core.terminal import printable

# torch raises a plain RuntimeError on a CPU and on Apple's GPUs, and the loader of a library an ImportError.
_NO_MEMORY = re.compile(
    r"out of memory|allocate memory|not enough memory|bad_alloc|alloc_failed|failed to map segment"
    r"|could not create a primitive$",  # oneDNN has no room for a kernel
    re.IGNORECASE,
)


def is_out_of_memory(error: BaseException) -> bool:
    """Tell whether Python, the system or a library such as torch raised this error for lack of memory."""
    if isinstance(error, OSError) and error.errno:
        return error.errno == errno.ENOMEM
    from_library = isinstance(error, RuntimeError | ImportError | OSError) and bool(_NO_MEMORY.search(str(error)))
    return from_library or isinstance(error, MemoryError)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Give the opening of a remedy that offers the known name nearest to a mistyped one, or nothing if none is near."""
    return "".join(f"Did you mean {near}? " for near in get_close_matches(name, known, n=1))


class JawabuError(Exception):
    """Bad usage or bad input. The command shows it as one message and exits with code 2."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        """Make the error.

        Args:
            cause: What is wrong.
            remedy: What the user can do about it.
        """
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        cause = self.cause if self.cause.endswith((".", "?", "!")) else f"{self.cause}."
        return printable(f"{cause} {self.remedy}".rstrip())


class UsageError(JawabuError):
    """An option has a value that cannot work."""


class DataError(JawabuError):
    """A file cannot be read, or holds something that it should not."""

    @classmethod
    def at(cls, path: str | PathLike[str], cause: str, remedy: str = "", *, place: str = "") -> "DataError":
        """Make an error that names a file and a `place` as an editor shows it, such as "line 41" or "row 7"."""
        return cls(f"{path}{f', {place}' if place else ''}: {cause}", remedy)


class ModelError(JawabuError):
    """A model cannot be found, loaded or reached, or cannot do what was asked."""


class StorageError(JawabuError):
    """Something of jawabu's own cannot be written or opened: a full disk, a damaged cache, a newer format."""


class ClusterError(JawabuError):
    """A scheduler cannot be reached, or its workers cannot do the work."""

    @classmethod
    def not_shared(cls, path: str | PathLike[str]) -> "ClusterError":
        return cls(
            f"{path} is missing or has other contents",
            "The workers must see it under the same path as this command. Put it on a shared disk.",
        )


class MissingExtraError(JawabuError):
    """An optional part of jawabu is not installed."""
