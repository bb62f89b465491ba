"""`jawabu data repair` on small files, whose right cells are known because the faults are put into them here."""

import csv
import json
from pathlib import Path
from random import Random

import pytest
from commands import Saying, jawabu_command, json_of, write_csv
from made_up import parallel_items
from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment

import jawabu
from jawabu.data.tables import read_table
from jawabu.data.tables.writing import write_table

ENGLISH = "Asha has {} mangoes and buys {} more. How many has she now?"
SWAHILI = "Asha ana maembe {} na ananunua mengine {}. Ana mangapi sasa?"
FRENCH = "Asha a {} mangues et en achète encore {}. Combien en a-t-elle ?"


def sums(template, count=40):
    numbers = Random(0).sample(range(21, 900), 2 * count)
    return [[template.format(a, b), str(a + b)] for a, b in zip(numbers[::2], numbers[1::2], strict=True)]


def folder_of(tmp_path, header="question answer", **languages):
    for code, rows in languages.items():
        write_csv(tmp_path / "v1" / code / "test.tsv", header, rows)
    return tmp_path / "v1"


def rows_in(path, *columns):
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [[row[name] for name in columns] for row in rows]


def contents(folder, pattern="*/*"):
    return {path.relative_to(folder): path.read_bytes() for path in folder.glob(pattern)}


def repair(path, name="v2", **options):
    return jawabu.data_repair(path, out=path.with_name(name), **options)


@pytest.fixture
def faulty(tmp_path):
    rows = sums(SWAHILI)
    rows[0][0] = rows[0][0].replace("maembe", "mаembe")  # Cyrillic
    rows[2][1] = "7"
    rows[4][0] = rows[4][0].replace("maembe ", "maembe 1")
    rows[6][0] = sums(ENGLISH)[6][0]
    for at in range(20, 30):
        rows[at][0] = rows[at + 1][0]
    return folder_of(tmp_path, eng=sums(ENGLISH), swa=rows)


@pytest.mark.slow
def test_the_command_mends_what_is_certain_and_lists_the_rest(faulty, tmp_path):
    before, sound, out = contents(faulty), sums(SWAHILI), tmp_path / "v2"
    document = json_of("data", "repair", faulty, "--out", out)
    assert contents(faulty) == before
    rows = rows_in(out / "swa" / "test.tsv", "question", "answer")
    assert [at + 1 for at in range(40) if rows[at] != sound[at]] == [7, 21]
    assert (rows[6][0], rows[20][0]) == (sums(ENGLISH)[6][0], sound[21][0])  # as they were
    changes = rows_in(out / "changes.tsv", "language", "split", "id", "column", "old", "new", "check")
    assert changes[1] == ["swa", "test", "3", "answer", "7", sound[2][1], "label-changed"]
    assert [row[-1] for row in changes] == ["confusable", "label-changed", "number-changed", *["shifted"] * 9]
    assert len(document["changes"]) == 12
    left = rows_in(out / "remaining.tsv", "id", "check")
    assert {("7", "untranslated"), ("21", "wrong-item")} <= set(map(tuple, left))
    assert sorted(left) == sorted([id, one.check] for one in jawabu.audit(out).errors for id in one.ids)
    assert "swa 9" in (out / "CHANGES.md").read_text()


def test_repairing_twice_changes_nothing_more(faulty):
    again = repair(repair(faulty).out, "v3")
    assert again.changes == ()
    assert contents(again.out) == contents(faulty.with_name("v2"))


def test_rows_are_sorted_and_every_language_gets_the_same_ids(tmp_path):
    order = [*range(10, 39), *range(10)]
    added = {
        SWAHILI: ["Kuna mbuzi 1234 shambani. Wako wangapi?", "1234"],
        FRENCH: ["Il y a 1234 chèvres. Combien ?", "1234"],
    }
    swa, fra = ([*(sums(template)[at] for at in order), row] for template, row in added.items())
    data = folder_of(tmp_path, eng=sums(ENGLISH), swa=swa, fra=fra)
    assert [one.check for one in jawabu.audit(data).findings if "row 40" in one.message] == ["source-differs"]
    done = repair(data)
    for code, template in ("swa", SWAHILI), ("fra", FRENCH):
        wanted = [[*row, str(id)] for id, row in enumerate(sums(template)[:39], 1)] + [[*added[template], "41"]]
        assert rows_in(done.out / code / "test.tsv", "question", "answer", "id") == wanted
    assert ["swa", "1", "11", "11"] in rows_in(done.out / "row-map.tsv", "language", "old_row", "row", "id")
    assert [(one.language, one.check) for one in done.remaining] == [("eng", "source-differs")]


