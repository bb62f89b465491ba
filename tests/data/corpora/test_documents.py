import re
import unicodedata
from pathlib import Path

import pytest
from PIL import Image

from jawabu.core.errors import DataError, MissingExtraError
from jawabu.data.corpora.pdf_glyphs import PageGlyphs, _Glyph
from jawabu.data.corpora.reading_order import page_text

SAMPLES = Path(__file__).parent / "samples"


def words(text):
    return unicodedata.normalize("NFC", text).split()


@pytest.fixture
def typed():
    """The heading and the paragraphs from which the samples were made."""
    return re.findall(r"<(?:p|h1) [^>]*>(.*)</", (SAMPLES / "arabic.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", ["chromium.pdf", "libreoffice.pdf"])
def test_arabic_pdf_pages_come_out_as_they_were_typed(read, typed, name):
    corpus = read(SAMPLES / name)
    assert list(map(words, corpus["text"])) == [words(" ".join(typed[:3])), words(" ".join(typed[3:]))]
    assert corpus["id"] == [f"{name}#1", f"{name}#2"]
    assert corpus["metadata"] == [{"file": name, "page": 1}, {"file": name, "page": 2}]
    assert corpus.warnings == []
    assert read(SAMPLES / name, split=False)["id"] == [name]


@pytest.mark.parametrize("brackets", ["()", ")("])
def test_brackets_may_be_recorded_as_typed_or_as_drawn(brackets):
    assert page_text([[brackets[0], "لا", brackets[1], " ", "ل", "ا", "ق"]]) == "قال (لا)"


def test_scanned_pages_are_reported(read, write):
    page = Image.new("1", (60, 80))
    page.save("scan.pdf", save_all=True, append_images=[page])
    assert read("scan.pdf", write("a.txt", "text")).warnings == [
        "PDF pages that look scanned, whose pictures need OCR to be read: 2 (scan.pdf, page 1; scan.pdf, page 2)",
        "Skipped empty documents: 1 (scan.pdf)",
    ]


@pytest.mark.parametrize("name", ["chromium.pdf", "libreoffice.docx"])
def test_a_cut_off_document_is_refused(read, write, name):
    with pytest.raises(DataError, match=f"{name}: this "):
        read(write(name, (SAMPLES / name).read_bytes()[:-200]))


def test_the_missing_extra_is_named(read, monkeypatch):
    monkeypatch.setattr("jawabu.core.extras.find_spec", lambda _: None)
    with pytest.raises(MissingExtraError, match=r"jawabu\[documents\]"):
        read(SAMPLES / "chromium.pdf")


@pytest.mark.parametrize("name", ["arabic.html", "libreoffice.docx"])
def test_html_and_word_have_a_line_for_each_paragraph(read, typed, name):
    corpus = read(SAMPLES / name)
    assert (corpus["title"], corpus["text"]) == (["دليل الطلاب"], ["\n".join(typed)])


def test_html_gives_its_visible_text(read, write):
    html = """<meta charset=windows-1256><link rel=canonical href="https://a.example/b"><style>p {}</style>
    <![x]><nav><a>Home</nav><h1>الخبر</h1><p hidden>secret<p>One <b>wo</b>rd &amp;
      another<br>line<script>x("</p>")</script><table><tr><td>a<td>b<tr><td>c<td>d</table>"""
    (passage,) = read(write("a.html", html.encode("cp1256"))).passages
    assert (passage["title"], passage["text"]) == ("الخبر", "الخبر\nOne word & another\nline\na\tb\nc\td")
    assert passage["metadata"] == {"url": "https://a.example/b", "file": "a.html"}


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.html", "<p hidden>secret<div>Habari</div>", "Habari"),
        ("a.html", "<table><tr><td hidden>secret<tr><td>Habari</table>", "Habari"),
        ("a.html", "<p>Habari</p></body></html><p>za leo", "Habari\nza leo"),
        ("a.html", "<font>" * 2_000 + "Habari", "Habari"),
        ("a.html", '<script>$("<script/>").hide()</script>Habari', "Habari"),
        ("a.xhtml", '<head><title/><script src="a.js"/></head><p>Habari</p>', "Habari"),
        ("a.xhtml", '<side-bar hidden=""/><p>Habari</p>', "Habari"),
        ("a.md", "Run it with <title> or <template>.\n\nHabari", "Run it with <title> or <template>.\nHabari"),
    ],
    ids=lambda value: value[-30:],
)
def test_an_unclosed_element_hides_no_later_text(read, write, name, content, text):
    assert read(write(name, content))["text"] == [text]


