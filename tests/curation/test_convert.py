import csv
import json

import pytest
from commands import choice_file, write_csv, write_jsonl
from squad_files import NILE, article, question, questions_in, read_json, two_articles, write_squad_file

from jawabu import DataError, UsageError, data_convert
from jawabu.curation.data_files import read_data_file
from jawabu.tasks.loading import Loading

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx")


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_round_trip_gives_the_same_file(tmp_path, suffix):
    source = two_articles(tmp_path / "s.json")
    there = data_convert(source, out=f"rows.{suffix}")
    back = data_convert(there.file, out="back.json")
    assert (there.layout, back.layout, back.items, there.warnings + back.warnings) == ("rows", "squad", 4, ())
    assert read_json(back.file) == read_json(source)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_arcd_survives_a_round_trip(shared, suffix):
    source = shared / "data/arcd/arcd-test.json"
    back = data_convert(data_convert(source, out=f"rows.{suffix}").file, out="back.json")
    assert questions_in(back.file) == [asked | {"is_impossible": False} for asked in questions_in(source)]


@pytest.mark.parametrize("suffix", FORMATS)
def test_numbers_keep_their_digits_as_choices_and_their_value_as_answers(tmp_path, suffix):
    (choices := tmp_path / "choice.jsonl").write_text(
        '{"question": "Bei?", "choices": [2.50, 0.100, 7], "answer": "A"}'
    )
    (maths := tmp_path / "maths.jsonl").write_text('{"question": "Bei?", "answer": 2.500}')
    copies = [data_convert(source, out=f"{source.stem}-copy.{suffix}") for source in (choices, maths)]
    assert [copy.warnings for copy in copies] == [(), ()]
    choice, number = (read_data_file(copy.file, Loading(language="fra")).items[0] for copy in copies)
    assert (choice.choices, number.gold) == (("2.50", "0.100", "7"), "2.5")


@pytest.mark.parametrize("out", ["copy.json", "copy.jsonl"])
def test_json_keeps_a_number_as_a_number_with_its_digits(tmp_path, out):
    source = write_squad_file(
        tmp_path / "s.json", article("النيل", (NILE, question("q", "ما؟", NILE, "النيل", score=9)))
    )
    source.write_text(source.read_text(encoding="utf-8").replace('"score": 9', '"score": 1.500'), encoding="utf-8")
    assert '"score": 1.500' in data_convert(source, out=out).file.read_text(encoding="utf-8")


def test_rows_are_laid_out_as_on_the_hub(tmp_path):
    done = data_convert(two_articles(tmp_path / "s.json"), out="rows.json", layout="rows")
    assert read_json(done.file)[1] == {
        "id": "b",
        "title": "النيل",
        "context": NILE,
        "question": "أين يصب النيل؟",
        "answers": {"text": ["في البحر المتوسط", "البحر المتوسط"], "answer_start": [31, 34]},
        "answer_type": None,
    }


def test_other_fields_keep_their_level(tmp_path):
    asked = question("q", "ما؟", NILE, "النيل", is_impossible=False, plausible_answers=[{"text": "نهر"}], score=1.5)
    asked["answers"][0]["answer_id"] = 8
    entry = article("النيل", (NILE, asked)) | {"url": "wiki/Nile"}
    entry["paragraphs"][0]["document_id"] = 3
    source = write_squad_file(tmp_path / "s.json", entry)
    there = data_convert(source, out="rows.jsonl")
    assert there.warnings == ()
    assert read_json(data_convert(there.file, out="back.json").file) == read_json(source)
    [warning] = data_convert(source, out="rows.csv").warnings
    assert warning.endswith("does not keep the types of these fields' values: score, paragraph.document_id.")
    [again] = questions_in(data_convert("rows.csv", out="again.json").file)
    assert (again["plausible_answers"], again["score"]) == ([{"text": "نهر"}], "1.5")


