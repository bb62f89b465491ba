"""Checks of one translated item against its source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

import regex

from jawabu.checks.findings import CHECKS, Finding, Hit, check
from jawabu.checks.items import mangled_choices
from jawabu.checks.numbers import Difference, Number, difference
from jawabu.checks.parts import field_name, is_choice, label, sentence, tidy, words
from jawabu.checks.writing import Writing
from jawabu.data.items import ChoiceItem, Item, ReadingItem
from jawabu.data.tables.cells import quoted
from jawabu.text.folding import fold
from jawabu.text.number_words import has_number_words

# Characters for each of a Latin-script source's, where a file does not show it. Other scripts are taken to be terse.
_LENGTH_OF_SCRIPT = {"Latn": 1.0, "Cyrl": 1.0, "Arab": 0.8, "Nkoo": 0.8, "Tfng": 0.8, "Ethi": 0.6, "Vaii": 0.4}
_TERSE = 0.3
_HABIT_TEXTS = 20
_ENDED = regex.compile(r"""[.?!:;…؟።፧፨፡꘎꘏。？！۔।_]["'”’»)\]\s\p{Cf}]*$""")
_PLAIN_WORD = regex.compile(r"(?<![\p{L}\p{M}\\])[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{M}]+")
_SIGNED = re.compile(r"\s*([-–]?)\s*\d[\d.,/ ]*%?\s*")
_COPIED_WORDS = 8


@dataclass(frozen=True)
class Habits:
    """How a file's translator writes."""

    length: float
    """The characters of a translation for each of its source's."""
    ends_sentences: bool

    @classmethod
    def of(cls, pairs: Sequence[tuple[Item, Item]], source_language: Writing, language: Writing) -> "Habits":
        texts = {pair for source, target in pairs for pair in zip(source.texts, target.texts, strict=False)}
        texts = {(theirs, ours) for theirs, ours in texts if len(theirs) > 30 and ours}
        if len(texts) < _HABIT_TEXTS:
            ours, theirs = (_LENGTH_OF_SCRIPT.get(one.script, _TERSE) for one in (language, source_language))
            return cls(ours / max(theirs, _LENGTH_OF_SCRIPT["Arab"]) if source_language.script else ours, False)
        ended = [_is_ended(ours) for theirs, ours in texts if _is_ended(theirs)]
        return cls(median(len(ours) / len(theirs) for theirs, ours in texts), sum(ended) > 0.9 * len(ended))


@dataclass(frozen=True)
class Pair:
    source: Item
    target: Item
    source_language: Writing
    language: Writing
    habits: Habits
    order: tuple[int, ...] = ()
    """Where the choices were reordered: for each of the target's, its place among the source's."""

    @cached_property
    def texts(self) -> list[tuple[str, str, str]]:
        """Each field that is filled on both sides, with the source's text and the target's."""
        theirs = dict(self.source.named_texts)
        if self.order:
            theirs |= {
                letter: self.source.texts[1 + at] for letter, at in zip(self.target.options, self.order, strict=True)
            }
        elif len(self.source.options) != len(self.target.options):
            theirs = {field: text for field, text in theirs.items() if not is_choice(field)}
        return [
            (field, theirs[field], ours)
            for field, ours in self.target.named_texts.items()
            if ours.strip() and theirs.get(field, "").strip()
        ]

    @cached_property
    def numbers(self) -> list[tuple[str, Difference]]:
        found = (
            (field, difference(theirs, ours, self.source_language, self.language)) for field, theirs, ours in self.texts
        )
        return [(field, change) for field, change in found if any(change)]

    def hit(self, message: str, field: str) -> Hit:
        return Hit(sentence(message), [self.target], field, [self.source])


@check("label-changed", "error", "Restore the source's answer.")
def label_changed(pair: Pair) -> Iterator[Hit]:
    """The label or answer is not the source's."""
    theirs, ours = label(pair.source), label(pair.target)
    if theirs and ours and theirs != ours and not pair.order:
        yield pair.hit(f"the answer is {ours}, but {theirs} in the source", "answer")
    source, target = pair.source, pair.target
    if (
        isinstance(source, ReadingItem)
        and isinstance(target, ReadingItem)
        and bool(source.answers) != bool(target.answers)
    ):
        yield pair.hit(f"only the {'source' if source.answers else 'translation'} has an answer", "answer")


