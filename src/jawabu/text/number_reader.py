"""The answer that a reply to a maths problem gives. docs/replies.md has the rules."""

from bisect import bisect_left
from decimal import Decimal
from functools import cached_property

from jawabu.text.languages import Language
from jawabu.text.numbers import find_numerals
from jawabu.text.quantities import quantities
from jawabu.text.replies import STATEMENT, WINDOW, WORD, Marker, Marking, Reply

_SIGNS = r"[\p{Sc}%٪ ]{0,4}"
_UNIT = rf"{_SIGNS}(?:{WORD}[ /]?){{0,3}}{_SIGNS}"

# What stands between two numbers.
_OPERATOR = rf"(?:{_UNIT}[ )]*(?:[-–+*×÷/·]|\b(?:x|plus|minus|times)\b|(?<=[0-9])x)[ (]*{_SIGNS}|:)"
_EQUALS = rf"{_UNIT}[ )]*(?:[=≈]|\bequals\b)[ (]*{_SIGNS}(?:{WORD}[ -]?)?{_SIGNS}"
_PREFIX = rf"(?:{WORD}[ -]){{0,2}}{_SIGNS}"
_ALTERNATIVE = rf"{_SIGNS}(?P<unit>{WORD})?[ ,(]*(?:«either»|maybe|perhaps),? ?{_PREFIX}"
_RANGE = rf"{_SIGNS}(?:«both»|to) {_SIGNS}"

_DENIED_BEFORE = rf"«negation» {_SIGNS}"
_DENIED_AFTER = rf"{_SIGNS}(?:«negation_after»|(?:«copula» )«wrong»|«copula» «negation» «right»)"
_SETTING_BEFORE = (
    r"(?:(?<!\b(?:results?|resulting|comes|pays?|paid) )«setting» (?:(?:the|all|those|these|his|her|les|ses) ){0,2}"
    rf"|\bof (?:the|those|these|his|her) |\b(?:by selling|en vendant|kwa kuuza {WORD}) )"
)

_ALONE_BEFORE = r"[\s\p{Sc}\"'(\[=≈-]{0,6}"
_ALONE_AFTER = r"[\p{Sc}%٪ \"')\]]{0,4}(?:[.!።\n]|\Z|(?<=\")[,}]|, ?\")"
_WITH_UNIT_AFTER = rf"{_UNIT}(?:[.!።\n,،;(—]|- |\Z|«reason|setting»)"
_UNFINISHED_SUM = r" ?[-+*×÷/=x][ (\p{Sc}]*\Z"
_WORKING = r"[=≈]|«therefore»(?=[^.\n]{0,80}\p{N})"
_ASIDE = r"\((?![^()\n]{0,80}\) ?[-+*×÷/=x])|(?<!\b(?:and|but|so|then),? )\b(?:because|since|including)\b"
_CIRCUMSTANCE = rf"{_UNIT}\b(?:when|if|selling|to reach) (?:(?!\b(?:and|then|so|is|are)\b)[^,;:=\n])*"
_REMARK = r"\s*(?:\(|note\b|let me know\b|(?:\S+ ){0,2}«check»)"
_EXPLANATION = r"(?<=[.!] |\n)(?:here(?:'s| is) why\b|explanation ?:)"
_RETELLING = r"\s*(?:«background»|each\b|that(?:'s| is)\b)"
_BEFORE_PARTS = rf"{_UNIT}(?::| ?[-–—]|, «either») ?{_PREFIX}"
_UNANSWERABLE = r"(?r)\b(?:cannot be determined|not enough information)\b"
_STATED_BEFORE = rf"(?:«copula|common|correction»|[\p{{P}}=]) ?{_SIGNS}"


class _UndecidedError(Exception):
    """The reply's answer is several numbers, so no earlier number may stand in for it."""


def read_number(reply: str, language: Language, *, cut_off: bool = False) -> Decimal | None:
    """The reply's answer, or None where it gives no single one.

    `cut_off` says that the reply hit the token limit. Its last number is then only unfinished working.
    """
    try:
        return _NumberReader(Reply.of(reply, language, cut_off=cut_off)).read()
    except _UndecidedError:
        return None


