"""Working offline."""

import csv
import datetime
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from jawabu.checks.item_text import nfc
from jawabu.web.studio import limits
from jawabu.web.studio.models import Event
from jawabu.web.studio.translating import sheet_uploads
from jawabu.web.studio.translating.models import Translation

ID, SOURCE, TRANSLATION, NOTE, NO_CHANGE, FILE = 0, 1, 2, 4, 5, 7


def download(bench, pages=50, by=None):
    return load_workbook(io.BytesIO((by or bench.translator).post(bench.url("take", "fon"), {"pages": pages}).content))


def cells(book):
    return {row[ID].value: row for row in book.active.iter_rows(min_row=2)}


def fill(bench, book, *names):
    rows = cells(book)
    for name in names or bench.fon:
        for key, text in bench.fon[name].items():
            rows[f"fon/{name}/{key}"][TRANSLATION].value = text
    return rows


def send(bench, book, by=None, code="fon"):
    book.save(content := io.BytesIO())
    by = by or bench.translator
    response = by.save(bench.url("upload", code), sheet=bench.file("work.xlsx", content.getvalue()))
    return bench.said(by.get(response.json()["next"]) if response.status_code == 200 else response)


@pytest.mark.both_databases
def test_rows_are_matched_by_id_in_any_order_and_a_second_upload_changes_nothing(bench):
    book = download(bench)
    fill(bench, book)
    sheet = book.active
    header, *rows = sheet.values
    sheet.delete_rows(1, sheet.max_row)
    for row in [("My work",), (), header, *sorted(rows, key=lambda row: row[SOURCE])]:
        sheet.append(row[::-1])
    assert "Items handed in: 7" in send(bench, book)
    assert {name: bench.page(name).texts for name in bench.fon} == bench.fon
    events = Event.objects.count()
    assert "Items handed in: 0 Unchanged: 7" in send(bench, book)
    assert Event.objects.count() == events


def test_downloaded_pages_go_to_nobody_else_until_they_are_given_back(bench):
    assert cells(download(bench, 2)).keys() == cells(download(bench, 2)).keys()
    bench.translator.get(bench.url("translate", "fon", bench.page("nli/test/1").pk))
    other = bench.person("translator", name="other")
    assert not any("/nli/" in name for name in cells(download(bench, by=other)))
    assert other.get(bench.url("next", "fon")).url == bench.project.get_absolute_url()

    other.save(bench.url("give-back", "fon"), holder=bench.translator.user.pk)
    assert Translation.objects.filter(claimed_by=bench.translator.user).count() == 2
    bench.coordinator.save(bench.url("give-back", "fon"), holder=bench.translator.user.pk)
    assert other.get(bench.url("next", "fon")).url == bench.url("translate", "fon", bench.page("nli/test/1").pk)


def test_each_bad_page_is_named_and_costs_no_other(bench):
    rows = fill(
        bench, book := download(bench), "nli/test/1", "nli/test/3", "choice/test/q7", "math/test/1", "math/test/2"
    )
    rows["fon/nli/test/1/hypothesis-2"][TRANSLATION].value = None
    rows["fon/nli/test/3/premise"][SOURCE].value = "The boat has left."
    cell = rows["fon/choice/test/q7/C"][TRANSLATION]
    cell.value, cell.number_format = datetime.date(2024, 5, 14), "d-mmm"
    rows["fon/math/test/1/question"][TRANSLATION].value = "Ayo ɖo wlanwlan 63 bo hɛn 11 bu. Nabi ka kpo?"
    book.active.append(["fon/math/test/99/question", "", "Nabi?"])
    report = send(bench, book)
    for said in (
        "Items handed in: 2 Still empty: 1 Not saved: 4",
        "Not translated yet: Hypothesis 2.",
        "or the rows slipped",
        "holds a date",
        "No text of this language has this id.",
        "36 became 63",
    ):
        assert said in report
    handed_in = Translation.objects.filter(state="submitted").order_by("pk")
    assert [str(page.original) for page in handed_in] == ["math/test/1", "math/test/2"]