@check("number-changed", "error", "Restore the source's number.")
def number_changed(pair: Pair) -> Iterator[Hit]:
    """A number of the source is gone, and another stands in its place."""
    for field, change in pair.numbers:
        if _is_certain(change, field) and not is_choice(field):
            yield pair.hit(f"in {field_name(field)}, {_listed(change.lost)} became {_listed(change.gained)}", field)


@check("choices-changed", "error", "Restore the source's choices.")
def choices_changed(pair: Pair) -> Iterator[Hit]:
    """A choice was added or removed, or has another number or sign than the source's."""
    if len(pair.source.options) != len(pair.target.options) and pair.source.options and pair.target.options:
        yield pair.hit(
            f"there are {len(pair.target.options)} choices, but {len(pair.source.options)} in the source", "choices"
        )
    changes = {
        field: f"{_listed(change.lost)} became {_listed(change.gained)}"
        for field, change in pair.numbers
        if is_choice(field) and _is_certain(change, field)
    }
    for field, theirs, ours in pair.texts:
        signs = (
            [_SIGNED.fullmatch(fold(text)) for text in (theirs, ours)] if len(theirs) < 20 and is_choice(field) else []
        )
        if signs and signs[0] and signs[1] and bool(signs[0][1]) != bool(signs[1][1]):
            changes[field] = f"{theirs.strip()} became {ours.strip()}"
    if changes:
        message = "; ".join(f"in choice {field}, {change}" for field, change in sorted(changes.items()))
        yield pair.hit(message, min(changes))


@check("number-differs", "warning", "Compare the numbers with the source's.")
def number_differs(pair: Pair) -> Iterator[Hit]:
    """A number is missing or new, and may only be written in words."""
    for field, change in pair.numbers:
        if _is_certain(change, field):
            continue
        lost = [number for number in change.lost if _is_unwieldy(number) or change.gained or change.repeated]
        # Without the source's number words, a digit for one of them would look new.
        gained = (
            change.gained + change.repeated if lost else change.gained * has_number_words(pair.source_language.code)
        )
        said = [f"lacks {_listed(lost)}"] * bool(lost) + [f"adds {_listed(gained)}"] * bool(gained)
        if said:
            yield pair.hit(f"{field_name(field)} {' and '.join(said)}", field)


def _is_certain(change: Difference, field: str) -> bool:
    """A passage has so many numbers that one may be spelled out and another converted."""
    return bool(change.lost and change.gained) and field != "context"


def _is_unwieldy(number: Number) -> bool:
    return len(re.sub(r"\D", "", number.written).strip("0")) > 1 and min(number.values) > 20


def _listed(numbers: Sequence[Number]) -> str:
    return " and ".join(list(dict.fromkeys(number.written for number in numbers))[:6])


@check("choices-reordered", "error", "Put the choices in the source's order.")
def choices_reordered(pair: Pair) -> Iterator[Hit]:
    """The choices are in another order, and the answer now names a wrong one."""
    if pair.order and not _keeps_answer(pair):
        yield pair.hit(f"{_order(pair)}, so the answer {pair.target.gold} names a wrong one", "choices")


@check("choices-moved", "warning", "Put the choices in the source's order, so that the languages compare.")
def choices_moved(pair: Pair) -> Iterator[Hit]:
    """The choices are in another order, and the answer is still right."""
    if pair.order and _keeps_answer(pair):
        yield pair.hit(_order(pair), "choices")


def _order(pair: Pair) -> str:
    return f"the choices are the source's {', '.join(pair.source.options[at] for at in pair.order)}"


def _keeps_answer(pair: Pair) -> bool:
    if not label(pair.target) or not label(pair.source):
        return True
    return pair.source.options[pair.order[pair.target.options.index(pair.target.gold)]] == pair.source.gold


def plain_order(source: Item, target: Item) -> tuple[int, ...]:
    """The order of choices that their own text or numbers show, if it is not the source's."""
    if not isinstance(source, ChoiceItem) or not isinstance(target, ChoiceItem):
        return ()
    for mark in (_spelling, _digits):
        theirs, ours = [mark(text) for text in source.choices], [mark(text) for text in target.choices]
        if theirs != ours and len(set(theirs)) == len(theirs) and sorted(theirs) == sorted(ours):
            return tuple(map(theirs.index, ours))
    return ()


def _spelling(text: str) -> str:
    return fold(text).strip().lower()


