"""`jawabu.Index`: build, update and search."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jawabu.core.errors import DataError, UsageError
from jawabu.core.limits import MAX_QUESTION_CHARACTERS
from jawabu.core.options import PathName, check_positive, several
from jawabu.core.progress import progress as progress_of
from jawabu.core.progress import progress_shown
from jawabu.retrieval.collection import Collection, Passage
from jawabu.retrieval.filters import Where, allowed_rows, parse_conditions
from jawabu.retrieval.retrievers import Retrievers
from jawabu.retrieval.store.manifest import Manifest
from jawabu.retrieval.store.segment import MAX_ROWS

if TYPE_CHECKING:
    from jawabu.retrieval.store.updating import Changes

Corpus = PathName | Iterable[PathName]

_log = logging.getLogger("jawabu")


class Index:
    """Passages that can be searched. One object can serve several threads."""

    def __init__(self, collection: Collection) -> None:
        self._use(collection)

    @classmethod
    def open(cls, path: PathName) -> "Index":
        return cls(Collection.open(Path(path).expanduser()))

    @classmethod
    def build(
        cls,
        corpus: Corpus,
        out: PathName,
        *,
        language: str,
        words: int = 100,
        split: bool = True,
        keep_marks: bool = False,
        encoding: str | None = None,
        segment_size: int = MAX_ROWS,
        progress: bool = True,
    ) -> "Index":
        """Index files or folders. An index that is at `out` stays whole until the new one replaces it."""
        from jawabu.retrieval.store import building
        from jawabu.text.languages import resolve_code

        check_positive(words=words, segment_size=segment_size)
        folder = Path(out).expanduser()
        manifest = Manifest(language=resolve_code(language), words=words, split=split, keep_marks=keep_marks)
        with progress_shown(progress):
            batches = _read(corpus, folder, manifest, encoding)
            with building.claimed(folder):
                segments = building.write_segments(folder, manifest, batches, segment_size)
                if not segments:
                    raise DataError("the corpus has no text", "See docs/corpora.md for the formats that are read.")
                return cls(_finish(folder, manifest.model_copy(update={"segments": tuple(segments)})))

    def update(
        self,
        corpus: Corpus = (),
        *,
        remove: str | Iterable[str] = (),
        prune: bool = False,
        encoding: str | None = None,
        segment_size: int = MAX_ROWS,
        progress: bool = True,
    ) -> "Changes":
        """Add the corpus's documents, each in place of any with its id, and remove the documents in `remove`.

        With `prune`, every document that is not in the corpus is removed.
        """
        from jawabu.retrieval.store import building
        from jawabu.retrieval.store.updating import updated

        check_positive(segment_size=segment_size)
        if prune and not corpus:
            raise UsageError("--prune with no corpus would empty the index", "Name the whole corpus.")
        with progress_shown(progress), building.claimed(self.path):
            old = Collection.open(self.path)
            batches = _read(corpus, self.path, old.manifest, encoding)
            manifest, changes = updated(old, batches, several(remove), prune, min(segment_size, MAX_ROWS))
            self._use(_finish(self.path, manifest))
        return changes

    def search(self, question: str, top_k: int = 10, *, retriever: str = "auto", where: Where = None) -> list[Passage]:
        """The best passages, best first. `where` is like "year>=2020", a list of such, or a dict of values."""
        return next(self.search_many([question], top_k, retriever=retriever, where=where))

    def search_many(
        self, questions: Sequence[str], top_k: int = 10, *, retriever: str = "auto", where: Where = None
    ) -> Iterator[list[Passage]]:
        """As `search`, for each question in turn. Models get the questions in batches."""
        check_positive(top_k=top_k)
        if any(len(question) > MAX_QUESTION_CHARACTERS for question in questions):
            raise UsageError(f"a question may have up to {MAX_QUESTION_CHARACTERS:,} characters")
        collection, retrievers, masks = self._state
        allowed = masks(parse_conditions(where)) if where else collection.live
        return map(collection.passages, retrievers.get(retriever).rank(questions, top_k, allowed))

    def identity(self, retriever: str = "auto") -> dict[str, str]:
        """All that could change a ranking, for a signature."""
        collection, retrievers, _ = self._state
        return {"retriever": retrievers.resolve(retriever), "index": collection.manifest.version}

    def check_settings(self, **settings: object) -> None:
        """Refuse a value of `build`'s options that the index was not built with."""
        from jawabu.text.languages import resolve_code

        for name, value in settings.items():
            built = getattr(self._collection.manifest, name)
            if built != (resolve_code(str(value)) if name == "language" else value):
                raise UsageError(
                    f"{self.path} was built with {name} {built}", "Leave that option out, or build it anew."
                )

    def matches(self, text: str, question: str) -> list[tuple[int, int]]:
        """Where a text has the question's words: each start and end in code points, as for a slice."""
        return list(self._collection.analyzer.matches(text, question))

    @property
    def path(self) -> Path:
        return self._collection.folder

    @property
    def language(self) -> str:
        return self._collection.manifest.language

    def __len__(self) -> int:
        return self._collection.size

    def __repr__(self) -> str:
        return f"Index({str(self.path)!r}, language={self.language!r}, passages={len(self)})"

    @property
    def _collection(self) -> Collection:
        return self._state[0]

    def _use(self, collection: Collection) -> None:
        # One attribute, so that a search during an update sees the old index or the new one.
        masks = lru_cache(16)(lambda conditions: allowed_rows(collection, conditions))
        self._state = (collection, Retrievers(collection), masks)


def _read(corpus: Corpus, folder: Path, manifest: Manifest, encoding: str | None) -> Iterator[Any]:
    """Checks the paths at once, and reads them as the batches are taken."""
    from jawabu.data.corpora import corpus_bytes, read_passages

    paths = [Path(path).expanduser() for path in ([corpus] if isinstance(corpus, str | PathLike) else corpus)]
    for path in paths:
        if folder.resolve().is_relative_to(path.resolve()):
            raise UsageError(f"the index would be inside its own corpus, {path}", "Choose another folder for --out.")
    total = corpus_bytes(paths) if paths else 0

    def batches() -> Iterator[Any]:
        with progress_of("Indexing", total, unit="bytes") as advance:
            options = {"words": manifest.words, "split": manifest.split, "encoding": encoding}
            yield from read_passages(paths, report=_log.warning, advance=advance, **options)  # type: ignore[arg-type]

    return batches() if paths else iter(())


def _finish(folder: Path, manifest: Manifest) -> Collection:
    from jawabu.retrieval.store import building

    collection = Collection(folder, manifest)
    building.check_ids(collection)
    building.publish(folder, manifest)
    return collection