def test_a_sheet_corrects_its_own_text_and_never_overwrites_anyone_elses(bench):
    rows = fill(bench, book := download(bench), "nli/test/3", "math/test/2")
    send(bench, book)
    bench.decide("math/test/2", texts={"question": "E gbo kan mɛtlu 4,25 ɖo we pɛpɛ. Akpa ɖokpo ka ɖi ga nabi?"})
    rows["fon/nli/test/3/hypothesis-1"][TRANSLATION].value = "Tɔ ɔ fɔ́n."
    assert "Items handed in: 1 Unchanged: 1" in send(bench, book)
    assert "pɛpɛ" in bench.page("math/test/2").texts["question"]

    bench.decide("nli/test/3", "return", {"hypothesis-1": "Tɔ ɔ gɔ́ bǐ."}, comment="Check the premise.")
    rows["fon/nli/test/3/hypothesis-1"][TRANSLATION].value = "Tɔ ɔ yi aga."
    assert "Its translation has changed since this file was downloaded." in send(bench, book)
    fresh = cells(download(bench, 0))
    assert fresh["fon/nli/test/3/premise"][NOTE].value == "Check the premise."
    assert fresh["fon/nli/test/3/hypothesis-1"][TRANSLATION].value == "Tɔ ɔ gɔ́ bǐ."


def test_a_wrong_file_is_refused_whole(bench, monkeypatch):
    bench.add_language("bci")
    fill(bench, book := download(bench))
    assert "none of its ids is one of Bci" in send(bench, book, bench.person("translator", "bci"), "bci")
    for content, said in ((b"PK\x03\x04broken", "not a readable xlsx"), (b"a,b\n1,2\n", "no column 'id'")):
        name = "x.xlsx" if content.startswith(b"PK") else "x.csv"
        assert said in bench.said(bench.translator.save(bench.url("upload", "fon"), sheet=bench.file(name, content)))
    large = bench.file("x.xlsx", bytes(limits.MAX_SHEET_BYTES + 1))
    assert "10 MB" in bench.said(bench.translator.save(bench.url("upload", "fon"), sheet=large))
    monkeypatch.setattr(sheet_uploads, "MAX_SHEET_PAGES", 2)
    assert "it has over 2 pages" in send(bench, book)
    assert not Translation.objects.exclude(state="open").exists()


def test_text_that_looks_like_a_formula_stays_text(bench):
    bench.mend("choice/test/q8", {"A": "=1+1", "B": "@SUM(A1)", "C": "1/2"})
    rows = cells(download(bench))
    assert [rows[f"fon/choice/test/q8/{key}"][SOURCE].value for key in "ABC"] == ["=1+1", "@SUM(A1)", "1/2"]
    assert {(cell.data_type, cell.number_format) for row in rows.values() for cell in row if cell.value} == {("s", "@")}


@pytest.mark.slow
@settings(max_examples=5, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("ɛe\u0301\u0323ب\u064e😀\"'<&\\\t\n,; 1", max_size=30))
def test_any_text_comes_back_from_a_sheet_as_it_was_typed(bench, middle):
    Translation.objects.update(state="open", texts={}, upload={})
    rows = fill(bench, book := download(bench, 2), "nli/test/3")
    rows["fon/nli/test/3/premise"][TRANSLATION].value = typed = f"Jǐ {middle} ja"
    send(bench, book)
    assert bench.page("nli/test/3").texts["premise"] == nfc(typed)


@pytest.fixture
def returned(bench):
    bench.hand_in("nli/test/3")
    bench.decide("nli/test/3", "return", comment="Is it the river?")
    return bench.fon["nli/test/3"]


@pytest.mark.slow
@pytest.mark.parametrize("has_file_column", [True, False])
def test_an_untouched_row_never_undoes_another_sheets_correction(bench, returned, has_file_column):
    first, second = download(bench), download(bench)
    for book in () if has_file_column else (first, second):
        book.active.delete_cols(NO_CHANGE + 1)
        book.active.delete_cols(FILE)
    cells(first)["fon/nli/test/3/hypothesis-1"][TRANSLATION].value = "Tɔ ɔ fɔ́n."
    assert "Items handed in: 1" in send(bench, first)
    rows = fill(bench, second, "math/test/2")
    assert "Items handed in: 1 Unchanged: 1" in send(bench, second)
    assert bench.page("nli/test/3").texts == returned | {"hypothesis-1": "Tɔ ɔ fɔ́n."}

    rows["fon/nli/test/3/premise"][TRANSLATION].value = "Jǐ ja ɖo só lɛ jí zǎn ɔ blebu mɛ."
    send(bench, second)
    assert bench.page("nli/test/3").texts == {
        "premise": "Jǐ ja ɖo só lɛ jí zǎn ɔ blebu mɛ.",
        "hypothesis-1": "Tɔ ɔ fɔ́n.",
    }