def _digits(text: str) -> str:
    return " ".join(sorted(re.findall(r"(?:^-)?\d+", _spelling(text))))


def inherited_dates(pair: Pair) -> list[Finding]:
    """A mangled date is found in any language by its source."""
    if not isinstance(pair.source, ChoiceItem) or not isinstance(pair.target, ChoiceItem):
        return []
    letters = mangled_choices(pair.source)
    return [
        CHECKS["date-mangled"].finding(
            pair.hit(f"choice {field} translates the date {quoted(theirs.strip())} of the source", field)
        )
        for field, theirs, ours in pair.texts
        if field in letters and field not in mangled_choices(pair.target) and len(re.findall(r"\d+", ours)) < 2
    ]


@check("untranslated", "error", "Translate it.")
def untranslated(pair: Pair) -> Iterator[Hit]:
    """A sentence is the source's own text."""
    for field, theirs, ours in pair.texts:
        if _is_copy(pair, field, theirs, ours):
            yield pair.hit(f"{field_name(field)} is still in {pair.source_language.name}", field)


def _is_copy(pair: Pair, field: str, theirs: str, ours: str) -> bool:
    """Names, formulas and terms stay as they are, so it takes a few ordinary words."""
    if abs(len(theirs) - len(ours)) > 8 + len(theirs) // 10 or pair.language.code == pair.source_language.code:
        return False
    first = theirs.split(None, 1)[0].strip("\"'(").lower()[:3]
    return (
        first in ours[:8].lower()
        and len(_PLAIN_WORD.findall(theirs)) >= (4 if is_choice(field) else 2)
        and words(theirs) == words(ours)
    )


@check("partly-untranslated", "warning", "Translate it, unless it is a quotation or a title.")
def partly_untranslated(pair: Pair) -> Iterator[Hit]:
    """A long run of the source's words is left in the translation."""
    for field, theirs, ours in pair.texts:
        old, new = theirs.split(), ours.split()
        if len(set(old).intersection(new)) < _COPIED_WORDS - 2 or _is_copy(pair, field, theirs, ours):
            continue
        runs = {" ".join(old[at : at + _COPIED_WORDS]) for at in range(len(old) - _COPIED_WORDS + 1)}
        shared = (run for at in range(len(new)) if (run := " ".join(new[at : at + _COPIED_WORDS])) in runs)
        run = next((run for run in shared if len(_PLAIN_WORD.findall(run)) >= _COPIED_WORDS - 2), "")
        if run and pair.language.code != pair.source_language.code:
            yield pair.hit(f"{field_name(field)} keeps the source's words {quoted(run)}", field)


@check("cut-off", "error", "Translate the rest.")
def cut_off(pair: Pair) -> Iterator[Hit]:
    """A text stops in mid-sentence, at under half of its expected length."""
    for field, theirs, ours in pair.texts:
        if _is_cut(pair, theirs, ours):
            yield pair.hit(
                f"{field_name(field)} stops at {_share(pair, theirs, ours):.0%} of its expected length", field
            )


@check("too-short", "warning", "See whether part of the source is left out.")
def too_short(pair: Pair) -> Iterator[Hit]:
    """A text is much shorter than this translator's others would suggest."""
    for field, theirs, ours in pair.texts:
        if len(theirs) < 25 or (share := _share(pair, theirs, ours)) > 0.8 or _is_cut(pair, theirs, ours):
            continue
        usual = 1 - 3.6 / len(theirs) ** 0.5 if len(theirs) < 120 else 0.67  # short texts vary more
        if share < usual - 0.05 or (
            _stops_early(theirs, ours) and share < (0.8 if pair.habits.ends_sentences else usual + 0.1)
        ):
            yield pair.hit(f"{field_name(field)} has {share:.0%} of its expected length", field)


def _is_cut(pair: Pair, theirs: str, ours: str) -> bool:
    limit = 0.5 if pair.habits.ends_sentences else 0.4
    return len(theirs) >= 60 and _share(pair, theirs, ours) < limit and _stops_early(theirs, ours)


def _share(pair: Pair, theirs: str, ours: str) -> float:
    return len(ours.strip()) / (len(tidy(theirs)) * pair.habits.length)


def _stops_early(theirs: str, ours: str) -> bool:
    return _is_ended(theirs) and not _is_ended(ours)


def _is_ended(text: str) -> bool:
    return _ENDED.search(text.rstrip()[-8:]) is not None
