"""Parquet, with the class names that the `datasets` library stores beside its numbered labels."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from jawabu.core.errors import DataError
from jawabu.core.limits import MAX_TABLE_BYTES, MEGABYTE
from jawabu.data.tables.table import Table, check_cell_count, table_from_grid

_BATCH_ROWS = 256  # small, since a dictionary can repeat one long value in every row


def read_parquet(path: Path, content: bytes) -> Table:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
        metadata = file.metadata
        check_cell_count(path, metadata.num_rows * metadata.num_columns)
        _check_size(path, sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups)))
        placed = ((f"row {number}", cells) for number, cells in enumerate(_rows(path, file), 1))
        return table_from_grid(path, file.schema_arrow.names, placed)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise DataError.at(path, f"this Parquet file is damaged ({error})", "Download or export it again.") from error


def _rows(path: Path, file: Any) -> Iterator[Sequence[object]]:
    class_names = _class_names(file.schema_arrow)
    size = 0
    for batch in file.iter_batches(batch_size=_BATCH_ROWS, use_threads=False):
        size += batch.nbytes
        _check_size(path, size)
        yield from batch_rows(batch, class_names)


def batch_rows(batch: Any, class_names: dict[str, dict[int, str]]) -> Iterator[Sequence[object]]:
    named = zip(batch.schema.names, batch.columns, strict=True)
    return zip(*(_cells(column, class_names.get(name, {})) for name, column in named), strict=True)


def _cells(column: Any, class_names: dict[int, str]) -> list[object]:
    import pyarrow

    if pyarrow.types.is_float32(column.type):
        # Widened to a Python float, 0.1 would become 0.10000000149.
        return [None if text in (None, "nan") else Decimal(text) for text in column.cast("string").to_pylist()]
    if pyarrow.types.is_binary(column.type):
        with suppress(pyarrow.ArrowInvalid):  # older writers do not mark their text as text
            column = column.cast("string")
    return [class_names.get(cell, cell) if isinstance(cell, int) else cell for cell in column.to_pylist()]


def _class_names(schema: Any) -> dict[str, dict[int, str]]:
    """Data sets number their labels in different orders, so the names are what can be trusted."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        return {
            column: dict(enumerate(feature["names"]))
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return {}


def _check_size(path: Path, size: int) -> None:
    if size > MAX_TABLE_BYTES:
        raise DataError.at(path, f"it unpacks to over {MAX_TABLE_BYTES // MEGABYTE} MB", "Split it into smaller files.")
