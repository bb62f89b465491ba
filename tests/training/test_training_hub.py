"""Published training sets by name, from files in their layouts."""

import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from loopback_hub import COMMIT, loopback_hub
from toy_tasks import LABELS, dpr_record, nli_rows

import jawabu


def parquet(count, seed=0, unlabelled=0, **columns):
    rows = [row | {"label": LABELS.index(row["label"])} | columns for row in nli_rows(count, seed)]
    file = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows + [rows[0] | {"label": -1}] * unlabelled), file)
    return file.getvalue()


def squad(*contexts):
    qas = [{"id": 1, "question": "a", "answers": [{"text": "b", "answer_start": 0}]}]
    qas.append({"id": 2, "question": "c", "answers": [], "is_impossible": True})
    return json.dumps({"data": [{"paragraphs": [{"context": text, "qas": qas} for text in contexts]}]}).encode()


def dpr(*passages):
    return json.dumps([dpr_record("a", [text], ["z"]) for text in passages]).encode()


XNLI = {f"en/train-0000{part}-of-00002.parquet": parquet(15, part) for part in (0, 1)}
MNLI = {
    "data/train-00000-of-00001.parquet": parquet(12, unlabelled=2, genre="slate", pairID="1e"),
    "data/validation_matched-00000-of-00001.parquet": parquet(5, 1),
}
MRC = {"MRC/train.json": squad("b c", "b d"), "MRC/val.json": squad("b e")}
OPEN = {
    f"retreiver/human-annotated/arabica-{split}.json": dpr(*texts) for split, texts in (("train", "bcd"), ("dev", "e"))
}
UNUSED = dict.fromkeys(
    ["en/validation-00000-of-00001.parquet", "sw/train-00000-of-00001.parquet", "MRC/test.json"], b""
)


@pytest.mark.parametrize(
    ("kind", "name", "repository", "files", "sizes"),
    [
        ("nli", "XNLI", "facebook/xnli", XNLI, (27, 3)),
        ("nli", "mnli", "nyu-mll/multi_nli", MNLI, (12, 5)),
        ("reader", "arabicaqa", "abdoelsayed/ArabicaQA", MRC, (4, 2)),
        ("retriever", "arabicaqa", "abdoelsayed/ArabicaQA", MRC, (2, 1)),
        ("retriever", "open-arabicaqa", "abdoelsayed/Open-ArabicaQA", OPEN, (3, 1)),
    ],
)
def test_only_the_training_and_dev_files_are_fetched(
    train, tmp_path, monkeypatch, kind, name, repository, files, sizes
):
    with loopback_hub(files | UNUSED, tmp_path / "hub", monkeypatch) as hub:
        model = train(kind, name)
    assert (model.data, (model.examples, model.dev_examples)) == ([f"{repository}@{COMMIT}"], sizes)
    fetched = {path for method, path in hub.requests if method == "GET" and "/resolve/" in path}
    assert fetched == {f"/datasets/{repository}/resolve/{COMMIT}/{file}" for file in files}


def test_a_set_whose_files_have_moved(train, tmp_path, monkeypatch):
    with loopback_hub(UNUSED, tmp_path / "hub", monkeypatch), pytest.raises(jawabu.DataError, match="pass its file"):
        train("nli", "xnli")
