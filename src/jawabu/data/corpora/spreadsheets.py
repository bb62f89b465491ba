"""xlsx workbooks, and Parquet files of any size."""

from collections.abc import Iterator

import pyarrow

from jawabu.data.corpora.documents import Document
from jawabu.data.corpora.rows import EXPECTED, Rows
from jawabu.data.corpora.sources import Source
from jawabu.data.tables.parquet import batch_rows
from jawabu.data.tables.workbook import read_workbook

_BATCH_ROWS = 256
_BUFFER_BYTES = 2**20


def read_xlsx(source: Source) -> Iterator[Document]:
    yield from Rows(source).table(read_workbook(source.path, source.whole(), EXPECTED))


def read_parquet(source: Source) -> Iterator[Document]:
    from pyarrow.parquet import ParquetFile

    rows = Rows(source)
    seekable = source.stream if source.stream.seekable() else pyarrow.BufferReader(source.whole())
    try:
        file = ParquetFile(seekable, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        columns = rows.columns(file.schema_arrow.names, "")
        batches = file.iter_batches(batch_size=_BATCH_ROWS, use_threads=False)
        for number, cells in enumerate((cells for batch in batches for cells in batch_rows(batch, {})), 1):
            if document := rows.document(columns, cells, f"row {number}"):
                yield document
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.error(f"this Parquet file is damaged ({error})", "Download or export it again.") from error