def test_the_source_is_not_trusted_against_all_its_translations(tmp_path):
    english = sums(ENGLISH)
    english[5][1] = "1"
    done = repair(folder_of(tmp_path, eng=english, swa=sums(SWAHILI), fra=sums(FRENCH)))
    assert done.changes == ()
    assert all("check the source first" in one.remedy for one in done.remaining)
    assert len(done.remaining) == 2


def test_an_empty_answer_is_taken_from_the_source(tmp_path):
    rows = sums(SWAHILI)
    rows[5][1] = ""
    done = repair(folder_of(tmp_path, eng=sums(ENGLISH), swa=rows))
    assert rows_in(done.out / "swa" / "test.tsv", "question", "answer") == sums(SWAHILI)


def quiz(template, *choices):
    rows = [[question, str([answer, "1", "2", "3"]), "A"] for question, answer in sums(template, 20)]
    for row, own in zip(rows, choices, strict=False):
        row[1] = str(own)
    return rows


def test_choices_are_mended_and_a_mend_of_the_source_is_carried(tmp_path):
    eng = quiz(
        ENGLISH,
        ["Under 5", "14-May", "15-49", "over 50"],
        ["3/4", "1/8", "7", "9"],
        ["11", "12", "13", "14"],
        ["1/2", "1/3", "1/7", "4-Jan"],
    )
    swa = quiz(
        SWAHILI,
        ["Chini ya 5", "14 kuNhlaba", "15-49", "zaidi ya 50"],
        ["16/4", "8-Jan", "7", "9"],
        ["13", "12", "11", "14"],
        ["1/2", "1/3", "1/7", "1/4"],
    )
    done = repair(folder_of(tmp_path, "question choices answer", eng=eng, swa=swa))
    fixed = [["3/4", "1/8", "7", "9"], ["11", "12", "13", "14"], ["1/2", "1/3", "1/7", "1/4"]]
    for code, template, ages in (
        ("eng", ENGLISH, ("Under 5", "over 50")),
        ("swa", SWAHILI, ("Chini ya 5", "zaidi ya 50")),
    ):
        wanted = quiz(template, [ages[0], "5-14", "15-49", ages[1]], *fixed)
        assert rows_in(done.out / code / "test.tsv", "question", "choices", "answer") == wanted
    assert done.remaining == ()


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx"])
def test_a_file_keeps_its_format_its_types_and_its_way_of_writing_labels(tmp_path, suffix):
    def rows(template):
        return [
            {"premise": text, "hypothesis": f"{total}.", "label": at % 3, "note": "-x"}
            for at, (text, total) in enumerate(sums(template))
        ]

    wrong = rows(FRENCH)
    wrong[3]["label"] = 2
    wrong[9]["premise"] = wrong[9]["premise"].encode().decode("cp1252")
    for folder, own in ("v1/eng", rows(ENGLISH)), ("v1/fra", wrong), ("right", rows(FRENCH)):
        write_table(tmp_path / folder / f"test{suffix}", own)
    done = repair(tmp_path / "v1")
    mended, right = (read_table(folder / f"test{suffix}").rows for folder in (done.out / "fra", tmp_path / "right"))
    assert [row.cells for row in mended] == [{**row.cells, "id": str(row.number)} for row in right]


def test_every_other_byte_of_a_text_file_stays(tmp_path):
    text = '\ufeffMy quiz;;\r\n;question;answer\r\n0;"=Asha anа 3; 4";7\r\n1;"Juma ana 2";2\r\n'
    (tmp_path / "swa.csv").write_bytes(text.encode())
    done = jawabu.data_repair(tmp_path / "swa.csv", out=tmp_path / "out")
    assert (done.out / "swa.csv").read_bytes() == text.replace("anа", "ana").encode()


