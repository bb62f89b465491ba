"""Retrieval: is the answer, or a gold passage, among the best passages? There is no prompt and nothing to parse."""

import re
from dataclasses import dataclass

from jawabu.core.errors import UsageError
from jawabu.data.items import Found, RetrievalItem
from jawabu.data.trec import spellings
from jawabu.metrics.retrieval import ArabicMatcher, DprMatcher, Matcher, ndcg, recall, reciprocal_rank

USUAL_TOP_K = 100
_CUT_OFFS = (1, 10, 20, 50, 100)  # those of the ArabicaQA paper's table 6
_GRADED_CUT_OFF = 10
_PASSAGE_NUMBER = re.compile(r"#\d+$")


@dataclass(frozen=True, slots=True)
class Judgement:
    scores: dict[str, float]
    answer_ranks: tuple[int, ...] | None
    """From 1, the passages that hold an answer. None where none was looked for."""
    gold_ranks: tuple[int, ...] | None

    @property
    def correct(self) -> bool:
        return 1 in ((self.gold_ranks if self.answer_ranks is None else self.answer_ranks) or ())


def choose_matcher(name: str, language: str) -> Matcher:
    if name not in ("dpr", "arabic"):
        raise UsageError(f"--normalize cannot be {name!r} for retrieval", "Use dpr (the paper's rule) or arabic.")
    return DprMatcher() if name == "dpr" else ArabicMatcher(language)


class Retrieval:
    name = "retrieval"

    def __init__(self, top_k: int, matcher: Matcher | None) -> None:
        """Without a matcher, as where the passages' texts are not known, only gold passages are scored."""
        self.top_k = top_k
        self.matcher = matcher
        self._cut_offs = sorted({top_k, *(k for k in _CUT_OFFS if k <= top_k)})
        self._graded = top_k >= _GRADED_CUT_OFF

    @property
    def metrics(self) -> list[str]:
        """The first that a cell has is its main one."""
        graded = [f"ndcg_{_GRADED_CUT_OFF}", f"mrr_{_GRADED_CUT_OFF}"] * self._graded
        return [*(f"top_{k}" for k in self._cut_offs), *graded, *(f"recall_{k}" for k in self._cut_offs)]

    def judge(self, item: RetrievalItem) -> Judgement:
        """A question has only the scores for which it has something to find."""
        scores: dict[str, float] = {}
        answer_ranks = gold_ranks = None
        if item.answers and self.matcher:
            answer_ranks = tuple(self.matcher.holding((passage.text for passage in item.passages), item.answers))
            scores |= {f"top_{k}": float(bool(answer_ranks) and answer_ranks[0] <= k) for k in self._cut_offs}
        if item.judged:
            gains = _gains(item)
            gold_ranks = tuple(rank for rank, gain in enumerate(gains, 1) if gain)
            if self._graded:
                scores[f"ndcg_{_GRADED_CUT_OFF}"] = ndcg(gains, item.relevance.values(), _GRADED_CUT_OFF)
                scores[f"mrr_{_GRADED_CUT_OFF}"] = reciprocal_rank(gains, _GRADED_CUT_OFF)
            scores |= {f"recall_{k}": recall(gains, len(item.passage_ids), k) for k in self._cut_offs}
        return Judgement(scores, answer_ranks, gold_ranks)


def _gains(item: RetrievalItem) -> list[int]:
    """A gold id counts once: for the passage that has it, or for the best passage of the document that has it."""
    unfound = item.relevance
    names = {name: id for id in unfound for name in spellings(id)} | {id: id for id in unfound}
    gains = []
    for passage in item.passages:
        id = (names.get(passage.id) or names.get(_document(passage))) if unfound else None
        gains.append(unfound.pop(id, 0) if id else 0)
    return gains


def _document(passage: Found) -> str:
    """Where a file does not say: an index numbers a document's passages as doc#1, doc#2, and DPR writes wiki:7."""
    return passage.document or _PASSAGE_NUMBER.sub("", passage.id.removeprefix("wiki:"))
