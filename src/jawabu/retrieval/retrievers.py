"""The retrievers of one collection, by name. Each is made when it is first asked for."""

import threading
from collections.abc import Iterator, Sequence

import numpy as np

from jawabu.core.errors import UsageError
from jawabu.retrieval.collection import Collection, Masks, Ranking, Retriever
from jawabu.retrieval.lexical.bm25 import Bm25
from jawabu.retrieval.lexical.fused import Fused

NAMES = ("auto", "lexical", "bm25", "tfidf", "tfidf-bigram", "tfidf-hierarchical")


class Retrievers:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        self._bm25 = Bm25(collection)
        self._made: dict[str, Retriever] = {"bm25": self._bm25}
        self._lock = threading.RLock()

    def resolve(self, name: str) -> str:
        """The retriever that `name` stands for in this index."""
        name = name.strip().lower()
        if name not in NAMES:
            raise UsageError(f"unknown retriever {name!r}", f"Use one of: {', '.join(NAMES)}.")
        return "lexical" if name == "auto" else name

    def get(self, name: str) -> Retriever:
        name = self.resolve(name)
        with self._lock:
            if name not in self._made:
                self._made[name] = self._make(name)
        return self._made[name]

    def _make(self, name: str) -> Retriever:
        if not self._collection.size:
            return _Nothing()
        if name == "lexical":
            return Fused(self._collection, self._bm25)
        from jawabu.retrieval.lexical.tfidf import HierarchicalTfidf, Tfidf

        if name == "tfidf-hierarchical":
            return HierarchicalTfidf(self._collection)
        return Tfidf(self._collection, longest=2 if name == "tfidf-bigram" else 1)


class _Nothing:
    """For an index whose documents have all been removed."""

    def rank(self, questions: Sequence[str], top_k: int, allowed: Masks) -> Iterator[Ranking]:
        return (Ranking(np.empty(0, np.int64), np.empty(0, np.float32)) for _ in questions)
