"""Where in the passages a language model's answer stands."""

from collections.abc import Sequence
from difflib import SequenceMatcher

import regex

from jawabu.answering.untrained import Place
from jawabu.metrics.reading import Arabic

_WORD = regex.compile(r"\d+(?:[.,٫٬]\d+)*|[^\W\d](?:[^\W\d]|\p{Cf})*")
_LEAST_SHARE = 0.5
_LONGEST_ANSWER = 2000  # characters; of a longer one, the opening is looked for


def locate(answer: str, passages: Sequence[str], language: str) -> list[Place]:
    """The longest run of the answer's words, in any spelling, in each passage that has it.

    A run of under half of them shows no source, but only that two texts share a few words.
    """
    rule = Arabic(language)

    def words(text: str) -> list[tuple[str, int, int]]:
        return [(" ".join(rule.words(word[0])), word.start(), word.end()) for word in _WORD.finditer(text)]

    wanted = [word for word, *_ in words(answer[:_LONGEST_ANSWER])]
    runs = []
    for position, passage in enumerate(passages):
        own = words(passage)
        at, _, size = SequenceMatcher(None, [word for word, *_ in own], wanted, autojunk=False).find_longest_match()
        if size and size >= _LEAST_SHARE * len(wanted):
            runs.append((size, (position, own[at][1], own[at + size - 1][2])))
    return [place for size, place in runs if size == max(runs)[0]]