def test_a_sheet_may_undo_its_own_edit_and_may_not_replace_another_sheets(bench, returned):
    first, second = download(bench), download(bench)
    mine, theirs = (cells(book)["fon/nli/test/3/hypothesis-1"][TRANSLATION] for book in (first, second))
    mine.value, theirs.value = "Tɔ ɔ fɔ́n.", "Tɔ ɔ yi aga."
    send(bench, first)
    report = send(bench, second)
    assert ("can no longer change them: 1" in report, "upload it again" in report) == (True, False)
    assert bench.page("nli/test/3").texts["hypothesis-1"] == "Tɔ ɔ fɔ́n."
    mine.value = returned["hypothesis-1"]
    send(bench, first)
    assert bench.page("nli/test/3").texts == returned


def test_a_returned_page_that_needs_no_change_is_handed_in_by_a_mark_and_only_once(bench, returned):
    book = download(bench, 0)
    assert "Returned to you, and not changed in this file: 1" in send(bench, book)
    assert bench.page("nli/test/3").state == "returned"
    mark = cells(book)["fon/nli/test/3/premise"][NO_CHANGE]
    assert not mark.protection.locked
    mark.value = "x"
    assert "Items handed in: 1" in send(bench, book)
    assert (bench.page("nli/test/3").state, bench.page("nli/test/3").texts) == ("submitted", returned)
    bench.decide("nli/test/3", "return", comment="Look again.")
    assert "returned again" in send(bench, book)
    assert bench.page("nli/test/3").state == "returned"


def test_the_same_file_mends_a_page_that_was_returned_unless_its_source_changed(bench):
    cell = fill(bench, book := download(bench), "nli/test/3")["fon/nli/test/3/hypothesis-1"][TRANSLATION]
    send(bench, book)
    bench.decide("nli/test/3", "return", comment="Is it the river?")
    cell.value = "Tɔ ɔ fɔ́n."
    assert "returned with this comment: Is it the river?" in send(bench, book)
    assert (bench.page("nli/test/3").state, bench.page("nli/test/3").texts["hypothesis-1"]) == ("submitted", cell.value)
    bench.mend("nli/test/3", {"hypothesis-1": "The river rose?"})
    cell.value = "Tɔ ɔ yi aga."
    assert "Its source has changed" in send(bench, book)


@pytest.mark.slow
@pytest.mark.parametrize("columns", [FILE + 1, FILE], ids=["whole", "without its file id"])
@pytest.mark.parametrize("text", ["Tɔ ɔ tesɛa.", "Tɔ ɔ tesɛa é."], ids=["ascii", "cp1252"])
def test_a_csv_file_is_taken_only_if_it_kept_its_letters(bench, returned, columns, text):
    book = download(bench, 0)
    cells(book)["fon/nli/test/3/hypothesis-1"][TRANSLATION].value = text
    csv.writer(table := io.StringIO()).writerows(row[:columns] for row in book.active.values)

    def upload(encoding):
        content = table.getvalue().encode(encoding, errors="replace")
        return bench.translator.save(bench.url("upload", "fon"), sheet=bench.file("work.csv", content))

    assert "loses letters" in bench.said(upload("cp1252"))
    assert bench.page("nli/test/3").texts == returned
    assert [upload(encoding).status_code for encoding in ("utf-8", "utf-8-sig", "utf-16")] == [200] * 3
    assert bench.page("nli/test/3").texts == returned | {"hypothesis-1": text}


def test_a_skipped_page_stays_with_its_sheet(bench):
    fill(bench, book := download(bench, 1), "nli/test/1")
    page, other = bench.page("nli/test/1"), bench.person("translator", name="other")
    bench.translator.get(bench.url("translate", "fon", page.pk))
    bench.translator.save(bench.url("skip", "fon", page.pk))
    assert other.get(bench.url("next", "fon")).url != bench.url("translate", "fon", page.pk)
    assert "Items handed in: 2" in send(bench, book)