class _NumberReader:
    """Numbers are passed around as their places in `self.numbers`."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply
        self.numbers = quantities(reply)
        self.starts = [number.start for number in self.numbers]
        working = reply.vocabulary.pattern(_WORKING).finditer(reply.text)
        self.last_working = max((match.start() for match in working), default=-1)

    def read(self) -> Decimal | None:
        if not self.numbers:
            return None
        stated = self._marked()
        if stated is None:
            stated = self._leading(0, _ALONE_BEFORE)
        if stated is None:
            return self._value(self._unmarked())
        correction = self.reply.corrected_after(self.numbers[stated].end)
        if correction is None or self._repeated(stated, correction):
            return self._value(stated)
        corrected = self._concluded(correction)
        if corrected is None:
            return None if self.reply.cut_off else self._value(stated)
        _, start, end = self.numbers[corrected]
        replaces = self.reply.before(start, _STATED_BEFORE) or self.reply.after(end, _ALONE_AFTER)
        return self._value(corrected if replaces or self._is_result(corrected) else stated)

    def _marked(self) -> int | None:
        cut_short = None
        for marker in self.reply.markers:
            found = self._marked_by(marker)
            if found is None:
                continue
            # The token limit may have fallen inside this number, so an earlier marked answer is safer.
            if self.reply.cut_off and self.numbers[found].end == len(self.reply.text):
                cut_short = found
            elif not (self.reply.cut_off and self.reply.after(self.numbers[found].end, _UNFINISHED_SUM)):
                return found
        return cut_short

    def _marked_by(self, marker: Marker) -> int | None:
        if not self._within(marker.body, marker.limit):
            return None
        end = self.reply.sentence_end(marker.body, marker.limit)
        places = self._asserted(marker.body, end)
        if not places or self.reply.asks(end):
            return None
        stated = marker.marking is not Marking.HEADING
        if stated and self.reply.spans(rf"(?!that ){_ALONE_BEFORE}{_PREFIX}", marker.body, self.starts[places[0]]):
            return self._result_from(places[0], end)
        leading = self._leading(marker.body, rf"{_ALONE_BEFORE}(?:{WORD}[ -]?)?{_SIGNS}")
        if leading is not None:
            return leading
        after_working = self.starts[0] < marker.start and not self.reply.before(marker.start, r"\?\s?")
        if stated or marker.final or (after_working and self.last_working < end):
            unfinished = self.reply.cut_off and end == len(self.reply.text)
            return None if unfinished else self._main_number(places)
        return None

    def _leading(self, start: int, opening: str) -> int | None:
        """The number with which the text at `start` opens, if that is an answer and not the start of the working."""
        place = bisect_left(self.starts, start)
        number = self.numbers[place]
        if number.start - start > WINDOW or not self.reply.spans(opening, start, number.start) or self._denied(place):
            return None
        if self.reply.after(number.end, _ALONE_AFTER) and self.reply.spans(_ALONE_BEFORE, start, number.start):
            return place
        rest = self.reply.after(number.end, _WITH_UNIT_AFTER)
        if rest is None or self._joined(place, _OPERATOR) or self._joined(place, _EQUALS):
            return None
        if self.reply.cut_off and start == 0 and not rest[0].endswith((".", "።", "\n")):
            return None
        if self.last_working < number.end:
            return place
        # Working follows. It explains the number if it arrives at it, or stands apart and does not use it.
        later = self._within(number.end, number.end + STATEMENT)
        again = [other for other in later if self.numbers[other].value == number.value]
        apart = not again and self.reply.after(number.end, rf"{_UNIT}\.?\n{WORD}:")
        return place if apart or any(map(self._is_result, again)) else None

    def _result_from(self, place: int, end: int) -> int | None:
        """The number at `place`, or the result of the sum that starts there, in a sentence that stops at `end`."""
        if self._joined(place, _EQUALS) and self._joined(place + 1, _OPERATOR):  # 18 = 3 x 6
            return place
        aside = self.reply.search(rf"{_ASIDE}|«reason»|[,،:—] ", self.numbers[place].end, end)
        clause = self._within(self.starts[place], aside.start() if aside else end)
        place = max(filter(self._is_result, clause), default=place)
        while self._joined(place, _OPERATOR) or self._joined(place, _EQUALS):
            place += 1
        if self._joined(place - 1, _OPERATOR) and self.last_working < self.numbers[place].end:
            raise _UndecidedError
        return None if self._joined(place - 1, _OPERATOR) else place

    def _unmarked(self) -> int | None:
        """The conclusion, unless the reply gave up or answered earlier, and worked nothing out after that."""
        settled = max(self.last_working, 0)
        gave_up = self.reply.search(_UNANSWERABLE, settled)
        if gave_up and not self.reply.search(r"«contrast|condition»|\bassum", gave_up.end()):
            return None
        explanation = self.reply.search(_EXPLANATION, settled)
        if explanation and self.starts[0] < explanation.start() and not self.reply.search("«total»", explanation.end()):
            return self._concluded(0, explanation.start())
        last = self._concluded(0)
        if last is None or self.reply.corrected_after(settled) is not None:
            return last
        begin = max(start for start, _ in self.reply.sentences() if start <= self.starts[last])
        if self.last_working >= begin or self.reply.search("«total»", begin):
            return last
        earlier = self._concluded(0, begin)
        if earlier is None:
            return last
        stressed = len(self.bold_values) == 1 and self._in_bold([earlier]) and self.reply.after(begin, _RETELLING)
        called_result = self.reply.before(self.starts[earlier], r"«total»[^.\n0-9]{0,20}")
        return earlier if stressed or (called_result and self.reply.after(begin, r"\s*«background»")) else last

    def _concluded(self, start: int, stop: int | None = None) -> int | None:
        """The main number of the last sentence between `start` and `stop` that asserts any."""
        if self.reply.cut_off:
            return None
        aside = None
        for begin, end in reversed(list(self.reply.sentences(start))):
            if stop is not None and end > stop:
                continue
            refusal = self.reply.search("«refusal»", begin, end)
            if refusal and not self.reply.only_doubts(refusal):
                break
            places = self._asserted(begin, end)
            if not places or self.reply.asks(end):
                continue
            if not self.reply.after(begin, _REMARK):
                return self._main_number(places)
            if aside is None:
                aside = places
        return self._main_number(aside) if aside else None

    def _main_number(self, places: list[int]) -> int:
        """The last number of a sentence, passing over those that only explain it or give its setting."""
        places = self._before_parts(self._before_aside(places))
        places = self._in_bold(places) or places
        places = [place for place in places if not self._is_setting(place)] or places
        last = places[-1]
        stated = self._is_result(last) or self.reply.before(self.starts[last], rf"«copula» {_SIGNS}")
        if not stated and not self._is_alternative(last - 1):
            last = self._restated_result(places) or last
        while self._joined(last - 1, _OPERATOR):
            last -= 1
            if self._joined(last - 1, _EQUALS) and not self._joined(last - 2, _OPERATOR):  # 18 = 3 x 6
                return last - 1
        if self._joined(last, _OPERATOR):
            raise _UndecidedError
        return last

    def _before_aside(self, places: list[int]) -> list[int]:
        """Without the numbers of a closing "(3 baskets of 6)" or "because 2 were sold"."""
        last = self.starts[places[-1]]
        if self.reply.spans(_CIRCUMSTANCE, self.numbers[places[0]].end, last):  # $18 when she sells 9
            return places[:1]
        aside = self.reply.search(_ASIDE, self.numbers[places[0]].end, last)
        if aside is None or ")" in self.reply.text[aside.end() : last]:
            return places
        if aside[0] != "(" and self.reply.search(", «therefore»", aside.end(), last):
            return places
        earlier = [place for place in places if self.starts[place] < aside.start()]
        return places if self._is_operand(earlier[-1]) else earlier

    def _before_parts(self, places: list[int]) -> list[int]:
        """Without the last two numbers of "18: 6 in each of 3 baskets" or "160 minutes, or 2 hours and 40"."""
        if len(places) < 3 or not self._joined(places[-3], _BEFORE_PARTS) or self._is_result(places[-1]):
            return places
        whole, first, second = (self.numbers[place].value for place in places[-3:])
        start = self.starts[places[-2]]
        remainder = self.reply.search("«total»", start, self.reply.sentence_end(start, len(self.reply.text)))
        subtracted = self._joined(places[-3], rf"{_SIGNS}[-–]{_SIGNS}")
        adds_up = whole in (first + second, first * second, 60 * first + second)
        return places[:-2] if adds_up and not remainder and not subtracted else places

    def _in_bold(self, places: list[int]) -> list[int]:
        bold = (place for place in places if self.numbers[place].value in self.bold_values)
        return [place for place in bold if not self._is_operand(place)]

    @cached_property
    def bold_values(self) -> set[Decimal]:
        decimal = self.reply.vocabulary.language.decimal
        parts = (list(find_numerals(part, decimal)) for part in self.reply.bold if not part.lower().startswith("step"))
        return {numerals[0].value for numerals in parts if len(numerals) == 1}

    def _restated_result(self, places: list[int]) -> int | None:
        """In "3 x 6 = 18, so 18 mangoes fill the 3 baskets", the last number is an old one and 18 is the news."""
        last = places[-1]
        result = next((place for place in range(last, 0, -1) if self._is_result(place)), None)
        if result is None or all(number.value != self.numbers[last].value for number in self.numbers[:result]):
            return None
        return next(
            (place for place in reversed(places) if self.numbers[place].value == self.numbers[result].value), None
        )

    def _value(self, place: int | None) -> Decimal | None:
        if place is None or self._is_alternative(place) or self._is_alternative(place - 1):
            return None
        return self.numbers[place].value

    def _is_alternative(self, place: int) -> bool:
        """Whether this number and the next are rivals: "18 or 20", but not "2 hours, or 120 minutes"."""
        if self._joined(place, _RANGE):
            before = self.reply.before(self.starts[place], rf"(?:«between» |(?P<copula>«copula») (?:about )?){_SIGNS}")
            return before is not None and (not before["copula"] or self._joined(place, rf"{_SIGNS}to {_SIGNS}"))
        if not self._joined(place, _ALTERNATIVE):
            return False
        first, second = self.numbers[place : place + 2]
        unit = self.reply.after(first.end, _ALTERNATIVE)
        other_unit = self.reply.after(second.end, rf"{_SIGNS}({WORD})")
        converted = unit and unit["unit"] and other_unit and unit["unit"].lower() != other_unit[1].lower()
        return first.value != second.value and not converted and first.value * 100 != second.value

    def _repeated(self, place: int, start: int) -> bool:
        later = self._asserted(start, len(self.reply.text))
        return bool(later) and self.numbers[later[-1]].value == self.numbers[place].value

    def _within(self, start: int, end: int) -> range:
        return range(bisect_left(self.starts, start), bisect_left(self.starts, end))

    def _asserted(self, start: int, end: int) -> list[int]:
        return [place for place in self._within(start, end) if not self._denied(place)]

    def _denied(self, place: int) -> bool:
        number = self.numbers[place]
        return bool(self.reply.before(number.start, _DENIED_BEFORE) or self.reply.after(number.end, _DENIED_AFTER))

    def _is_setting(self, place: int) -> bool:
        return self.reply.before(self.starts[place], _SETTING_BEFORE) is not None

    def _is_operand(self, place: int) -> bool:
        return self._joined(place, _OPERATOR) or self._joined(place - 1, _OPERATOR)

    def _is_result(self, place: int) -> bool:
        return self._joined(place - 1, _EQUALS) and not self._joined(place, _OPERATOR)

    def _joined(self, place: int, template: str) -> bool:
        """Whether `template` is all that stands between this number and the next."""
        if not 0 <= place < len(self.numbers) - 1:
            return False
        start, end = self.numbers[place].end, self.starts[place + 1]
        return end - start < WINDOW and self.reply.spans(template, start, end)
