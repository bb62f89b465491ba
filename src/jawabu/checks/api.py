"""Runs the checks on an item, on a translated item, or on a file's items."""

from collections.abc import Sequence

from jawabu.checks import characters, files, items, lengths, translations
from jawabu.checks.findings import Finding, merged
from jawabu.checks.pairs import Habits, Pair
from jawabu.checks.parts import all_texts
from jawabu.checks.writing import Writing
from jawabu.data.items import ChoiceItem, Item, NliItem, ReadingItem, RetrievalItem

_OF_ANY_ITEM = (items.empty, items.spreadsheet_error)
_OF_ITEMS = {
    NliItem: (items.unknown_label, items.same_sentences),
    ChoiceItem: (items.answer_not_in_choices, items.duplicate_choices, items.date_mangled),
    ReadingItem: (items.bad_span,),
    RetrievalItem: (items.no_answer,),
}
_OF_CHARACTERS = (characters.confusable, characters.foreign_letter, characters.broken_encoding, characters.lost_letters)
_OF_ANY_PAIR = (
    translations.label_changed,
    translations.untranslated,
    translations.partly_untranslated,
    lengths.cut_off,
    lengths.too_short,
)
_OF_NUMBERS = (translations.number_changed, translations.number_differs)
_OF_CHOICES = (
    translations.choices_changed,
    translations.choices_reordered,
    translations.choices_moved,
    translations.choices_doubtful,
    translations.inherited_dates,
)


def check_item(item: Item, language: Writing | str) -> list[Finding]:
    writing = Writing.of(language)
    checks = [*_OF_ANY_ITEM, *_OF_ITEMS.get(type(item), ())]
    if not all(map(characters.is_plainly_sound, all_texts(item).values())):
        checks += _OF_CHARACTERS
    return [finding for check in checks for finding in check(item, writing)]


def check_translation(
    source: Item, target: Item, source_language: Writing | str, language: Writing | str
) -> list[Finding]:
    """The translated item by itself, and against its source."""
    languages = Writing.of(source_language), Writing.of(language)
    pair = Pair(source, target, *languages, Habits.of([], *languages), translations.plain_order(source, target))
    return check_item(target, language) + check_pair(pair)


def check_pair(pair: Pair) -> list[Finding]:
    checks = _OF_ANY_PAIR + _OF_NUMBERS * bool(pair.numbers) + _OF_CHOICES * isinstance(pair.target, ChoiceItem)
    return [finding for check in checks for finding in check(pair)]


def check_items(items: Sequence[Item], language: Writing | str) -> list[Finding]:
    """One file's items, each by itself and all together."""
    writing = Writing.of(language)
    twins = files.twins(items)
    return [
        *merged(finding for item in items for finding in check_item(item, writing)),
        *files.duplicate_item(twins),
        *files.conflicting_labels(twins),
        *files.conflicting_answers(twins),
        *files.duplicate_id(items),
        *files.label_balance(items),
        *files.not_nfc(items),
    ]
