"""The data card of an export."""

from collections.abc import Iterator, Mapping, Sequence

from django.utils import timezone

from jawabu.core.version import __version__
from jawabu.data.qa_labels import CONCISE, ELABORATE
from jawabu.reporting.formats.markdown import escape
from jawabu.text.languages import get_language
from jawabu.web.studio import cards
from jawabu.web.studio.contributions import count_states
from jawabu.web.studio.limits import MAX_PARAGRAPH_WORDS, MIN_PARAGRAPH_WORDS
from jawabu.web.studio.models import Project, State
from jawabu.web.studio.questions.models import CRITERIA, Question
from jawabu.web.studio.questions.ratings import RatingTable


def split_counts(questions: Sequence[Question], open_domain: int) -> dict[str, int]:
    return {
        "articles": len({question.paragraph.article_id for question in questions}),
        "paragraphs": len({question.paragraph_id for question in questions}),
        "questions": len(questions),
        "unanswerable": sum(question.start is None for question in questions),
        "concise": sum(question.answer_type == CONCISE for question in questions),
        "elaborate": sum(question.answer_type == ELABORATE for question in questions),
        "open-domain": open_domain,
    }


def card(
    project: Project, counts: Mapping[str, dict[str, int]], questions: Sequence[Question], ratings: RatingTable | None
) -> Iterator[str]:
    """Give the card's blocks. `counts` has the `split_counts` of each split."""
    language = project.setup.language
    known = get_language(language)
    yield f'---\nlanguage:\n- "{known.two_letter or language}"\ntask_categories:\n- question-answering\n---'
    yield f"# {escape(project.name)}"
    yield f"Questions and answers in {known.name}, exported by jawabu {__version__} on {timezone.now():%Y-%m-%d}."
    if project.model_written:
        yield "**This is a sample. Its text is model-written, and its reviews, labels and scores are model-labelled.**"
    yield from _contents(counts, language)
    yield from _making(project, questions)
    yield from _scores(ratings) if ratings else ()


def _contents(counts: Mapping[str, dict[str, int]], language: str) -> Iterator[str]:
    yield "## Contents"
    total = {name: sum(own[name] for own in counts.values()) for name in next(iter(counts.values()))}
    rows = {**counts, "all": total}
    yield cards.table(
        ["split", *total], ([split, *(f"{count:,}" for count in row.values())] for split, row in rows.items())
    )
    yield (
        "The splits are 70/15/15 by questions, as nearly as whole articles allow, and no article is in two. "
        "An export with more questions may split differently."
    )
    yield (
        f"- `reading/{language}/` is SQuAD 2.0. `answer_start` counts Unicode code points from 0.\n"
        f"- `open-domain/{language}/` has the questions that stand alone, where there are any.\n"
        "- `corpus.jsonl` has every paragraph that was not rejected, under the ids that `passage_ids` names."
    )


def _making(project: Project, questions: Sequence[Question]) -> Iterator[str]:
    states = count_states(Question.objects.filter(project=project, language=""))
    answered = [question for question in questions if question.start is not None]
    yield "## How it was made"
    yield (
        f"Articles were drawn at random, and their paragraphs of {MIN_PARAGRAPH_WORDS} to {MAX_PARAGRAPH_WORDS} words "
        "were kept. Each question was accepted by an account other than its writer's."
    )
    facts = {
        "Writers' accounts": len({question.author_id for question in questions}),
        "Reviewers' accounts": len({question.reviewer_id for question in questions}),
        "Questions left out as rejected or withdrawn": states[State.REJECTED],
        "Questions left out as still in review": states[State.SUBMITTED] + states[State.RETURNED],
        "Answered questions with no labels yet, which the open-domain files lack": sum(
            not question.answer_type for question in answered
        ),
    }
    yield "\n".join(f"- {name}: {count:,}" for name, count in facts.items())
    if project.guidelines:
        yield "The writers' guidelines:"
        yield "\n>\n".join(f"> {escape(line)}" for line in project.guidelines.splitlines() if line.strip())


def _scores(table: RatingTable) -> Iterator[str]:
    yield "## Scores"
    yield (
        f"Raters scored a random sample from 1 (very bad) to 5 (very good), blind to each other. Of its "
        f"{table.questions:,} scored questions, {table.shared:,} have two or more raters. `ratings.csv` has each score."
    )
    rows = [(f"Rater {number}", f"{rater.count:,}", rater.means) for number, rater in enumerate(table.raters, 1)]
    totals: list[tuple[str, str, Sequence[float | None]]] = [
        ("Average", "", table.average),
        ("Krippendorff's alpha (ordinal)", f"{table.shared:,}", table.alpha),
    ]
    yield cards.table(
        ["", "questions", *(str(label) for label, _meaning in CRITERIA.values())],
        (
            [name, count, *("not defined" if value is None else f"{value:.3f}" for value in values)]
            for name, count, values in (*rows, *totals)
        ),
    )
