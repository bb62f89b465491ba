import pytest
from hypothesis import given
from hypothesis import strategies as st

from jawabu.text.passages import cut_passages, has_more_words, longest_whole

texts = st.text(st.sampled_from("abعِ😀 \n\t\r\xa0\u2003\u200f\x1c") | st.characters(exclude_characters="፡"))


@given(texts, st.integers(1, 6))
def test_passages_are_slices_that_hold_every_word_once(text, words):
    passages = cut_passages(text, words)
    expected = text.split()
    assert [passage.split() for passage in passages] == [
        expected[start : start + words] for start in range(0, len(expected), words)
    ]
    rest = text
    for passage in passages:
        assert passage == passage.strip()
        assert rest.lstrip().startswith(passage)
        rest = rest.lstrip()[len(passage) :]
    assert has_more_words(text, words) == (len(expected) > words)


def test_the_geez_wordspace_ends_a_word():
    assert cut_passages("ሰላም፡ለዓለም፡ሁሉ፡፡ እንዴት፡ነህ", 2) == ["ሰላም፡ለዓለም፡", "ሁሉ፡፡ እንዴት፡", "ነህ"]


@pytest.mark.parametrize(("words", "longest"), [(50, 50), (100, 200), (150, 200), (300, 300)])
def test_only_a_request_for_short_passages_cuts_a_usual_row(words, longest):
    assert longest_whole(words) == longest