def test_what_rows_cannot_hold_is_named(tmp_path, caplog):
    flagged = question("q", "ما؟", NILE, "النيل", is_impossible=True)
    entry = article("", (NILE, flagged), ("unused",), ("other", question("r", "What?", "other", "other")))
    done = data_convert(write_squad_file(tmp_path / "s.json", entry, licence="CC0"), out="rows.jsonl")
    expected = ("1 paragraphs with no questions", "1 articles have no title", "answers beside them", "file: licence")
    assert [part in warning for part, warning in zip(expected, done.warnings, strict=True)] == [True] * 4
    assert tuple(caplog.messages) == done.warnings


def test_offsets_that_must_be_guessed_are_counted(tmp_path):
    rows = [("a b a", "Which?", answer) for answer in "abc"]
    done = data_convert(write_csv(tmp_path / "r.csv", "context question answer", rows), out="s.json")
    assert [asked["answers"][0]["answer_start"] for asked in questions_in(done.file)] == [0, 2, -1]
    assert "not in their passages" in done.warnings[0]
    assert "more than once" in done.warnings[1]


def test_a_formula_stays_text_and_its_offsets_stay_right(tmp_path):
    context = "=SUM(A1) adds cells"
    source = write_squad_file(tmp_path / "s.json", article("t", (context, question("q", "What?", context, "adds"))))
    done = data_convert(source, out="rows.csv")
    [row] = csv.DictReader(done.file.read_text(encoding="utf-8-sig").splitlines())
    assert row["context"] == f" {context}"
    assert row["context"][json.loads(row["answers"])["answer_start"][0] :] == "adds cells"
    assert "'context' has changed" in done.warnings[0]
    assert data_convert(source, out="rows.xlsx").warnings == ()


def test_open_domain_questions(tmp_path):
    done = data_convert(two_articles(tmp_path / "s.json"), out="open.json", layout="open-domain")
    assert [(row["id"], row["answers"]) for row in read_json(done.file)] == [
        ("007", ["النيل"]),
        ("b", ["في البحر المتوسط", "البحر المتوسط"]),
        ("d", ["5,895"]),
    ]
    assert "1 unanswerable" in done.warnings[1]


@pytest.mark.parametrize("suffix", FORMATS)
def test_other_kinds_keep_their_columns(tmp_path, suffix):
    rows = [{"id": "01", "question": "Ngapi?", "choices": ["1/2", "a, b"], "answer": "B", "note": "NA"}]
    there = data_convert(write_jsonl(tmp_path / "c.jsonl", rows), out=f"copy.{suffix}")
    [row] = read_json(data_convert(there.file, out="back.json").file)
    choices = json.loads(row["choices"]) if isinstance(row["choices"], str) else row["choices"]
    assert (there.kind, there.warnings, [row | {"choices": choices}]) == ("choice", (), rows)


def test_dprs_questions_need_no_header(tmp_path):
    (tmp_path / "qas.csv").write_text("Who wrote it?\t['Achebe']\nWhere?\t['Lagos', 'Eko']\n")
    done = data_convert("qas.csv", out="qas.json")
    assert (done.kind, [row["question"] for row in read_json(done.file)]) == ("open-qa", ["Who wrote it?", "Where?"])


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("s.json", {"out": "s.json"}, "would overwrite"),
        ("s.json", {"out": "s.docx"}, "format of s.docx is not known"),
        ("s.json", {"out": "s.csv", "layout": "squad"}, "End the name in .json"),
        ("s.json", {"out": "s.csv", "layout": "wide"}, "unknown layout"),
        ("c.csv", {"out": "c.json", "layout": "squad"}, "holds choice items"),
        ("other.csv", {"out": "c.json"}, "no kind of task has the columns 'x', 'y'"),
        (".", {"out": "c.json"}, "is a folder"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, name, options, message):
    files = [two_articles(tmp_path / "s.json"), choice_file(tmp_path / "c.csv")]
    files.append(write_csv(tmp_path / "other.csv", "x y", [(1, 2)]))
    before = {file: file.read_bytes() for file in files}
    with pytest.raises((UsageError, DataError), match=message):
        data_convert(name, **options)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
