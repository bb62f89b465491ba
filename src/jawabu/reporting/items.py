"""The view of single items, and the items packed for it. formats/page/items.js is the other half.

Each task and language is one gzipped pack, which the browser opens only when a filter asks for it. In a pack, the
answers of all runs to one item lie side by side, so its text compresses to little more than one copy. Runs with the
very same prompts store them once.
"""

import gzip
import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from itertools import chain, pairwise
from typing import Any, NamedTuple

from markupsafe import Markup

from jawabu.data.items import LETTERS
from jawabu.evaluation.selection import REFERENCE_LANGUAGES, reading_order
from jawabu.reporting.formats.html import Widget, asset, render
from jawabu.reporting.labels import language_label, possible_outcomes
from jawabu.reporting.results.cells import CellItems, Record
from jawabu.reporting.results.report_data import ReportData
from jawabu.text.languages import get_language

_PLAIN_VARIANT = "in-language · 0-shot"
_SHORTEST_FOLDED = 300  # characters that a cell's prompts share, before they are hidden as its shots
_MOST_OPTIONS = 7
_ORDERS = {"lowest": "Worst first", "highest": "Best first"}

_COPIED = ("id", "subject", "original", "source", "output", "prediction", "gold", "outcome", "error")
_ALWAYS = ("series", "like", "kept", "added", "subject", "output")  # the others are left out where they are empty
_COMPRESSION = 4  # zlib's higher levels take several times as long, for a few percent

_Columns = dict[str, list[Any]]


class _Prompts(NamedTuple):
    """Each prompt as what it adds to the start of the one before it, so that shots are stored once."""

    kept: list[int]
    added: list[str]


class ItemColumns:
    """What the view shows of each cell's items, gathered while the runs are read."""

    def __init__(self) -> None:
        self._columns: defaultdict[CellItems, _Columns] = defaultdict(lambda: defaultdict(list))
        self._prompts: dict[bytes, _Prompts] = {}
        self._prompt_keys: defaultdict[CellItems, tuple[bytes, ...]] = defaultdict(tuple)

    def add(self, cell: CellItems, records: Sequence[Record]) -> None:
        columns = self._columns[cell]
        for name in _COPIED:
            columns[name] += [record.get(name) for record in records]
        columns["dropped"] += [record.get("dropped_shots") for record in records]
        options = cell.result.labels or LETTERS
        columns["loglikelihoods"] += [
            _loglikelihoods(one, options) if one.get("loglikelihoods") else "" for one in records
        ]
        columns["scores"] += [_scores(one) if len(one["scores"]) > 1 or "ranking" in one else "" for one in records]
        graded = cell.main_metric.name if "scored" in cell.result.outcomes else None
        columns["grade"] += [_grade(record, graded) for record in records]
        inputs = [record["input"] for record in records]
        key = sha256("\0".join(inputs).encode(errors="surrogatepass")).digest()
        if key not in self._prompts:
            self._prompts[key] = _shortened(inputs)
        self._prompt_keys[cell] += (key,)

    def pack(self, cells: dict[int, CellItems]) -> Markup:
        """The cells of one task and language, which are given by the number of their series."""
        tables, first_with = [], dict[tuple[bytes, ...], int]()
        for series, cell in cells.items():
            size, keys = len(self._columns[cell]["id"]), self._prompt_keys[cell]
            own: _Columns = {"series": [series] * size, "like": [first_with.get(keys)] * size}
            if first_with.setdefault(keys, series) == series:
                own["kept"] = [kept for key in keys for kept in self._prompts[key].kept]
                own["added"] = [added for key in keys for added in self._prompts[key].added]
            tables.append({"kept": [None] * size, "added": [None] * size} | own | self._columns[cell])
        # By place, not by id: each series must keep its own order, for its prompts to be rebuilt.
        places = [place for table in tables for place in range(len(table["id"]))]
        order = sorted(range(len(places)), key=places.__getitem__)
        used = [name for name in tables[0] if name in _ALWAYS or any(any(table[name]) for table in tables)]
        joined = {name: list(chain.from_iterable(table[name] for table in tables)) for name in used}
        columns = {name: [column[row] for row in order] for name, column in joined.items()}
        text = json.dumps(columns, ensure_ascii=False, separators=(",", ":"))
        return Markup(b64encode(gzip.compress(text.encode(errors="backslashreplace"), _COMPRESSION, mtime=0)).decode())


