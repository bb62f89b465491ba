"""The cells of a run of reading comprehension or of open-domain questions."""

from collections.abc import Iterator, Sequence

from jawabu.core.errors import UsageError
from jawabu.data.items import Dataset, Item
from jawabu.data.sources import Source, open_sources
from jawabu.evaluation import selection
from jawabu.evaluation.flags import checked
from jawabu.evaluation.plan import variants_of
from jawabu.evaluation.reading.cell import ReadingPlan
from jawabu.evaluation.settings import IN_LANGUAGE, Settings
from jawabu.metrics.reading import choose_rule
from jawabu.tasks.kinds import choose_templates
from jawabu.tasks.reading import READING, Question, Reading, default_prompt

_FOR_READING = ("--normalize", "--no-answer-threshold")


def plan_reading(settings: Settings) -> list[ReadingPlan]:
    for option in (option for option in settings.question_options if option not in _FOR_READING):
        raise UsageError(f"{option} is for retrieval and open-qa; reading has its passages", "Leave it out.")
    if settings.settings != (IN_LANGUAGE,):
        raise UsageError(
            "reading has no translate-test, since a translated passage need not hold the gold answer",
            "Leave out --setting and --translator.",
        )
    sources = open_sources(settings.tasks, settings.data, revision=settings.data_revision)
    plans: list[ReadingPlan] = []
    for source, languages in zip(sources, selection.choose_languages(sources, settings, IN_LANGUAGE), strict=True):
        datasets = [source.load(language, settings.split) for language in languages]
        plans += cells_of(source, datasets, selection.choose_items(datasets, settings), IN_LANGUAGE, settings)
    return plans


def cells_of(
    source: Source, datasets: Sequence[Dataset], chosen: Sequence[tuple[Item, ...]], setting: str, settings: Settings
) -> Iterator[ReadingPlan]:
    """`chosen` has the scored items of each data set."""
    defaults = {default_prompt([item.question for item in questions(dataset.items)]) for dataset in datasets}
    default = "arabic" if defaults == {"arabic"} else "english"
    names = [default if name.lower() == "default" else name for name in settings.prompts or ["default"]]
    templates = choose_templates([READING], names)[READING]
    for dataset, items, flags, notices in checked(source, datasets, chosen, settings):
        # Of the whole file, so that a sample gets the same prompt and rule.
        unanswerable = not all(item.answers for item in questions(dataset.items))
        rule = choose_rule(settings.normalize, dataset.language, unanswerable=unanswerable)
        notes = tuple(f"{source.task}{f' {dataset.language}' * (len(datasets) > 1)}: {note}" for note in dataset.notes)
        for cell, template, shots in variants_of(source, dataset, items, templates, setting, settings):
            yield ReadingPlan(
                cell=cell,
                kind=Reading(source.kind, rule, unanswerable=unanswerable),
                template=template,
                items=items,
                shots=shots,
                origin=dataset.origin,
                notices=(*filter(None, [source.notice]), *notes, *notices),
                flags=flags,
                settings=settings,
            )


def questions(items: Sequence[Item]) -> list[Question]:
    return [item for item in items if isinstance(item, Question)]
