"""Runs the checks on an item, on a translated item, or on a file's items."""

from collections.abc import Sequence

from jawabu.checks import characters, files, items, translations
from jawabu.checks.findings import Finding, merged
from jawabu.checks.translations import Habits, Pair
from jawabu.checks.writing import Writing
from jawabu.data.items import Item

_ITEM_CHECKS = (
    items.empty,
    items.no_answer,
    items.unknown_label,
    items.answer_not_in_choices,
    items.duplicate_choices,
    items.date_mangled,
    items.spreadsheet_error,
    items.same_sentences,
    items.bad_span,
    characters.confusable,
    characters.foreign_letter,
    characters.broken_encoding,
    characters.lost_letters,
)
_PAIR_CHECKS = (
    translations.label_changed,
    translations.number_changed,
    translations.number_differs,
    translations.choices_changed,
    translations.choices_reordered,
    translations.choices_moved,
    translations.inherited_dates,
    translations.untranslated,
    translations.partly_untranslated,
    translations.cut_off,
    translations.too_short,
)


def check_item(item: Item, language: Writing | str) -> list[Finding]:
    writing = Writing.of(language)
    return [finding for check in _ITEM_CHECKS for finding in check(item, writing)]


def check_translation(
    source: Item, target: Item, source_language: Writing | str, language: Writing | str
) -> list[Finding]:
    """The translated item by itself, and against its source."""
    languages = Writing.of(source_language), Writing.of(language)
    pair = Pair(source, target, *languages, Habits.of([], *languages), translations.plain_order(source, target))
    return check_item(target, language) + check_pair(pair)


def check_pair(pair: Pair) -> list[Finding]:
    return [finding for check in _PAIR_CHECKS for finding in check(pair)]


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
