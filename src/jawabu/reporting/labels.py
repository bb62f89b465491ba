"""The words by which every table names a language, a variant, an outcome or a count."""

from collections.abc import Collection, Iterable, Sequence

from jawabu.data.layout import UNNAMED
from jawabu.evaluation.averages import average_name
from jawabu.evaluation.records import Result, ShotsUsed, Variant, shots_text
from jawabu.tasks.base import OUTCOMES
from jawabu.tasks.options import NO_PROMPT
from jawabu.text.languages import get_language

USUAL_PROMPTS = ("default", "anli", NO_PROMPT)
SOUND_ROWS = "sound rows"
SOUND_ROWS_MEANING = "Sound rows pass the audit's quick checks. A dash means that a language has no such row."


def joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def telling_details(details: Sequence[Sequence[str]]) -> list[str]:
    """For each of several things, those of its details that not all of them have, as one text."""
    return [joined(*(one for one in own if not all(one in others for others in details))) for own in details]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def counted_languages(codes: Collection[str]) -> str:
    """Among plain languages, a pair such as eng-swa counts as the language that it translates into."""
    if all("-" in code for code in codes):
        return counted(len(codes), "language pair")
    return counted(len({code.rpartition("-")[2] for code in codes}), "language")


def last_part(path: str) -> str:
    """The end of a path from any system, since the rest of it is nobody else's business."""
    return path.replace("\\", "/").rstrip("/").rpartition("/")[2]


def language_name(code: str) -> str:
    """The name of a language, or of a pair such as eng-swa."""
    if code == UNNAMED:
        return "Unnamed language"
    sides = code.split("-")
    names = [get_language(side).name for side in sides]
    return " to ".join(names) if len(sides) == 2 and names != sides else get_language(code).name


def language_label(code: str) -> str:
    name = language_name(code)
    return code if code in (name, UNNAMED) else f"{code} {name}"


def mean_name(languages: Sequence[str]) -> str:
    return language_name(languages[0]) if len(languages) == 1 else average_name(languages)


def passages_text(top_k: str, retriever: str) -> str:
    return "closed book" if top_k == "0" else f"top {top_k} of {retriever}"


def variant_details(variant: Variant, among: Collection[Variant], used: Iterable[ShotsUsed]) -> list[str]:
    """What is unusual about a variant, or tells it from others of its task. `used` has its results' `shots_used`."""
    siblings = [other for other in among if other.task == variant.task]
    details = []
    if variant.setting != "in-language" or len({other.setting for other in siblings}) > 1:
        details.append(variant.setting)
    if variant.prompt not in USUAL_PROMPTS or len({other.prompt for other in siblings}) > 1:
        details.append(variant.prompt)
    if any(other.shots for other in siblings):
        details.append(shots_text(variant.shots, used))
    if variant.seed is not None and len({other.seed for other in siblings} - {None}) > 1:
        details.append(f"seed {variant.seed}")
    return details


def details_in_run(variant: Variant, results: Sequence[Result]) -> list[str]:
    """`variant_details` for one of the variants of a run's results."""
    siblings = [result for result in results if result.task == variant.task]
    used = [result.shots_used for result in siblings if result.variant == variant]
    return variant_details(variant, {result.variant for result in siblings}, used)


def possible_outcomes(results: Iterable[Result]) -> list[str]:
    """The outcomes that these results' items can have. Where they are scored, they are neither correct nor wrong."""
    possible = {
        name
        for result in results
        for name, count in result.outcomes.items()
        if count or "scored" not in result.outcomes or name not in ("correct", "wrong")
    }
    return sorted(possible, key=lambda name: (name != "scored", OUTCOMES.index(name)))
