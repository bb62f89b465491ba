"""Evaluation for Arabic and African-language NLP. What this module does not export is private."""

from importlib import import_module
from typing import TYPE_CHECKING

from jawabu.core.errors import DataError, JawabuError, MissingExtraError, ModelError, StorageError, UsageError
from jawabu.core.version import __version__

if TYPE_CHECKING:
    from jawabu.evaluation.api import DryRun, evaluate
    from jawabu.evaluation.catalogue import list_languages, list_tasks
    from jawabu.evaluation.comparison import Comparison, compare
    from jawabu.evaluation.run import Run, load_run
    from jawabu.reporting.report import report
    from jawabu.retrieval.collection import Passage
    from jawabu.retrieval.index import Index
    from jawabu.translation.copies import TranslatedCopy, translate

__all__ = [
    "Comparison",
    "DataError",
    "DryRun",
    "Index",
    "JawabuError",
    "MissingExtraError",
    "ModelError",
    "Passage",
    "Run",
    "StorageError",
    "TranslatedCopy",
    "UsageError",
    "__version__",
    "compare",
    "evaluate",
    "list_languages",
    "list_tasks",
    "load_run",
    "report",
    "translate",
]

# Imported on first use, so that the command starts quickly.
_HOMES = {
    "Comparison": "evaluation.comparison",
    "DryRun": "evaluation.api",
    "Index": "retrieval.index",
    "Passage": "retrieval.collection",
    "Run": "evaluation.run",
    "TranslatedCopy": "translation.copies",
    "compare": "evaluation.comparison",
    "evaluate": "evaluation.api",
    "list_languages": "evaluation.catalogue",
    "list_tasks": "evaluation.catalogue",
    "load_run": "evaluation.run",
    "report": "reporting.report",
    "translate": "translation.copies",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'jawabu' has no attribute {name!r}")
    return getattr(import_module(f"jawabu.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
