"""The runs by model. One model is one row of the leaderboard, with all the runs of it that fit together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from jawabu.core.errors import DataError
from jawabu.evaluation.run import Run
from jawabu.reporting.grouping import grouped
from jawabu.reporting.labels import USUAL_PROMPTS, joined, last_part, variant_details
from jawabu.reporting.results.cells import CellItems, Record, records_by_cell
from jawabu.reporting.results.series import RunSeries

OnRecords = Callable[[CellItems, Sequence[Record]], None]
"""Is shown the records as they are read, so that a run need not be read twice."""

_HASH_LENGTH = 8


@dataclass(eq=False)
class ModelResults:
    name: str
    series: list[RunSeries]
    runs: list[Run]


def results_by_model(runs: Iterable[Run], on_records: OnRecords | None) -> list[ModelResults]:
    """The runs of one model are merged, unless they give different results for the same thing."""
    models: list[ModelResults] = []
    for run in runs:
        # Retrievers compete with each other, as models do.
        for retriever, series in grouped(_read(run, on_records), lambda series: series.retriever).items():
            alike = (
                one for one in models if (identity(one.runs[0]), one.series[0].retriever) == (identity(run), retriever)
            )
            if model := next((one for one in alike if _fits(one.series, series)), None):
                model.series = _merged(model.series, series)
                model.runs.append(run)
            else:
                models.append(ModelResults(run.model["name"], series, [run]))
    _give_unique_names(models)
    for model in models:
        _describe_series(model)
    return models


def identity(run: Run) -> dict[str, str]:
    """The part of `run.model` that could change an output. That is the part that signatures have."""
    signed = {name: value for result in run.results[:1] for name, value in result.conditions.items()}
    return {name: value for name, value in run.model.items() if signed.get(name) == value}


def _describe_series(model: ModelResults) -> None:
    for alike in grouped(model.series, lambda series: (series.task, series.setting)).values():
        # The plainest variant is the primary one. Taking the best would flatter whoever tried the most.
        plainest = min(alike, key=lambda series: (series.variant.shots, series.variant.prompt not in USUAL_PROMPTS))
        for series in alike:
            variant = series.variant
            by_seed = [one.variant for one in alike if replace(one.variant, seed=variant.seed) == variant]
            series.name, series.is_primary = model.name, series is plainest
            series.details = "" if series.retriever else joined(*variant_details(variant, by_seed, series.shots_used))


def _read(run: Run, on_records: OnRecords | None) -> list[RunSeries]:
    cells = {result.cell: CellItems(run, result) for result in run.results}
    for place, records in records_by_cell(run):
        if cell := cells.get(place):
            cell.add(records)
            if on_records:
                on_records(cell, records)
    for place, cell in cells.items():
        if not cell.statistics_names <= cell.scores.keys():
            raise DataError.at(run.path, f"it has a result for {place.task} but not its items", "Evaluate again.")
    return [RunSeries(own) for own in grouped(cells.values(), lambda cell: cell.result.variant).values()]


def _fits(held: Sequence[RunSeries], new: Sequence[RunSeries]) -> bool:
    pairs = [(one, other) for one in held for other in new if one.task == other.task]
    # A part of the data would take a whole run's rank away if the two shared a row.
    return all(_subsets(one) == _subsets(other) for one, other in pairs) and all(
        _agree(one, other) for one, other in pairs if one.variant == other.variant
    )


def _subsets(series: RunSeries) -> set[str]:
    return {cell.subset for cell in series.cells.values()} - {""}


def _agree(one: RunSeries, other: RunSeries) -> bool:
    twice = [(cell, other.cells[code]) for code, cell in one.cells.items() if code in other.cells]
    return (one.conditions, one.splits) == (other.conditions, other.splits) and all(
        (first.result.signature, first.result.outcomes, first.scores)
        == (second.result.signature, second.result.outcomes, second.scores)
        for first, second in twice
    )


def _merged(held: Sequence[RunSeries], new: Sequence[RunSeries]) -> list[RunSeries]:
    by_variant = grouped([*held, *new], lambda series: series.variant)
    return [
        RunSeries(cell for series in reversed(own) for cell in series.cells.values()) for own in by_variant.values()
    ]


def _give_unique_names(models: Sequence[ModelResults]) -> None:
    _shorten_names(models)
    for model in models:
        if (retriever := model.series[0].retriever) and model.runs[0].model["name"].startswith("index:"):
            model.name = f"{retriever} on {model.name}"
    for facts, only_needed in ((_identity_facts, False), (_condition_facts, True), (_folder_facts, True)):
        for namesakes in _namesakes(models):
            _tell_apart(namesakes, facts(namesakes), only_needed=only_needed)
    for namesakes in _namesakes(models):
        for number, model in enumerate(namesakes, 1):
            model.name += f" #{number}"


def _shorten_names(models: Sequence[ModelResults]) -> None:
    """Drop the owner or the folder from a name, where the rest is enough."""
    paths = ("hf:", "gguf:", "file:", "index:", "openai:")
    short = {one.name: last_part(one.name) if one.name.startswith(paths) else one.name for one in models}
    uses = Counter(short.values())
    for model in models:
        if uses[short[model.name]] == 1 and short[model.name].strip("."):
            model.name = short[model.name]


def _namesakes(models: Sequence[ModelResults]) -> list[list[ModelResults]]:
    return [alike for alike in grouped(models, lambda model: model.name).values() if alike[1:]]


def _tell_apart(namesakes: Sequence[ModelResults], facts: Sequence[dict[str, str]], *, only_needed: bool) -> None:
    def kinds(names: Sequence[str]) -> int:
        return len({tuple(own.get(name) for name in names) for own in facts})

    telling: list[str] = []
    for name in dict.fromkeys(name for own in facts for name in own):
        if kinds([*telling, name]) > kinds(telling) if only_needed else kinds([name]) > 1:
            telling.append(name)
    for model, own in zip(namesakes, facts, strict=True):
        if telling:
            model.name += f" ({', '.join(f'{name} ' + own.get(name, 'none') for name in telling)})"


def _identity_facts(namesakes: Sequence[ModelResults]) -> list[dict[str, str]]:
    facts = [identity(model.runs[0]) for model in namesakes]
    for own in facts:
        own.update({name: own[name][:_HASH_LENGTH] for name in ("revision", "adapter") if name in own})
    if len({own.get("chat") for own in facts} - {"no", None}) == 1:  # the template's hash would say no more than this
        for own in facts:
            own["chat"] = "no" if own.get("chat", "no") == "no" else "yes"
    return facts


def _condition_facts(namesakes: Sequence[ModelResults]) -> list[dict[str, str]]:
    """The conditions and the data of the variants that they all have."""
    shared = set.intersection(*({series.variant for series in model.series} for model in namesakes))
    facts = []
    for model in namesakes:
        values: defaultdict[str, set[str]] = defaultdict(set)
        for series in (series for series in model.series if series.variant in shared):
            sizes = [sum(result.outcomes.values()) for result in series.results]
            files = {cell.data_name for cell in series.cells.values()}
            found = {
                "split": "+".join(sorted(series.splits)),
                "data": "+".join(sorted(files)),
                "items": str(max(sizes)),
            }
            for name, value in (series.conditions | found).items():
                values[name].add(value)
        facts.append({name: "+".join(sorted(own)) for name, own in values.items()})
    return facts


def _folder_facts(namesakes: Sequence[ModelResults]) -> list[dict[str, str]]:
    return [{"run": model.runs[0].path.resolve().name} for model in namesakes]