@pytest.mark.parametrize("layout", ["nested", "hub", "columns"])
def test_offsets_are_mended_and_follow_a_mended_passage(tmp_path, layout):
    def write(path, first, starts, answer):
        questions = [(first, "Lomé", starts[0]), ("Accra  ni mji. Accra ni kubwa.", answer, starts[1])]
        questions.append(("Jiji la Dodoma liko katikati.", "Dodoma", starts[2]))
        rows = []
        for id, (context, text, start) in enumerate(questions):
            row = {"id": f"q{id}", "question": f"Wapi {id}?"}
            if layout == "nested":
                rows.append({"context": context, "qas": [row | {"answers": [{"text": text, "answer_start": start}]}]})
            elif layout == "hub":
                rows.append(row | {"context": context, "answers": {"text": [text], "answer_start": [start]}})
            else:
                rows.append(row | {"context": context, "answer": text, "answer_start": start})
        document = {"version": "1", "data": [{"title": "Miji", "paragraphs": rows}]} if layout == "nested" else rows
        path.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")
        return document

    write(tmp_path / "a.json", "LÃ©a: Lomé, puis Lomé.", (17, 0, 5), "Accra ni mji")
    right = write(tmp_path / "right.json", "Léa: Lomé, puis Lomé.", (16, 0, 8), "Accra  ni mji")
    done = jawabu.data_repair(tmp_path / "a.json", out=tmp_path / "out")
    assert json.loads((done.out / "a.json").read_text(encoding="utf-8")) == right


def test_a_waived_error_is_not_mended(faulty):
    write_csv(faulty / "waivers.tsv", "language split id check reason", [("swa", "test", 3, "label-changed", "meant")])
    assert "label-changed" not in {one.check for one in repair(faulty).changes}


def test_nothing_else_is_overwritten_and_the_input_never(faulty, tmp_path):
    out = repair(faulty).out
    repair(faulty)
    (out / "swa" / "test.tsv").write_text("edited")
    with pytest.raises(jawabu.UsageError, match="has changed since"):
        repair(faulty)
    assert (out / "swa" / "test.tsv").read_text() == "edited"
    repair(faulty, overwrite=True)
    for path, folder in (faulty, faulty), (faulty, faulty / "new"), (faulty / "swa" / "test.tsv", faulty / "swa"):
        with pytest.raises(jawabu.UsageError, match=r"never changes|which the repair reads"):
            jawabu.data_repair(path, out=folder, overwrite=True)


def fill_in(path, corrections):
    book = load_workbook(path)
    assert [cell.value for cell in book.active[1]][5:] == ["source", "present text", "finding", "correction"]
    for row in book.active.iter_rows(2):
        row[8].value = corrections.get((row[3].value, row[4].value))
    book.save(path)


def test_corrections_come_back_from_the_workbooks_of_a_repair(tmp_path, faulty):
    lines = (faulty / "swa" / "test.tsv").read_bytes().splitlines(keepends=True)
    (faulty / "swa" / "test.tsv").write_bytes(b"".join(lines[:12] + lines[13:]))
    (book,) = repair(faulty).workbooks
    fill_in(book, {(str(id), "question"): sums(SWAHILI)[id - 1][0] for id in (7, 12, 21)})
    done = repair(book.parent, "v3")
    assert rows_in(done.out / "swa" / "test.tsv", "question", "answer") == sums(SWAHILI)
    assert (done.remaining, done.workbooks, {one.check for one in done.changes}) == ((), (), {"correction"})


@pytest.mark.slow
def test_corrections_come_back_from_the_workbook_of_an_audit(tmp_path, faulty):
    assert jawabu_command("audit", faulty, "--out", tmp_path / "todo.xlsx").returncode == 1
    fill_in(tmp_path / "todo.xlsx", {("7", "question"): sums(SWAHILI)[6][0]})
    done = repair(faulty, corrections=tmp_path / "todo.xlsx")
    assert rows_in(done.out / "swa" / "test.tsv", "question")[6] == sums(SWAHILI)[6][:1]
    write_csv(
        faulty / "swa" / "test.tsv", "question answer", [*sums(SWAHILI)[:6], ["Lingine 5", "5"], *sums(SWAHILI)[7:]]
    )
    with pytest.raises(jawabu.DataError, match="swa test has no item 7 with the present text"):
        repair(faulty, "v3", corrections=tmp_path / "todo.xlsx")
    assert not (tmp_path / "v3").exists()


