"""Which languages and items a run scores, and which shots it shows."""

from collections.abc import Sequence

from jawabu.core.errors import UsageError, did_you_mean
from jawabu.core.hashing import seeded_number
from jawabu.data.items import Dataset, Item
from jawabu.data.layout import UNNAMED
from jawabu.data.sampling import sample_items
from jawabu.models.file_matching import comparable
from jawabu.tasks.options import PIVOT, TRANSLATE_TEST, Options
from jawabu.tasks.sources import Source
from jawabu.text.languages import all_languages, named_codes, wanted_codes

REFERENCE_LANGUAGES = ("eng", "fra")
"""They stand beside an average, never in it."""


def reading_order(code: str) -> tuple[bool, str]:
    return code not in REFERENCE_LANGUAGES, code


def choose_languages(sources: Sequence[Source], options: Options, setting: str) -> list[list[str]]:
    """Choose each source's languages. A named one may be missing from some tasks, but not from all."""
    asked = options.languages or ("all",)
    named = named_codes(asked)
    offered = [source.languages(options.split) for source in sources]
    chosen = []
    for source, codes in zip(sources, offered, strict=True):
        if (own := source.kind.cell_languages(codes, options)) is not None:
            chosen.append(own)
            named = []
            continue
        if codes is None:
            if len(asked) > 1 or asked == ("african",):
                raise UsageError("a single file has one language", "Give one code to --lang, or pass a folder.")
            chosen.append(named or [UNNAMED])
            continue
        if not codes:
            source.load(named[0] if named else "eng", options.split)  # its error names what there is
        wanted = wanted_codes(asked)
        if "all" in asked:
            wanted += usual_languages(source, codes)
        chosen.append(sorted(set(wanted) & set(codes), key=reading_order))
    skipped = [PIVOT] if setting == TRANSLATE_TEST else []
    for code in named:
        if code not in skipped and not any(code in codes for codes in chosen):
            there = sorted({code for codes in offered for code in codes or ()})
            names = [language.name.lower() for language in all_languages() if language.code in there]
            guess = did_you_mean(code, there + names)
            raise UsageError(
                f"the data has no {options.split} split in {code!r}", f"{guess}Choose from: {', '.join(there)}."
            )
    if not any(chosen) and not named:
        raise UsageError("the data has none of the paper's African languages", "Leave out --lang.")
    return [[code for code in codes if code not in skipped] for codes in chosen]


def usual_languages(source: Source, codes: Sequence[str]) -> Sequence[str]:
    """Give the languages to run where none is named. Of a repository, these are only the benchmark's own."""
    listed = [code for code in codes if code in source.benchmark.languages]
    return listed if source.is_downloaded and len(codes) > 2 * len(listed) > 0 else codes


def choose_items(datasets: Sequence[Dataset], options: Options, *, parallel: bool) -> list[tuple[Item, ...]]:
    if not options.sample:
        return [dataset.items[: options.limit] for dataset in datasets]
    together = [datasets] if parallel else [[dataset] for dataset in datasets]
    return [sample for some in together for sample in sample_items(some, options.sample, options.seed[0])]


def shot_pool(source: Source, language: str, split: str) -> Dataset:
    pool = source.shot_pool(language, split)
    if pool is None:
        raise UsageError(
            f"{source.task} has no dev or train split in {language} to take shots from",
            "Pass examples with --shots-from FILE, use --shots 0, or leave that language out with --lang.",
        )
    return pool


def first_shots(pool: Dataset, count: int, scored: Sequence[Item]) -> tuple[Item, ...]:
    shots = _take(pool.items, count, pool)
    ids = {_wording(item): item.id for item in scored}
    for shot in shots:
        if _wording(shot) in ids:
            raise UsageError(
                f"row {shot.row} of {pool.path} is the scored item {ids[_wording(shot)]}, and would show its answer",
                "Take the shots from a file of other items.",
            )
    return shots


def seeded_shots(pool: Dataset, count: int, seed: int, dataset: Dataset) -> tuple[Item, ...]:
    """Draw few-shot examples by their keys, so that parallel languages get translations of the same ones."""
    scored = {_wording(item) for item in dataset.items}
    usable = [item for item in pool.items if _wording(item) not in scored]
    return _take(sorted(usable, key=lambda item: seeded_number(seed, "shot", item.key)), count, pool)


def _take(items: Sequence[Item], count: int, pool: Dataset) -> tuple[Item, ...]:
    if len(items) < count:
        raise UsageError(
            f"{pool.origin} has {len(items)} rows that can be shots, not {count}",
            "Ask for fewer, or pass a longer file with --shots-from.",
        )
    return tuple(items[:count])


def _wording(item: Item) -> tuple[str, ...]:
    return tuple(map(comparable, item.texts))
