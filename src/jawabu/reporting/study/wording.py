"""The words that say how a series was made."""

from collections import Counter
from collections.abc import Iterable, Sequence

from jawabu.reporting.labels import variant_details
from jawabu.reporting.study.entrants import Entrant
from jawabu.reporting.study.series import Languages, PaperSeries, RunSeries, Series


def joined(parts: Iterable[str]) -> str:
    return " · ".join(filter(None, parts))


def how(series: Series, *, without: Sequence[str] = ()) -> str:
    """Its table, prompt, shots and method. `without` names the facts that the table shows in another way."""
    return joined(text for name, text in _facts(series).items() if name not in without)


def how_by_task(several: Sequence[Series], languages: Languages) -> str:
    """The same for a row that spans tasks: what most of them share, with the exceptions named."""
    facts = [_facts(series) | _size(series, languages) for series in several]
    parts = [tables_text(series.row.table for series in several if isinstance(series, PaperSeries))]
    names = dict.fromkeys(name for own in facts for name in own if name != "table")
    for name in names:
        told = [(series, own[name]) for series, own in zip(several, facts, strict=True) if name in own]
        usual = Counter(text for _, text in told).most_common(1)[0][0]
        others = dict.fromkeys(f"{_place(series, told)}: {text}" for series, text in told if text != usual)
        parts.append(f"{usual} ({'; '.join(others)})" if others else usual)
    return joined(parts)


def which(entrant: Entrant[RunSeries], series: RunSeries) -> str:
    """The task, and only what tells this variant from the entrant's others."""
    return joined([series.variant.task, *variant_details(series.variant, [own.variant for own in entrant.series])])


def size_text(series: RunSeries, languages: Languages) -> str:
    """Items scored in each language."""
    sizes = sorted({series.cells[code].result.n for code in languages})
    return f"{sizes[0]:,}" + (f"–{sizes[-1]:,}" if sizes[1:] else "")


def tables_text(tables: Iterable[int]) -> str:
    numbers = sorted(set(tables))
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"tables {numbers[0]}–{numbers[-1]}"
    return f"table{'s' if numbers[1:] else ''} {', '.join(map(str, numbers))}" if numbers else ""


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _facts(series: Series) -> dict[str, str]:
    variant = series.variant
    facts = {
        "table": tables_text([series.row.table]) if isinstance(series, PaperSeries) else "",
        "prompt": "default prompt" if variant.prompt == "default" else variant.prompt,
        "shots": "" if series.published else f"{variant.shots}-shot",
        "seed": "" if variant.seed is None else f"seed {variant.seed}",
        "method": series.method,
    }
    if isinstance(series, RunSeries):
        facts["split"] = "" if series.splits == {"test"} else f"{', '.join(sorted(series.splits))} split"
        facts["translator"] = (translator := series.condition("translator")) and f"translator {translator}"
    return {name: text for name, text in facts.items() if text}


def _size(series: Series, languages: Languages) -> dict[str, str]:
    return {"n": f"n = {size_text(series, languages)}"} if isinstance(series, RunSeries) else {}


def _place(series: Series, told: Sequence[tuple[Series, str]]) -> str:
    """Its task, and its setting too if the task's settings differ in this respect."""
    task, setting = series.variant.task, series.variant.setting
    texts = {text for other, text in told if other.variant.task == task}
    return task if len(texts) == 1 else f"{task} {setting}"
