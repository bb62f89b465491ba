"""One result of a run, with what the tables need of its items and its data."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import Any

from jawabu.evaluation.records import CELL_KEYS, Cell, Result
from jawabu.evaluation.run import Run, open_items
from jawabu.metrics.metric import Metric
from jawabu.reporting.labels import last_part
from jawabu.reporting.paper.checksums import Checksums, checksums_of, is_published, published_rows
from jawabu.reporting.partial_runs import subset_option

Record = dict[str, Any]
"""What `ItemRecord.to_json` gives. A typed record for each item would take most of a report's time."""

_NUMBER = re.compile(r"-?[0-9.]+")


def records_by_cell(run: Run) -> Iterator[tuple[Cell, list[Record]]]:
    """Each stretch of a run's records that belong to one cell."""
    from pydantic_core import from_json

    def parsed(line: bytes) -> Any:
        try:
            return from_json(line)
        except ValueError:  # a reply may hold half of a surrogate pair, which only the slower parser takes
            return json.loads(line)

    with open_items(run) as file:
        for values, records in groupby(map(parsed, file), itemgetter(*CELL_KEYS)):
            yield Cell(**dict(zip(CELL_KEYS, values, strict=True))), list(records)


@dataclass(eq=False)
class CellItems:
    """What the tables need of one cell's items. Their texts are not kept."""

    run: Run
    result: Result
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The items' statistics, by a metric's `statistics_name` and the item's key."""
    golds: dict[str, str] = field(default_factory=dict)
    text_hashes: dict[str, str | None] = field(default_factory=dict)
    """These two are by the item's key, and have the failed items too."""
    subjects: dict[str, list[str]] = field(default_factory=dict)
    """The keys of each subject's items, failed ones too."""
    faulty_keys: set[str] = field(default_factory=set)
    confusions: Counter[tuple[str, str]] = field(default_factory=Counter)
    """The confusion counts by gold answer and prediction. An item without a prediction has the empty string."""

    def add(self, records: Sequence[Record]) -> None:
        self.golds |= {record["key"]: record["gold"] for record in records}
        self.text_hashes |= {record["key"]: record.get("wording") for record in records}
        self.faulty_keys |= {record["key"] for record in records if "faults" in record}
        for name in self.statistics_names:
            own = {one["key"]: one["scores"][name] for one in records if name in one["scores"]}
            own |= {one["key"]: one["statistics"][name] for one in records if name in one.get("statistics", ())}
            if own:
                self.scores.setdefault(name, {}).update(own)
        for record in records:
            if "subject" in record:
                self.subjects.setdefault(record["subject"], []).append(record["key"])
        if self.result.has_options:
            self.confusions.update((one["gold"], one["prediction"] or "") for one in records if one["scores"])

    @cached_property
    def statistics_names(self) -> set[str]:
        return {self.result.metric(name).statistics_name for name in self.result.metrics}

    @cached_property
    def main_metric(self) -> Metric:
        return self.result.metric(next(iter(self.result.metrics), ""))

    @cached_property
    def main_scores(self) -> Mapping[str, Any]:
        """The main metric's statistics, by item key."""
        return self.scores.get(self.main_metric.statistics_name, {})

    @property
    def split(self) -> str:
        return str(self.run.options.get("split", "test"))

    @cached_property
    def has_closed_answers(self) -> bool:
        """Whether the gold answers are labels or numbers, which an item shares with its translations."""
        return self.result.has_options or all(map(_NUMBER.fullmatch, self.golds.values()))

    @cached_property
    def checksums(self) -> Checksums:
        return checksums_of(self.text_hashes, self.golds)

    @property
    def data_name(self) -> str:
        return last_part(self.result.data)

    @property
    def data_version(self) -> str:
        """A checksum that is equal for the same items in any order."""
        return self.checksums.texts or self.result.conditions.get("data", "")

    @property
    def data_key(self) -> tuple[str | None, ...]:
        """Cells of one task with one key should have the same data. Each of lm-eval's prompts has its own answers."""
        result = self.result
        return result.setting, result.language, result.lm_eval.task if result.lm_eval else None

    @cached_property
    def has_published_rows(self) -> bool:
        return is_published(self.result, self.split, self.checksums)

    @cached_property
    def subset(self) -> str:
        """The option that kept items out, if one did. A limit of exactly the published size keeps none out."""
        option, known = subset_option(self.run, self.result), published_rows(self.result, self.split)
        return "" if option and known and known.size == len(self.golds) and self.has_published_rows else option

    @property
    def has_other_rows(self) -> bool:
        """Whether it has a benchmark's name and other rows. Of a part of the data, that cannot be told."""
        is_part = self.subset or (self.result.flags.excluded and self.result.flags.rows)
        return bool(published_rows(self.result, self.split)) and not is_part and not self.has_published_rows

    @property
    def has_own_passages(self) -> bool:
        """Whether it searched the user's index or part of one, where a benchmark's results are on its whole corpus."""
        searched = "index" in self.result.conditions and self.result.conditions.get("retriever") != "file"
        return searched and bool(self.run.options.get("index") or self.run.options.get("where"))
