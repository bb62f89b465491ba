import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jawabu.text.analysis import Analyzer


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("ara", ["احمد", "أَحْمَدُ", "أحـــمد", "إحمد", "ﺃﺣﻤﺪ", "\u200fأحمد\u200e", "أح\u200cمد"]),
        ("ara", ["مكتبة", "مكتبه", "المكتبة", "والمكتبات", "بالمكتبة", "للمكتبة", "مکتبۃ", "مكتبتها"]),
        ("ara", ["مستشفى", "مستشفي", "مستشفی"]),
        ("ara", ["1969 م", "١٩٦٩م", "۱۹۶۹ م", "(1969م)"]),
        ("ara", ["سلام", "ﺳﻼﻡ"]),
        ("yor", ["omo", "ọmọ", "Ọ́mọ̀", unicodedata.normalize("NFD", "ọmọ́")]),
        ("twi", ["ɛnnɛ", "εnnε", "enne", "Ɛnnɛ"]),
        ("hau", ["ƙasa", "kasa"]),
        ("swa", ["ng'ombe", "Ng’ombe", "ngombe"]),
        ("amh", ["ፀሐይ", "ጸሀይ", "ፀሃይ።", "የፀሓይ"]),
        ("amh", ["ሰላም ዓለም", "ሠላም፡አለም።"]),
        ("fra", ["l'école", "écoles", "ECOLE"]),
    ],
)
def test_spellings_that_match(language, spellings):
    terms = [Analyzer(language).terms(spelling) for spelling in spellings]
    assert terms[0]
    assert terms == [terms[0]] * len(spellings)


def test_marks_do_not_cut_a_word():
    assert Analyzer("yor", keep_marks=True).words("Ẹ̀kọ́ dára") == [
        unicodedata.normalize("NFD", w) for w in ("ẹ̀kọ́", "dára")
    ]
    assert Analyzer("hin").words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


def test_tone_marks_can_be_made_to_count():
    words = Analyzer("yor", keep_marks=True).words
    assert words("ọkọ̀") != words("ọkọ́") != words("oko")
    assert words("e\u0323\u0301") == words("e\u0301\u0323") == words("ẹ́")


def test_tigrinya_keeps_letters_that_amharic_merges():
    assert Analyzer("tir").terms("ሐ") != Analyzer("tir").terms("ሀ")


def test_a_root_joins_a_broken_plural_or_a_verb_with_its_noun():
    analyzer = Analyzer("ara")
    assert set(analyzer.roots("\n".join(analyzer.terms("كتاب كتب يكتب مكتوب الكاتب بكتابة"))).split()) == {"كتب"}


def test_stop_words_and_short_words():
    assert Analyzer("ara").terms("ما هي عاصمة المغرب في أفريقيا؟") == ["عاصم", "مغرب", "افريق"]
    assert Analyzer("ara").terms("ولد الم") == ["ولد", "الم"]


def test_matches_are_offsets_into_the_stored_text():
    assert list(Analyzer("ara").matches("تأسست شركة ABC عام 1969 في عمان.", "١٩٦٩")) == [(19, 23)]
    text = "🌍 وُلِدَ أَحْمَدُ فِي الإِسْكَنْدَرِيَّةِ."
    assert [text[a:b] for a, b in Analyzer("ara").matches(text, "احمد في اسكندرية")] == ["أَحْمَدُ", "الإِسْكَنْدَرِيَّةِ"]


@given(st.text(), st.sampled_from(["ara", "amh", "eng", "yor"]))
def test_lines_are_kept_and_words_are_stable(text, language):
    analyzer = Analyzer(language)
    assert analyzer.normalise(text).count("\n") == text.count("\n")
    assert len(analyzer.stems(analyzer.words(text))) == len(analyzer.words(text))
    assert analyzer.words(text) == [word for chunk in text.split(" ") for word in analyzer.words(chunk)]
