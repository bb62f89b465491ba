"""Evaluation for Arabic and African-language NLP. What this module does not export is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from jawabu.core.errors import DataError, JawabuError, MissingExtraError, ModelError, StorageError, UsageError
from jawabu.core.version import __version__

if TYPE_CHECKING:
    from jawabu.evaluation.api import evaluate
    from jawabu.evaluation.catalogue import list_languages, list_tasks
    from jawabu.evaluation.run import Run, load_run

__all__ = [
    "DataError",
    "JawabuError",
    "MissingExtraError",
    "ModelError",
    "Run",
    "StorageError",
    "UsageError",
    "__version__",
    "evaluate",
    "list_languages",
    "list_tasks",
    "load_run",
]

# Imported on first use, so that the command starts quickly.
_HOMES = {
    "Run": "evaluation.run",
    "evaluate": "evaluation.api",
    "list_languages": "evaluation.catalogue",
    "list_tasks": "evaluation.catalogue",
    "load_run": "evaluation.run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'jawabu' has no attribute {name!r}")
    return getattr(import_module(f"jawabu.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