def items_widget(data: ReportData, columns: ItemColumns) -> Widget:
    cells: defaultdict[tuple[str, str], dict[int, CellItems]] = defaultdict(dict)
    for number, series in enumerate(data.all_series):
        for code, cell in series.cells.items():
            cells[series.task, code][number] = cell
    places = sorted(cells, key=lambda place: (data.tasks.index(place[0]), reading_order(place[1])))
    codes = sorted({code for _, code in places}, key=reading_order)
    first = [code for task, code in places if task == data.tasks[0]]
    # A variant has one name in every task and model, so that the filter finds them all.
    variants = ["" if series.retriever else series.details or _PLAIN_VARIANT for series in data.all_series]
    subjects = {name for series in data.all_series for cell in series.cells.values() for name in cell.subjects}
    markup = render(
        "items.html",
        packs=[(task, code, columns.pack(cells[task, code])) for task, code in places],
        tasks=data.tasks,
        languages={code: language_label(code) for code in codes},
        first_language=next((code for code in first if code not in REFERENCE_LANGUAGES), first[0]),
        models=[model.name for model in data.models],
        variants=list(dict.fromkeys(filter(None, variants))),
        outcomes=possible_outcomes(data.results),
        orders=_ORDERS if any("scored" in result.outcomes for result in data.results) else {},
        subjects=sorted(subjects),
        facts={
            "series": [
                {"model": one.name, "variant": variant, "retrieves": bool(one.retriever), "metric": one.metrics[:1]}
                for one, variant in zip(data.all_series, variants, strict=True)
            ],
            "tags": {code: [get_language(side).two_letter or side for side in code.split("-")] for code in codes},
            "shortestFolded": _SHORTEST_FOLDED,
        },
    )
    return Widget(name="items", title="Items", markup=markup, script=asset("items.js"))


def _shortened(inputs: Sequence[str]) -> _Prompts:
    shared = [0, *(_shared_length(before, text) for before, text in pairwise(inputs))]
    pairs = list(zip(inputs, shared, strict=True))
    # JavaScript counts a string's length in UTF-16.
    kept = [len(text[:length].encode("utf-16-le", "surrogatepass")) // 2 for text, length in pairs]
    return _Prompts(kept, [text[length:] for text, length in pairs])


def _scores(record: Record) -> str:
    """An item's scores as text. A ranking shows the two ranks from which its dozen scores follow."""
    scores = record["scores"]
    listed = ", ".join([f"{name} {value:.2g}" for name, value in scores.items()]) if len(scores) > 1 else ""
    if not (ranking := record.get("ranking")):
        return listed
    return (f"{listed}. " if "f1" in scores else "") + " ".join(
        f"{what} is at rank {ranks[0]}." if ranks else f"{what} is not among the {len(ranking['ids']):,} found."
        for what, ranks in (("The answer", ranking["answer_ranks"]), ("A gold passage", ranking["gold_ranks"]))
        if ranks is not None
    )


def _grade(record: Record, metric: str | None) -> str:
    """The score, out of 100, of an answer that is neither correct nor wrong."""
    return f"{100 * record['scores'][metric]:.1f}" if metric in record["scores"] else ""


def _loglikelihoods(record: Record, options: Sequence[str]) -> str:
    """The options' log-likelihoods as text. Of many options, it has only the likeliest and the right one."""
    values = list(zip(options, record["loglikelihoods"], strict=False))
    if len(values) > _MOST_OPTIONS:
        ranked = enumerate(sorted(values, key=lambda pair: -pair[1]))
        values = [pair for place, pair in ranked if place < _MOST_OPTIONS or pair[0] == record["gold"]]
    return ", ".join([f"{option} {value:.2f}" for option, value in values])


def _shared_length(first: str, second: str) -> int:
    """The length of the common prefix. It is found by bisection, since a character at a time takes seconds."""
    low, high = 0, min(len(first), len(second))
    while low < high:
        middle = (low + high + 1) // 2
        if second.startswith(first[low:middle], low):
            low = middle
        else:
            high = middle - 1
    return low