def test_an_audit_gives_each_language_a_workbook_in_which_text_stays_text(tmp_path):
    languages = {code: [["=1+1 mаembe", "2"], ["Swali 3", "3"]] for code in ("swa", "yor")}
    jawabu.audit(folder_of(tmp_path, **languages), out=tmp_path / "todo.xlsx")
    assert sorted(path.name for path in tmp_path.glob("*.xlsx")) == ["todo-swa.xlsx", "todo-yor.xlsx", "todo.xlsx"]
    cell = load_workbook(tmp_path / "todo-yor.xlsx").active["G2"]
    assert (cell.value, cell.data_type) == ("=1+1 mаembe", "s")
    with pytest.raises(jawabu.UsageError, match=r"\.html or \.xlsx"):
        jawabu.audit(tmp_path / "not-even-there", out=tmp_path / "todo.xls")


def test_runs_are_paired_across_the_ids_that_a_repair_gives(tmp_path):
    eng, swa = ([[*row, "sums"] for row in quiz(template)] for template in (ENGLISH, SWAHILI))
    data = folder_of(tmp_path, "question choices answer subject", eng=eng, swa=swa)
    old, new = (
        jawabu.evaluate("choice", Saying(letter), model_name=letter, data=path, languages="swa")
        for letter, path in (("B", data), ("A", repair(data).out))
    )
    (row,) = jawabu.compare(old, new).comparisons
    assert (row.n, row.difference.value, row.effects) == (20, 100, ())


@pytest.mark.slow
def test_compare_gives_each_versions_score_and_the_effect_of_each_mend(faulty):
    def solve(prompt):
        return str(sum(int(word.strip(".")) for word in prompt.split("Asha")[-1].split() if word.strip(".").isdigit()))

    model, out = Saying(solve), repair(faulty).out
    old = jawabu.evaluate("math", model, model_name="solver", data=faulty, languages="swa")
    asked = len(model.prompts)
    new = jawabu.evaluate("math", model, model_name="solver", data=out, languages="swa")
    assert len(model.prompts) - asked == 2  # the shifted questions were all asked before
    (row,) = jawabu.compare(old, new).comparisons
    assert (row.first, row.second, row.difference.value) == pytest.approx((70, 97.5, 27.5))
    effects = {one.change: (one.rows, round(one.points, 6)) for one in row.effects}
    assert effects == {
        "shifted": (9, 22.5),
        "confusable": (1, 0),
        "label-changed": (1, 2.5),
        "number-changed": (1, 2.5),
    }
    assert "+22.5" in jawabu_command("compare", old.path, new.path).stdout

    by_hand = write_csv(faulty.with_name("v3") / "swa" / "test.tsv", "question answer", sums(SWAHILI)[:39]).parents[1]
    third = jawabu.evaluate("math", model, model_name="solver", data=by_hand, languages="swa")
    (row,) = jawabu.compare(old, third).comparisons
    assert (row.first, row.second, sum(one.points for one in row.effects)) == pytest.approx((70, 100, 30))
    assert {one.change: one.rows for one in row.effects} == {"text changed": 13, "answer changed": 1, "removed": 1}


def test_a_missing_row_does_not_hide_that_topics_are_translations(tmp_path):
    eng, swa = ([[item.question, "abc"[item.row % 3]] for item in side] for side in parallel_items("math", 100))
    swa[30][1] = "a" if swa[30][1] != "a" else "b"
    done = repair(folder_of(tmp_path, "text label", eng=eng, swa=swa[:2] + swa[3:]))
    assert [(one.id, one.new) for one in done.changes] == [("31", eng[30][1])]
    assert [(one.id, one.check) for one in done.remaining] == [("3", "missing-rows")]


def test_the_sound_sample_of_topics_raises_no_doubt():
    assert jawabu.audit(Path(jawabu.__file__).parent / "tasks" / "benchmarks" / "sample-topics.toml").findings == ()


