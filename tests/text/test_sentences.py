import pytest
from hypothesis import given
from hypothesis import strategies as st

from jawabu.text.sentences import split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Asha ana maembe 12.", "Anauza maembe 5.", "Amebaki na mangapi?"],
        ["Bw. Juma alilipa $2.50 kwa J. K. Omar.", "Je, ni kweli?"],
        ["كم عمرك؟", "عمري ٢٠ سنة."],
        ["ሰላም ነው።", "ስንት ነው፧", "ሁለት፡፡"],
        ['He said "Go."', "She left at 5 a.m. that day!"],
        ["Il a dit « Va. »", "Elle part ?", "Oui."],
        ["1. First item", "2. Second item"],
    ],
)
def test_sentences(sentences):
    gap = "\n" if sentences[0].startswith("1") else " "
    assert [text for text, _ in split_sentences(gap.join(sentences))] == sentences


def test_ge_ez_needs_no_space():
    assert split_sentences("አንድ።ሁለት።") == [("አንድ።", ""), ("ሁለት።", "")]


@given(st.text('aB1 .?\n\r"።፡»'))
def test_nothing_is_lost(text):
    assert "".join(sentence + gap for sentence, gap in split_sentences(text)) == text