def test_html_that_is_nested_too_deep_is_refused_but_long_pages_and_scripts_are_not(read, write):
    with pytest.raises(DataError, match="over 20,000 of its elements are open at once"):
        read(write("a.html", "<div>" * 20_001 + "Habari" + "</div>" * 20_001))
    page = f"<script>{'if(a<b)c<d.e;' * 20_001}</script>{'<div><p><br></div>' * 20_001}Habari"
    assert read(write("b.html", page))["text"] == ["Habari"]


def test_markdown_loses_its_markup_and_keeps_its_fields(read, write):
    markdown = "---\ntitle: Habari\ndate: 2020-01-02\n---\n## Leo\n\n- **Mvua** [kubwa](https://a.example), `a<b`\n"
    (passage,) = read(write("a.md", markdown)).passages
    assert (passage["title"], passage["text"]) == ("Habari", "Leo\nMvua kubwa, a<b")
    assert passage["metadata"] == {"date": "2020-01-02", "file": "a.md"}


def test_a_text_file_is_kept_as_it_is_and_a_guessed_encoding_is_reported(read, write):
    text = "ذهب الولد إلى المدرسة في الصباح،\r\n  ثم عاد إلى البيت في المساء."
    assert read(write("a.txt", "\ufeff" + text))["text"] == [text]
    corpus = read(write("b.txt", text.encode("cp1256")))
    assert corpus["text"] == [text]
    assert "--encoding" in corpus.warnings[0]


def drawn(*glyphs):
    """The text of a page whose glyphs are given as letters, left edge and width, in a font of size 10."""
    page = PageGlyphs(None)
    page._glyphs = [_Glyph(text, left, left + width, 0, 10, 0) for text, left, width in glyphs]
    return page_text(page.lines())


def side_by_side(text):
    return [(letter, 5 * at, 5) for at, letter in enumerate(text)]


@pytest.mark.parametrize(
    ("seen", "typed"),
    [
        ("12\u00a0450", "12 450"),
        ("120\u202f450\u202f300", "120 450 300"),
        ("١٢\u00a0٤٥٠", "١٢ ٤٥٠"),
        ("1 250 000,5", "1 250 000,5"),
        ("100 000", "100 000"),
        ("450 12", "12 450"),  # typed with a plain space, which puts the first group on the right
        ("000 250 1", "1 250 000"),
        ("12 1990", "1990 12"),
    ],
)
def test_the_groups_of_a_number_keep_their_order(seen, typed):
    assert drawn(*side_by_side(f"ةمسن {seen} وحن")) == f"نحو {typed} نسمة"


def test_numbers_in_two_columns_are_not_one_number():
    assert drawn(("1", 0, 5), ("2", 5, 5), *((c, 40 + at, w) for c, at, w in side_by_side("450 رصم"))) == "مصر 450 12"


@pytest.mark.parametrize("blank", ["\r", " ", "\u00a0"])
@pytest.mark.parametrize(("left", "width"), [(1, 5), (7, 3), (5, 0)])
def test_a_blank_over_a_letter_does_not_break_its_word(blank, left, width):
    assert drawn(*side_by_side("اينيك ىلإ"), (blank, left, width)) == "إلى كينيا"
    with_gaps_only = [glyph for glyph in side_by_side("to Kenya") if glyph[0] != " "]
    assert drawn(*with_gaps_only, (blank, left + 15, width)) == "to Kenya"