@pytest.mark.parametrize("name", ["columns.csv", "objects.jsonl"])
def test_references_are_moved_back_and_corrected(tmp_path, name):
    def rows(swahili):
        pairs = [{"en": one, "swa": other} for (one, _), other in zip(sums(ENGLISH), swahili, strict=True)]
        return pairs if name == "columns.csv" else [{"translation": pair} for pair in pairs]

    sound = [text for text, _ in sums(SWAHILI)]
    write_table(tmp_path / "v1" / name, rows(["", sums(ENGLISH)[1][0], *sound[2:20], *sound[21:31], *sound[30:]]))
    done = repair(tmp_path / "v1")
    assert sorted(int(one.id) for one in done.remaining) == [1, 2, 21]
    fill_in(done.workbooks[0], {(str(id), "answers.0"): sound[id - 1] for id in (1, 2, 21)})
    assert [row.cells for row in read_table(repair(done.out, "v3").out / name).rows] == rows(sound)


def test_a_member_with_no_letter_in_its_name_stays(tmp_path):
    text = '{"#": 7, "question": "Asha anа 3", "answer": 3}\n{"#": 8, "question": "Juma ana 2", "answer": 2}\n'
    (tmp_path / "swa.jsonl").write_text(text, encoding="utf-8")
    done = jawabu.data_repair(tmp_path / "swa.jsonl", out=tmp_path / "out")
    assert (done.out / "swa.jsonl").read_text(encoding="utf-8") == text.replace("anа", "ana")


@pytest.mark.parametrize("layout", ["{}\n{}\n", "[{}, {}]\n", '{{"data": [{}, {}]}}\n', '{{"q7": {}, "q9": {}}}\n'])
def test_json_keeps_the_keys_of_its_records_and_the_digits_of_its_numbers(tmp_path, layout):
    record = '{{"question": "{}", "choices": [2.50, 0.12345678901234567890], "answer": "A"}}'
    text = layout.format(record.format("Asha anа ngapi?"), record.format("Juma ana ngapi?"))
    (tmp_path / "swa.json").write_text(text, encoding="utf-8")
    done = jawabu.data_repair(tmp_path / "swa.json", out=tmp_path / "out")
    assert (done.out / "swa.json").read_text(encoding="utf-8") == text.replace("anа", "ana")


def test_a_workbooks_error_stays_one_until_it_is_corrected(tmp_path):
    book = Workbook()
    for row in ["question", "answer"], ["Asha anа 3", 3], ["#NAME?", 2]:
        book.active.append(row)
    (tmp_path / "v1").mkdir()
    book.save(tmp_path / "v1" / "swa.xlsx")
    done = repair(tmp_path / "v1")
    assert load_workbook(done.out / "swa.xlsx").active["A3"].data_type == "e"
    fill_in(done.workbooks[0], {("2", "question"): "Juma ana 2"})
    assert repair(done.out, "v3").remaining == ()


def test_a_workbooks_comments_and_links_move_with_their_rows(tmp_path):
    book = Workbook()
    for row in ["question", "answer"], *sums(SWAHILI)[10:], *sums(SWAHILI)[:10]:
        book.active.append(row)
    book.active["A2"].comment, book.active["A2"].hyperlink = Comment("Checked.", "Asha"), "https://example.org/11"
    data = folder_of(tmp_path, eng=sums(ENGLISH))
    (data / "swa").mkdir()
    book.save(data / "swa" / "test.xlsx")
    cells = load_workbook(repair(data).out / "swa" / "test.xlsx").active["A"]
    noted = [(one.row, one.comment.text, one.hyperlink.target) for one in cells if one.comment or one.hyperlink]
    assert noted == [(12, "Checked.", "https://example.org/11")]


def test_a_shared_index_ties_texts_to_their_rows_where_the_labels_are_all_alike(tmp_path):
    eng, swa = (
        [[900 - item.row, item.question, "ab"[item.row > 50]] for item in side] for side in parallel_items("math", 100)
    )
    shifted = [[id, swa[at + (10 <= at < 20)][1], label] for at, (id, _, label) in enumerate(swa)]
    done = repair(folder_of(tmp_path, "index_id text category", eng=eng, swa=shifted))
    texts = rows_in(done.out / "swa" / "test.tsv", "index_id", "text")
    assert [at for at, (id, text, _) in enumerate(swa) if texts[at] != [str(id), text]] == [10]
