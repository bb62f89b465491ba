"""Question files, in each format that is read."""

import gzip
import json

import pandas
import pytest
from commands import write_csv, write_jsonl

from jawabu.core.errors import DataError
from jawabu.data.files import opened
from jawabu.data.questions import read_question_file, read_questions, read_retrieval_items

PAIRS = [("Mji mkuu wa Kenya ni upi?", ("Nairobi",)), ('Nani aliandika "Utenzi", kwa kweli?', ("Robert", "d'Aragon"))]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def pairs(path):
    return [(item.question, item.answers) for item in read_retrieval_items(path)]


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet", "to_json"])
def test_tables_that_pandas_writes(tmp_path, writer):
    frame = pandas.DataFrame({"Question": [q for q, _ in PAIRS], "answers": [list(a) for _, a in PAIRS]})
    path = tmp_path / f"q.{writer[3:].replace('excel', 'xlsx')}"
    getattr(frame.assign(passage_ids=[[7], [8, 9]]), writer)(path)
    assert pairs(path) == PAIRS
    assert [item.detail.passage_ids for item in read_retrieval_items(path)] == [("7",), ("8", "9")]


@pytest.mark.parametrize(
    ("cell", "answers"),
    [
        ("Nairobi, Kenya", ("Nairobi, Kenya",)),
        ("(1963)", ("(1963)",)),
        (1963, ("1963",)),
        ("[1963]", ("1963",)),
        ("['Afrique de l'Ouest']", ("Afrique de l'Ouest",)),
        ({"text": ["a", "b", "a"], "answer_start": [0, 2, 4]}, ("a", "b")),
        ([{"text": "a", "answer_start": 0}], ("a",)),
        ('{"text": ["a"], "answer_start": [0]}', ("a",)),
        ("{'text': array(['a', 'b'], dtype=object), 'answer_start': array([0, 2], dtype=int32)}", ("a", "b")),
        ([""], ("",)),
    ],
)
def test_forms_of_answers(tmp_path, cell, answers):
    path = write_jsonl(tmp_path / "q.jsonl", [{"question": "Nini?", "answers": cell}])
    assert pairs(path) == [("Nini?", answers)]


@pytest.mark.parametrize("cell", ["['l'est', 'l'ouest']", "['a', 'b'", "[Nairobi, Mombasa]", "[“a”]", "{'a': 1}"])
def test_a_list_that_could_be_read_in_two_ways_is_refused(tmp_path, cell):
    with pytest.raises(DataError, match=r"line 2: .*'answers'.*(not a list|has no 'text')"):
        pairs(write_csv(tmp_path / "q.csv", "question answers", [("Nini?", cell)]))


@pytest.mark.parametrize(
    ("cell", "relevance"),
    [
        ("a b.txt", {"a b.txt": 1}),
        ("007", {"007": 1}),
        ("d1; d2", {"d1": 1, "d2": 1}),
        ("Washington, D.C.", {"Washington, D.C.": 1}),
        ([7.0, "7", None], {"7": 1}),
        ({"a": 2, "b": 0}, {"a": 2}),
    ],
)
def test_forms_of_gold_passages(tmp_path, cell, relevance):
    (item,) = read_retrieval_items(write_jsonl(tmp_path / "q.jsonl", [{"question": "Nini?", "passage_ids": cell}]))
    assert item.detail.relevance == relevance


@pytest.mark.parametrize("separator", ["\t", ","])
def test_dpr_s_qas_have_no_header(tmp_path, separator):
    frame = pandas.DataFrame([("text", ["question"]), *((question, list(answers)) for question, answers in PAIRS)])
    frame.to_csv(tmp_path / "q.csv", sep=separator, header=False, index=False)
    assert pairs(tmp_path / "q.csv")[1:] == PAIRS
    assert read_questions(tmp_path / "q.csv")[1] == ("2", PAIRS[0][0])


def test_nothing_in_a_list_is_run(tmp_path):
    with pytest.raises(DataError, match="line 1"):
        pairs(write(tmp_path / "q.csv", "Nini?\t[open('made', 'w')]\n"))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize("name", ["small.json", "large.json", "packed.json.gz"])
def test_dpr_s_training_file(tmp_path, monkeypatch, name):
    contexts = [{"title": "Kenya", "text": "Nairobi", "passage_id": 12}, {"title": "", "text": "no id"}]
    content = json.dumps(
        [{"question": q, "answers": a, "positive_ctxs": contexts, "negative_ctxs": []} for q, a in PAIRS]
    )
    monkeypatch.setattr(opened, "MAX_UNSTREAMED_BYTES", 10 if name == "large.json" else 10**6)
    (tmp_path / name).write_bytes(gzip.compress(content.encode()) if name.endswith("gz") else content.encode())
    assert pairs(tmp_path / name) == PAIRS
    assert read_retrieval_items(tmp_path / name)[0].detail.passage_ids == ("12",)


def test_squad_s_unanswerable_questions_are_counted_out(tmp_path, caplog):
    qas = [
        {"id": "a", "question": "Wapi?", "answers": [{"text": "hapa", "answer_start": 0}]},
        {"id": "b", "question": "Lini?", "answers": [], "is_impossible": True},
    ]
    path = write(tmp_path / "q.json", {"data": [{"title": "T", "paragraphs": [{"context": "hapa", "qas": qas}]}]})
    assert pairs(path) == [("Wapi?", ("hapa",))]
    assert "1 of 2 questions have no answer and no gold passage, and are left out (id b)" in caplog.text
    assert read_questions(path) == [("a", "Wapi?"), ("b", "Lini?")]


