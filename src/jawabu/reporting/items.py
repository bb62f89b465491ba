"""The view of single items, and the items packed for it. formats/page/items.js is the other half.

Each task and language is one gzipped pack, which the browser opens only when a filter asks for it. In a pack, the
answers of all runs to one item lie side by side, so its text compresses to little more than one copy.
"""

import gzip
import json
from base64 import b64encode
from collections import defaultdict
from string import ascii_uppercase
from typing import Any

from markupsafe import Markup

from jawabu.data.items import NLI_LABELS
from jawabu.evaluation.records import OUTCOMES, Cell, ItemRecord
from jawabu.evaluation.selection import REFERENCE_LANGUAGES, reading_order
from jawabu.reporting.formats.html import Widget, asset, render
from jawabu.reporting.labels import language_label
from jawabu.reporting.study.entrants import Entrant
from jawabu.reporting.study.series import RunSeries
from jawabu.reporting.study.study import Study
from jawabu.reporting.study.wording import unusual
from jawabu.text.languages import get_language

_PLAIN_VARIANT = "in-language · 0-shot"
_SHORTEST_FOLDED = 300  # characters that a cell's prompts share, before they are hidden as its shots

_Row = dict[str, Any]


def items_widget(study: Study) -> Widget:
    everyone = list(study.all_series())
    numbers = {
        (id(cell.run), cell.result.cell): n for n, (_, one) in enumerate(everyone) for cell in one.cells.values()
    }
    rows: defaultdict[tuple[str, str], list[_Row]] = defaultdict(list)
    for run in study.runs:
        last_inputs: dict[Cell, str] = {}
        for record in run.iter_items():
            cell = record.cell
            if (number := numbers.get((id(run), cell))) is not None:  # else an earlier run has the same results
                rows[record.task, record.language].append(_row(record, number, last_inputs.get(cell, "")))
                last_inputs[cell] = record.input
    places = sorted(rows, key=lambda place: (study.tasks.index(place[0]), reading_order(place[1])))
    codes = sorted({code for _, code in places}, key=reading_order)
    first = [code for task, code in places if task == study.tasks[0]]
    names = [(entrant.name, _variant_name(entrant, series)) for entrant, series in everyone]
    subjects = {name for _, series in everyone for cell in series.cells.values() for name in cell.subjects}
    markup = render(
        "items.html",
        packs=[(task, code, _pack(rows[task, code])) for task, code in places],
        tasks=study.tasks,
        languages={code: language_label(code) for code in codes},
        first_language=next((code for code in first if code not in REFERENCE_LANGUAGES), first[0]),
        models=list(dict.fromkeys(name for name, _ in names)),
        variants=list(dict.fromkeys(variant for _, variant in names if variant)),
        outcomes=OUTCOMES,
        subjects=sorted(subjects),
        facts={
            "series": [
                {"model": name, "variant": variant, "retrieves": bool(series.retriever)}
                for (name, variant), (_, series) in zip(names, everyone, strict=True)
            ],
            "tags": {code: get_language(code).two_letter or code for code in codes},
            "shortestFolded": _SHORTEST_FOLDED,
        },
    )
    return Widget(name="items", title="Items", markup=markup, script=asset("items.js"))


def _variant_name(entrant: Entrant[RunSeries], series: RunSeries) -> str:
    """The same for a variant in every task and model, so that the filter finds them all."""
    return "" if series.retriever else unusual(entrant, series) or _PLAIN_VARIANT


def _row(record: ItemRecord, series: int, last_input: str) -> _Row:
    # A prompt is stored as what it adds to the one before it, so shots are stored once.
    shared = _shared_length(last_input, record.input)
    return {
        "series": series,
        "id": record.id,
        "subject": record.subject,
        "kept": len(record.input[:shared].encode("utf-16-le", "surrogatepass")) // 2,  # as JavaScript counts
        "added": record.input[shared:],
        "original": record.original,
        "output": record.output,
        "loglikelihoods": _loglikelihoods(record),
        "prediction": record.prediction,
        "gold": record.gold,
        "outcome": record.outcome,
        "scores": _scores(record),
        "dropped": record.dropped_shots,
        "error": record.error,
    }


def _scores(record: ItemRecord) -> str:
    """A ranking's dozen scores all follow from two ranks."""
    listed = ", ".join(f"{name} {value:.2g}" for name, value in record.scores.items()) * (len(record.scores) > 1)
    if not (ranking := record.ranking):
        return listed
    return f"{listed}. " * ("f1" in record.scores) + " ".join(
        f"{what} is at rank {ranks[0]}." if ranks else f"{what} is not among the {len(ranking.ids):,} found."
        for what, ranks in (("The answer", ranking.answer_ranks), ("A gold passage", ranking.gold_ranks))
        if ranks is not None
    )


def _loglikelihoods(record: ItemRecord) -> str:
    options = NLI_LABELS if record.gold in NLI_LABELS else ascii_uppercase
    return ", ".join(
        f"{option} {value:.2f}" for option, value in zip(options, record.loglikelihoods or (), strict=False)
    )


def _shared_length(first: str, second: str) -> int:
    """By bisection, since comparing a character at a time takes seconds over thousands of long prompts."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if second.startswith(first[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low


def _pack(rows: list[_Row]) -> Markup:
    seen: defaultdict[int, int] = defaultdict(int)
    for row in rows:
        row["place"] = seen[row["series"]] = seen[row["series"]] + 1
    # By place, not by id: each series must keep its own order, for its prompts to be rebuilt.
    rows = sorted(rows, key=lambda row: (row.pop("place"), row["series"]))
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    text = json.dumps(columns, ensure_ascii=False, separators=(",", ":"))
    return Markup(b64encode(gzip.compress(text.encode(errors="backslashreplace"), mtime=0)).decode())
