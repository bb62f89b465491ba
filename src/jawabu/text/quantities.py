"""The numbers that a reply states, with the signs and scale words around them."""

import re
from collections.abc import Iterator

from jawabu.text.languages import get_language
from jawabu.text.numbers import EXACT, Numeral, find_numerals
from jawabu.text.replies import COLON, WORD, Reply
from jawabu.text.vocabulary import vocabulary_of

_LIST_NUMBER = r"(?m)^([0-9]{1,2})[.)] (?=\S)"
# "Step 2:", "x^2", "m2" and "3rd" hold digits but state no amount.
_LABEL_BEFORE = r"(?:\^\{?|_\{?|\b(?:[ck]?m|step ))"
_LABEL_AFTER = r"(?:st|nd|rd|th|er|ere|eme)\b"
# A hyphen after a word joins a prefix (angu-18), and one after a number is a range or a subtraction.
_MINUS = (
    r"(?:(?<![\p{L}\p{N})%]|[\p{N})%] {1,2}|(?<!\p{L})-)[-–]\p{Sc}?"
    rf"|(?:\A|«copula» |{COLON} ?|= ?)«minus» \p{{Sc}}?|\bnegative )"
)


def quantities(reply: Reply) -> list[Numeral]:
    skipped = set(_list_numbers(reply.text))
    return [
        _signed(reply, _scaled(reply, numeral))
        for numeral in find_numerals(reply.text, _decimal_mark(reply))
        if numeral.start not in skipped and not _is_label(reply, numeral)
    ]


def _decimal_mark(reply: Reply) -> str:
    """That of the language which the reply is written in. A bare number does not show which that is."""
    language = reply.vocabulary.language
    if language.decimal == ".":
        return "."
    english = len(vocabulary_of(get_language("eng")).pattern("«common»").findall(reply.text))
    own = len(reply.vocabulary.pattern("«common»").findall(reply.text)) - english
    if english > own:
        return "."
    return language.decimal if reply.search(r"\p{L}") else ""


def _list_numbers(text: str) -> Iterator[int]:
    """Where lines are numbered 1., 2., 3. But "18. She has..." opens with an answer."""
    expected = 1
    for item in re.finditer(_LIST_NUMBER, text):
        if int(item[1]) in (1, expected) and (expected > 1 or re.compile("[0-9]").search(text, item.end())):
            expected = int(item[1]) + 1
            yield item.start()


def _is_label(reply: Reply, numeral: Numeral) -> bool:
    if reply.text.startswith(":", numeral.end) and reply.before(numeral.start, rf"(?m:^){WORD}(?: \p{{L}}{{2}})? "):
        return not reply.after(numeral.end, ":[0-9]") and not reply.before(numeral.start, "«copula» ")
    return bool(reply.before(numeral.start, _LABEL_BEFORE) or reply.after(numeral.end, _LABEL_AFTER))


def _scaled(reply: Reply, numeral: Numeral) -> Numeral:
    value, start, end = numeral
    if (word := reply.after(end, rf" ?({WORD})")) and (factor := _factor_after(reply, word[0])):
        return Numeral(EXACT.multiply(value, factor), start, word.end())
    scales = reply.vocabulary.scales_before
    if scales and value < 1000 and (word := reply.before(start, rf"({WORD}) ")) and word[1].lower() in scales:
        return Numeral(EXACT.multiply(value, scales[word[1].lower()]), word.start(), end)
    return numeral


def _factor_after(reply: Reply, word: str) -> int | None:
    return 1000 if word == "k" else reply.vocabulary.scales.get(word.strip().lower())


def _signed(reply: Reply, numeral: Numeral) -> Numeral:
    sign = reply.before(numeral.start, _MINUS)
    if sign is None:
        return numeral
    start = sign.start() if sign[0].startswith(("-", "–")) else numeral.start
    return Numeral(EXACT.minus(numeral.value), start, numeral.end)
