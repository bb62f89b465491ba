import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jawabu.web.studio.questions.spans import locate


def found(paragraph, answer, selected_at=None):
    span = locate(paragraph, answer, selected_at)
    return span and (span.start, paragraph[span.start : span.end])


@pytest.mark.parametrize(
    ("paragraph", "answer", "selected_at", "expected"),
    [
        ("in 1965 and 1965", "1965", 12, (12, "1965")),
        ("in 1965 and 1965", " 1965 ", 11, (12, "1965")),
        ("😀😀 aa aa", "aa", 6, (6, "aa")),
        ("aaaa", "aa", 1, (1, "aa")),
        ("one\r\ntwo\r\nthree", "two\nthree", 5, (5, "two\r\nthree")),
        ("فِي طَنْجَةَ سنة", "طَنْجَة", 4, (4, "طَنْجَةَ")),
        ("فِي طَنْجَةَ سنة", "طنجة", None, (4, "طَنْجَةَ")),
        ("ولد بالقاهرة", "القاهرة", 5, (5, "القاهرة")),
        ("عام 1869 افتتحت", "١٨٦٩", None, (4, "1869")),
        ("ní Ọ̀yọ́ ni", "oyo", None, (3, "Ọ̀yọ́")),
        ("a 👨‍👩‍👧 b", "👩", 4, (2, "👨‍👩‍👧")),
        ("Malian towns of Mali", "Mali", None, (16, "Mali")),
        ("the\xa0Blue  Nile", "blue nile", None, (4, "Blue  Nile")),
        ("the Nile", "Niger", None, None),
        ("the Nile", "\u0301", None, None),
        ("the Nile", " ", 3, None),
    ],
)
def test_an_answer_is_found_in_code_points(paragraph, answer, selected_at, expected):
    assert found(paragraph, answer, selected_at) == expected


def test_only_a_typed_answer_in_several_places_is_a_guess():
    assert locate("Mali and Mali", "Mali").is_guess
    assert not locate("Mali and Mali", "Mali", 9).is_guess


PIECES = st.lists(st.sampled_from(["a", "ب", "بَ", "ọ̀", "😀", "🇹🇿", " ", "\r\n", "\n", "7", "."]), max_size=8).map(
    "".join
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(PIECES, PIECES.map(str.strip).filter(bool), PIECES)
def test_any_selection_comes_back_exactly(before, selection, after):
    sent = selection.replace("\r\n", "\n")
    assert found(before + selection + after, sent, len(before)) == (len(before), selection)