def test_open_arabicaqa_s_rows_of_one_question_are_joined(tmp_path):
    rows = [(5, 1, "أين؟", "هنا"), (5, 2, "أين؟", "هناك"), (6, 3, "متى؟", "غدا")]
    records = [dict(zip(("question_id", "answer_id", "question", "answer"), row, strict=True)) for row in rows]
    file = read_question_file(write(tmp_path / "test-open.json", records))
    assert [(item.id, item.answers) for item in file.items] == [("5", ("هنا", "هناك")), ("6", ("غدا",))]
    assert "joined" in file.notes[0]
    with pytest.raises(DataError, match="duplicate id '5'"):
        pairs(write(tmp_path / "other.json", [records[0], records[2] | {"question_id": 5}]))


def test_a_beir_folder_has_the_queries_of_one_split(tmp_path):
    write_jsonl(tmp_path / "queries.jsonl", [{"_id": f"q{n}", "text": f"swali {n}", "metadata": {}} for n in (1, 2, 3)])
    write(tmp_path / "qrels/test.tsv", "query-id\tcorpus-id\tscore\nq2\td 1\t2\nq2\td2\t0\nq3\td1\t1\nq9\td1\t1\n")
    write(tmp_path / "qrels/dev.tsv", "query-id\tcorpus-id\tscore\nq1\td3\t1\n")
    file = read_question_file(tmp_path)
    assert {item.id: item.detail.relevance for item in file.items} == {"q2": {"d 1": 2}, "q3": {"d1": 1}}
    assert "(id q9)" in file.notes[0]
    assert [item.id for item in read_retrieval_items(tmp_path, split="dev")] == ["q1"]
    with pytest.raises(DataError, match=r"no train split.*dev, test"):
        read_retrieval_items(tmp_path, split="train")


def test_a_beir_folder_is_read_with_the_named_column_and_encoding(tmp_path):
    (tmp_path / "queries.jsonl").write_bytes('{"_id": "q", "text": "Where?", "fr": "Où?"}'.encode("mac-roman"))
    write(tmp_path / "qrels/test.tsv", "q\td\t1\n")
    (item,) = read_question_file(tmp_path, columns={"question": "fr"}, encoding="mac-roman").items
    assert item.question == "Où?"


def test_qrels_of_other_questions(tmp_path):
    with pytest.raises(DataError, match=r"none of its questions \(id 301\).*\(ids 1, 2\)"):
        read_retrieval_items(write(tmp_path / "q.txt", "Nini?\nWapi?"), qrels=write(tmp_path / "qrels", "301 0 d 1"))


@pytest.mark.parametrize(
    ("name", "content", "questions"),
    [
        (
            "q.txt",
            'Je, ni nani?\n\n"Voice, text, or video"\n',
            [("1", "Je, ni nani?"), ("2", '"Voice, text, or video"')],
        ),
        ("q.csv", 'Nani?\r\n"Je, ni ""nani""?"\r\n', [("1", "Nani?"), ("2", 'Je, ni "nani"?')]),
        ("q.txt", "Question\nNani?\n", [("1", "Nani?")]),
        ("q.tsv", 'q7\t"Utenzi" ni nini\n8\tWapi?\n', [("q7", '"Utenzi" ni nini'), ("8", "Wapi?")]),
        ("q.tsv", "qid\tquery\nq7\tWapi?\n", [("q7", "Wapi?")]),
        ("q.json", '["Nani?", "Wapi?"]', [("1", "Nani?"), ("2", "Wapi?")]),
        ("q.csv", "question,answers\nNani?,\"['a', 'b\"\n", [("1", "Nani?")]),
    ],
)
def test_questions_to_search_for(tmp_path, name, content, questions):
    assert read_questions(write(tmp_path / name, content)) == questions


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.csv", "swali,jibu\nNani huyu?,Juma\n"),
        ("q.txt", "1,Nani huyu?\n2,Wapi?\n"),
        ("q.tsv", "Nani huyu?\tJuma\n"),
        ("q.tsv", "id\tswali\n1\tNani?\n"),
        ("q.csv", "Title\nNani?\t['a']\nWapi?\t['b']\n"),
    ],
)
def test_a_table_with_no_known_header_does_not_pass_for_a_list(tmp_path, name, content):
    with pytest.raises(DataError, match=r"line 1: .*Name the columns"):
        read_questions(write(tmp_path / name, content))


@pytest.mark.slow
def test_afriqa_has_the_counts_that_its_notes_give(shared):
    files = [read_question_file(path) for path in sorted(shared.glob("data/afriqa/queries/*/*.json"))]
    items = [item for file in files for item in file.items]
    assert (len(items), sum(not item.answers for item in items)) == (4304 + 4316 + 3539, 3350)
    assert not any(
        answer.startswith("['") for item in items for answer in item.answers + item.detail.translated_answers
    )
    assert len({file.language for file in files}) == 10


@pytest.mark.parametrize("rows", ["question,answer\nMji gani?,Nairobi\nNani?,Juma", "Mji gani?\nNani?"])
def test_a_markdown_fence_around_the_rows_is_not_a_question(tmp_path, rows):
    path = write(tmp_path / "q.csv", f"```csv\n{rows}\n```\n")
    assert [question for _, question in read_questions(path)] == ["Mji gani?", "Nani?"]
