"""A question with a free answer, from its own passage, from retrieved ones, or from none."""

from collections.abc import Sequence

from jawabu.data.items import ReadingItem, RetrievalItem
from jawabu.metrics.reading import METRICS, Rule
from jawabu.models.requests import ReadRequest, cut_at_stop
from jawabu.tasks.base import Reply, TaskKind
from jawabu.tasks.templates import Template
from jawabu.text.answer_reader import read_answer

Question = ReadingItem | RetrievalItem

READING = "reading"
OPEN_QA = "open-qa"
ANSWER_KINDS = (READING, OPEN_QA)
ANSWER_TOKENS = 256


class Reading(TaskKind[Question]):
    metrics = METRICS
    field_names = ("context", "passages", "question", "title", "unanswerable")

    def __init__(self, name: str, rule: Rule, *, unanswerable: bool = False) -> None:
        """With `unanswerable`, the built-in prompts say how to reply when there is no answer."""
        self.name = name
        self.rule = rule
        self.unanswerable = unanswerable

    def fields(self, item: Question) -> dict[str, object]:
        titles, texts = passages_of(item)
        # Retrieved passages are cut from their articles, and often name their subject only in the title.
        titled = ["\n".join(filter(None, parts)) for parts in zip(titles, texts, strict=True)]
        return {
            "context": item.context if isinstance(item, ReadingItem) else "\n\n".join(titled),
            "passages": texts,
            "question": item.question,
            "title": titles[0] if titles else "",
            "unanswerable": self.unanswerable,
        }

    def shot_answer(self, item: Question, template: Template) -> str:
        return item.answers[0] if item.answers else template.no_answer

    def parse(self, reply: Reply, item: Question, template: Template) -> str | None:
        answer = read_answer(reply.text, passages_of(item)[1], reply.language)
        if answer is None:
            return None
        answer = cut_at_stop(answer, template.stop).strip()
        return "" if answer.rstrip(".").casefold() == template.no_answer.casefold() else answer

    def score(self, item: Question, prediction: str | None, reply: str) -> dict[str, float]:
        return self.rule.score(prediction, item.answers)


def passages_of(item: Question) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Their titles, and their texts."""
    if isinstance(item, ReadingItem):
        return (item.title,), (item.context,)
    return tuple(one.title for one in item.passages), tuple(one.text for one in item.passages)


def read_request(item: Question, language: str, max_tokens: int | None) -> ReadRequest:
    titles, texts = passages_of(item)
    return ReadRequest(item.question, texts, titles, language, max_tokens)


def default_prompt(questions: Sequence[str]) -> str:
    """Arabic for questions in Arabic script, else English."""
    letters = [letter for question in questions[:100] for letter in question if letter.isalpha()]
    return "arabic" if 2 * sum("\u0600" <= letter <= "\u06ff" for letter in letters) > len(letters) else "english"
