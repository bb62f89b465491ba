"""Patterns whose words come from the language table."""

from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

import regex

from jawabu.text.folding import fold
from jawabu.text.languages import Language, all_languages, get_language

Pattern: TypeAlias = "regex.Pattern[str]"
Match: TypeAlias = "regex.Match[str]"


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of `words`, whole, in folded text. Arabic joins its "and" and "so" to the next word."""
    longest_first = sorted({fold(word) for word in words} - {""}, key=lambda word: (-len(word), word))
    if not longest_first:
        return "(?!)"
    return rf"(?:(?<!\p{{L}})[وف]?(?:{'|'.join(map(regex.escape, longest_first))})(?!\p{{L}}))"


class Vocabulary:
    """The words of one language, and those of English, in which models often reply whatever they were asked in."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._languages = (language, get_language("eng"))
        self._patterns: dict[str, Pattern] = {}
        self.scales = self._factors("scales")
        self.scales_before = self._factors("scales_before")

    def words(self, job: str) -> list[str]:
        """One list of `Words`, by its name. After "*", that list in every language of the table."""
        languages = (*self._languages, *all_languages()) if job.startswith("*") else self._languages
        return [word for language in languages for word in getattr(language.words, job.lstrip("*"))]

    def pattern(self, template: str) -> Pattern:
        """`template`, compiled once and blind to case. In it, «either|both» stands for any word of those lists."""
        if template not in self._patterns:
            filled = regex.sub("«(.+?)»", lambda jobs: self._any_word(jobs[1].split("|")), template)
            self._patterns[template] = regex.compile(filled, regex.IGNORECASE)
        return self._patterns[template]

    def _any_word(self, jobs: list[str]) -> str:
        return any_of(word for job in jobs for word in self.words(job))

    def _factors(self, job: str) -> dict[str, int]:
        return {fold(word).lower(): factor for one in self._languages for word, factor in getattr(one.words, job)}


@lru_cache(maxsize=64)
def vocabulary_of(language: Language) -> Vocabulary:
    return Vocabulary(language)
