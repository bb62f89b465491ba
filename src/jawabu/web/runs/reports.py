"""Reports and comparisons, which take seconds. They are made one at a time, and the latest are kept."""

import re
import tempfile
from functools import lru_cache
from pathlib import Path

from jawabu.evaluation.comparison import Comparison, compare
from jawabu.reporting.report import report
from jawabu.web.base.throttling import ConcurrencyLimit
from jawabu.web.limits import MAX_WAITING_FOR_REPORT
from jawabu.web.runs.folder import ListedRun

FORMATS = {"html": "text/html", "csv": "text/csv", "md": "text/markdown", "tex": "application/x-tex"}

_CACHED = 8  # by the identity of each ListedRun, which is replaced when its files change
_OWN_POLICY = re.compile(rb'<meta http-equiv="Content-Security-Policy" content="([^"]+)">')
_limit = ConcurrencyLimit(1, MAX_WAITING_FOR_REPORT)


@lru_cache(_CACHED)
def report_bytes(runs: tuple[ListedRun, ...], suffix: str, *, items: bool) -> bytes:
    with _limit.slot(), tempfile.TemporaryDirectory() as scratch:
        loaded = [listed.run for listed in runs if listed.run]
        return report(loaded, Path(scratch, f"report.{suffix}"), items=items).read_bytes()


@lru_cache(_CACHED)
def comparison_of(first: ListedRun, second: ListedRun, metric: str | None) -> Comparison:
    runs = [listed.run for listed in (first, second) if listed.run]
    with _limit.slot():
        return compare(runs[0], runs[1], metric=metric)


def policy_of(page: bytes) -> str:
    """Give the content security policy of a report, which names the hash of the script inside it."""
    found = _OWN_POLICY.search(page)
    assert found
    return f"{found[1].decode()}; frame-ancestors 'none'"
