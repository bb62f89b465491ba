import csv
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jawabu.text.languages import all_languages, get_language
from jawabu.text.numbers import parse_number

ENGLISH = get_language("eng")


@pytest.mark.parametrize(
    ("code", "text", "value"),
    [
        ("eng", " 18 ", "18"),
        ("eng", "007", "7"),
        ("eng", "18.000", "18"),
        ("eng", "-$1,234.50", "-1234.5"),
        ("eng", "−3", "-3"),
        ("eng", "+3", "3"),
        ("eng", ".5", "0.5"),
        ("eng", "1e-05", "0.00001"),
        ("eng", "1,00,000", "100000"),
        ("eng", "25%", "25"),
        ("eng", "3/4", "0.75"),
        ("eng", "2 1/2", "2.5"),
        ("eng", "2½", "2.5"),
        ("eng", "1234567890123456789012345678901", "1234567890123456789012345678901"),
        ("fra", "1\u202f234,5 €", "1234.5"),
        ("fra", "1.234,5", "1234.5"),
        ("fra", "70.000", "70000"),
        ("fra", "0,125", "0.125"),
        ("fra", "2,125", "2125"),
        ("fra", "2.125", "2.125"),
        ("fra", "2.5", "2.5"),
        ("und", "2.500", "2.5"),
        ("ara", "٧٠٬٠٠٠٫٥", "70000.5"),
        ("ara", "۱٫۱۲۵", "1.125"),
        ("vai", "꘡꘨", "18"),
        ("amh", "፲፱፻፹፭", "1985"),
        ("amh", "፻", "100"),
        ("amh", "፪፼፫፻፬", "20304"),
        ("amh", "፻፼", "1000000"),
        ("amh", "፼፼", "100000000"),
    ],
)
def test_one_number(code, text, value):
    assert parse_number(text, get_language(code)) == Decimal(value)


@pytest.mark.parametrize("text", ["", "-", "$", "NaN", "inf", "18 eggs", "1,2,3", "18 20", "1/0", "3-4", "9" * 999])
def test_anything_else_is_no_number(text):
    assert parse_number(text, ENGLISH) is None


@given(st.integers(-(10**15), 10**15), st.sampled_from(all_languages()), st.sampled_from(["", ",", " ", "\u00a0", "٬"]))
def test_grouped_integers_read_the_same_in_every_language(number, language, separator):
    assert parse_number(f"{number:,}".replace(",", separator), language) == number


@given(st.text("0123456789.,/ -e٫٬½፲፻፼$"))
def test_no_text_raises(text):
    value = parse_number(text, ENGLISH)
    assert value is None or value.is_finite()


@pytest.mark.parametrize("code", ["eng", "fra", "ewe", "wol", "zul"])
def test_afrimgsm_answers_are_integers_with_english_separators(shared, code):
    with (shared / "data/irokobench/afrimgsm" / code / "test.tsv").open(encoding="utf-8", newline="") as file:
        answers = [row["answer"] for row in csv.DictReader(file, delimiter="\t")]
    assert "2,125" in answers
    for answer in answers:
        assert parse_number(answer, get_language(code)) == int(answer.replace(",", ""))
