"""Reports and comparisons, which take seconds. They are made one at a time, and the latest are kept."""

import re
import tempfile
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar, cast

from jawabu.web.base.rates import Queue
from jawabu.web.limits import MAX_WAITING_FOR_REPORT
from jawabu.web.runs.folder import Entry

if TYPE_CHECKING:
    from jawabu.evaluation.comparison import Comparison

T = TypeVar("T")

FORMATS = {"html": "text/html", "csv": "text/csv", "md": "text/markdown", "tex": "application/x-tex"}

_KEPT = 8
_OWN_POLICY = re.compile(rb'<meta http-equiv="Content-Security-Policy" content="([^"]+)">')
_queue = Queue(1, MAX_WAITING_FOR_REPORT)
_made: OrderedDict[Hashable, object] = OrderedDict()


def report_bytes(entries: Sequence[Entry], suffix: str, *, items: bool) -> bytes:
    from jawabu.reporting.report import report

    def make() -> bytes:
        with tempfile.TemporaryDirectory() as scratch:
            runs = [entry.run for entry in entries if entry.run]
            return report(runs, Path(scratch, f"report.{suffix}"), items=items).read_bytes()

    return _once(entries, (suffix, items), make)


def comparison_of(first: Entry, second: Entry, metric: str | None) -> "Comparison":
    from jawabu.evaluation.comparison import compare

    runs = [entry.run for entry in (first, second) if entry.run]
    return _once([first, second], metric, lambda: compare(runs[0], runs[1], metric=metric))


def policy_of(page: bytes) -> str:
    """A report is one file with its style and script inside, and names that script's hash in a policy of its own."""
    found = _OWN_POLICY.search(page)
    assert found
    return f"{found[1].decode()}; frame-ancestors 'none'"


def _once(entries: Sequence[Entry], options: Hashable, make: Callable[[], T]) -> T:
    key = (options, *((entry.run and entry.run.path, entry.stamp) for entry in entries))
    if (known := _made.get(key)) is not None:
        return cast(T, known)
    with _queue.turn():
        if key not in _made:
            _made[key] = make()
            if len(_made) > _KEPT:
                _made.popitem(last=False)
        return cast(T, _made[key])
