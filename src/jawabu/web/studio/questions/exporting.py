"""The accepted questions as files, split by article."""

import logging
from operator import itemgetter
from pathlib import Path

from django.utils.translation import gettext as _

from jawabu.checks.files import question_key
from jawabu.core.errors import UsageError
from jawabu.data.items import ReadingItem, reading_item
from jawabu.data.splitting import SHARES, assign_splits
from jawabu.data.squad_writing import write_open_domain, write_squad
from jawabu.data.tables.writing import write_table
from jawabu.reporting.grouping import grouped
from jawabu.web.studio.cards import write_card
from jawabu.web.studio.models import Project, State
from jawabu.web.studio.questions.card import card, split_counts
from jawabu.web.studio.questions.models import CRITERIA, Paragraph, Question, Stage
from jawabu.web.studio.questions.ratings import current_ratings, rating_table

_log = logging.getLogger("jawabu")
_SEED = 0


def export(project: Project, out: Path) -> list[Path]:
    # Questions first: a paragraph that has an accepted one cannot be missing from the later query.
    questions = list(Question.objects.filter(project=project, state=State.ACCEPTED).order_by("paragraph", "pk"))
    if not questions:
        raise UsageError(_("No question has been accepted yet."), _("Only accepted questions are exported."))
    paragraphs = Paragraph.objects.filter(project=project).select_related("article").order_by("pk").in_bulk()
    for question in questions:
        question.paragraph = paragraphs[question.paragraph_id]
    language = project.setup.language
    names = assign_splits(list(map(_split_keys, questions)), SHARES, _SEED)
    files, counts = [], {}
    for split in SHARES:
        own = [question for question, name in zip(questions, names, strict=True) if name == split]
        if not own:
            _log.warning(f"there is no {split} split, since too few articles have an accepted question.")
            continue
        duplicates = grouped(own, lambda question: (question.paragraph_id, question_key(question.text))).values()
        files.append(path := out / "reading" / language / f"{split}.json")
        write_squad(
            path, [_item(*same) for same in duplicates], {_id(same[0]): _extras(same[0]) for same in duplicates}
        )
        open_domain = _write_open_domain(path := out / "open-domain" / language / f"{split}.jsonl", own)
        if open_domain:
            files.append(path)
        counts[split] = split_counts([same[0] for same in duplicates], open_domain)

    files.append(path := out / "corpus.jsonl")
    write_table(path, [_passage(one) for one in paragraphs.values() if one.state != Stage.REJECTED])
    if ratings := current_ratings(project):
        rows = [
            {"id": f"q{one['question']}", "rater": number} | {name: one[name] for name in CRITERIA}
            for number, own in enumerate(grouped(ratings, itemgetter("rater__username")).values(), 1)
            for one in own
        ]
        files.append(path := out / "ratings.csv")
        write_table(path, rows)
    files.append(path := out / "README.md")
    write_card(path, project, card(project, counts, questions, rating_table(ratings)))
    return files


def _split_keys(question: Question) -> list[str]:
    """Give the keys that keep a question in one split: its article's, and its own if it is open-domain."""
    article = question.paragraph.article.key
    return [article, f"question {question.fingerprint}"] if question.open_domain else [article]


def _write_open_domain(path: Path, questions: list[Question]) -> int:
    """Write the open-domain questions and count the rows. One that several paragraphs answer is one row."""
    duplicates = grouped((one for one in questions if one.open_domain), lambda one: question_key(one.text)).values()
    items = [_item(*same) for same in duplicates]
    extras = {
        _id(same[0]): {"passage_ids": [_passage_id(one.paragraph) for one in same], "how_checked": same[0].how_checked}
        for same in duplicates
    }
    return write_open_domain(path, items, extras)


def _item(question: Question, *duplicates: Question) -> ReadingItem:
    answered = [one for one in (question, *duplicates) if one.start is not None]
    return reading_item(
        question.paragraph.text,
        question.text,
        tuple(one.answer for one in answered),
        id=_id(question),
        title=question.paragraph.article.title or f"Article {question.paragraph.article_id}",
        starts=tuple(one.start for one in answered),
        answer_type=question.answer_type,
    )


def _extras(question: Question) -> dict[str, object]:
    extras = {
        "open_domain": question.open_domain,
        "article.url": question.paragraph.article.url or None,
        "paragraph.passage_id": _passage_id(question.paragraph),
    }
    return {name: value for name, value in extras.items() if value is not None}


def _passage(paragraph: Paragraph) -> dict[str, object]:
    article = paragraph.article
    return {"id": _passage_id(paragraph), "title": article.title, "text": paragraph.text, "url": article.url}


def _id(question: Question) -> str:
    return f"q{question.pk}"


def _passage_id(paragraph: Paragraph) -> str:
    return f"p{paragraph.pk}"
