"""Decides which of the options that a reply mentions is its answer, for the choice, NLI and classify parsers."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import regex

from jawabu.text.parsers.reply import COLON, STATEMENT, WINDOW, WORD, Marker, Marking, Reply
from jawabu.text.thinking import final_answer

_OPENERS = r"[ \"'“\u00ab(\[⟦$]{0,4}"
_CLOSERS = r"[\"'”\u00bb)\]⟧$]{0,3}"
_NAMED = rf"{_OPENERS}(?:(?:the |l'|la )?«option|answer» )?{_OPENERS}"

# What stands between two mentions.
_OR = rf"{_CLOSERS}[ ,،(]*(?:«either»|/)(?: (?:maybe|perhaps|possibly|it (?:may|might|could) be))?,?{_NAMED}"
_LIST = rf"(?:{_OR}|,?{_CLOSERS}[ ,،]*(?:«both»|[&,،]){_NAMED})"

_HEDGE = r"(?:be|an?|the|une?|de|case|of|does|it|always|quite|(?!only)[a-z]{3,12}ly)"
_DENIAL = r"«negation»|\b(?:no|non-|fails? to|hardly|far from|anything (?:but|except))"
_DENIED_BEFORE = rf"(?:(?:{_DENIAL})(?: {_HEDGE}){{0,3}}{_NAMED}|«wrong» «answer» «copula» )"
# Not "B is the incorrect one", which answers a question that asks for the incorrect one.
_IS_CALLED = (
    r"(?:«copula» (?:also )?(?:(?:an?|une?) (?:common |classic )?|the (?=«wrong» «answer»))?"
    r"|(?:can|must|should) (?:also )?be (?:\w+ly )?)"
)
_DENIED_AFTER = (
    rf"{_CLOSERS} ?(?:«negation_after»|(?:{_IS_CALLED}|[-–—:(] ?)«wrong»|"
    r"(?:«copula» |n'est )?«negation» (?:(?:be|the|la) ){0,2}«right|answer»|: no\.?(?:\n|\Z))"
)
_ENDORSED = (
    rf"{_CLOSERS} ?(?:«copula» |[-–—:(] ?)(?:(?:the|la|most) ){{0,2}}(?:«answer» ?(?:[.!\n]|\Z|«right»)|«right»)"
)
_TICKED = r"[^\n]{0,100}(?:[✅✓✔]|[-–—,(:] ?(?:«right»|yes))[.)!]{0,2}(?:\n|\Z)"
_SUPPOSED = r"«condition»[^.,;:\n]*"
_CONCEDED = r"(?:\A|[.\n] ?)(?:while|although|though|whereas|bien que) [^.,;:\n]*"
_AFTER_ALL = rf"«contrast»,? (?:actually |in fact )?(?:it is|it's|c'est)(?: actually| really)?{_NAMED}"
_SUBJECT = rf"{_CLOSERS} «copula» "
_PREDICATE = (
    rf"(?:«copula|therefore»|\b(?:choose|pick|select|say|with|as|to|leaves)|{COLON}|=)(?:,? {WORD}){{0,2}},?{_NAMED}"
)
_STANDS_FREE = rf"{_CLOSERS}(?: ?(?:[\p{{P}}\n]|\Z)| «reason»)"
_ENDS_LINE = rf"{_CLOSERS}(?: \([^()\n]*\))?[.!።]?(?:\n|\Z)"
_LETTERED = r"\p{L}[.):] ?\S"
_SUPERLATIVE = r"\b(?:best|most closely|le plus|le mieux) (?:to|with|a|de)"
# "The longest is B. The Nile", but not "The options are: A. The Congo".
_ANNOUNCED = rf"(?:«copula»(?<!\b(?:are|sont))(?: «therefore»)?|{_SUPERLATIVE}) ?{COLON}?\n?{_NAMED}"
_LED_IN = rf"{COLON}\n"
_HEADED = rf"«*answer» ?{COLON}{_NAMED}"


@dataclass(frozen=True, slots=True)
class Mention:
    option: int | None
    """The option's index, or None if the mention fits several options or contradicts itself."""
    start: int
    end: int
    listed: bool = False
    """Whether it is part of a list of the options, which says nothing about the answer."""


def mention_groups(reply: Reply, mentions: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Yield the mentions in groups. "A, B or C" is one group, and most mentions are alone in theirs."""
    group: list[Mention] = []
    for mention in mentions:
        if group and not _joined(reply, group[-1], mention, _LIST) and not _stacked(reply, group[-1], mention):
            yield group
            group = []
        group.append(mention)
    if group:
        yield group


def is_denied(reply: Reply, group: Sequence[Mention]) -> bool:
    return bool(reply.before(group[0].start, _DENIED_BEFORE) or reply.after(group[-1].end, _DENIED_AFTER))


def is_bold(reply: Reply, mention: Mention) -> bool:
    return reply.text[mention.start : mention.end] in reply.bold


def chosen_option(reply: Reply, mentions: Sequence[Mention], options: int) -> int | None:
    """Return the index of the option that the reply chooses, if any. `options` is the number of options."""
    return _Claims(reply, mentions, options).chosen_option()


def with_listed_lines(reply: Reply, mentions: list[Mention]) -> list[Mention]:
    """Flag three lines that go through the labels: "Entailment: ...", "Neutral: ...", "Contradiction: ..."."""
    heads = [mention for mention in mentions if reply.before(mention.start, r"(?m:^)(?:[0-9][.)] )?")]
    # From the end, so that an answer on the first line is not taken for the start of the list below it.
    listed: set[Mention] = set()
    for place in range(len(heads) - 3, -1, -1):
        run = heads[place : place + 3]
        alike = len({reply.text[mention.end : mention.end + 1] or "\n" for mention in run}) == 1
        if alike and len({mention.option for mention in run}) == 3 and listed.isdisjoint(run):
            listed.update(run)
    return [replace(mention, listed=True) if mention in listed else mention for mention in mentions]


def spelled_exactly(places: set[int], choices: Sequence[str], raw: str) -> frozenset[int]:
    """Narrow down choices that differ only in tone marks or case to those that the reply spells exactly."""
    if len(places) == 1:
        return frozenset(places)
    written = unicodedata.normalize("NFD", (final_answer(raw) or "")[-STATEMENT:])
    spellings = {place: regex.escape(unicodedata.normalize("NFD", choices[place].strip())) for place in places}
    for flags in (0, regex.IGNORECASE):
        if exact := [place for place in places if regex.search(rf"(?<!\w){spellings[place]}(?!\w)", written, flags)]:
            return frozenset(exact)
    return frozenset(places)


def _joined(reply: Reply, first: Mention, second: Mention, template: str) -> bool:
    return second.start - first.end < WINDOW and reply.spans(template, first.end, second.start)


def _stacked(reply: Reply, first: Mention, second: Mention) -> bool:
    """Whether the two mentions are bare letters, each on a line of its own."""
    lines = reply.text[first.start : second.end + 1] if second.end - first.start == 3 else ""
    return lines[1::2] in ("\n", "\n\n")


class _Claims:
    """The mentions that are not denied, supposed, asked about or echoed. A group such as "A or B" is one claim."""

    def __init__(self, reply: Reply, mentions: Sequence[Mention], options: int) -> None:
        self.reply = reply
        self.sentences = list(reply.sentences())
        self.sentence_starts = [start for start, _ in self.sentences]
        self.undecided: set[Mention] = set()
        self.claims: list[Mention] = []
        self.listed_lines = sum(mention.listed and self._fills_line(mention) for mention in mentions)
        self.by_start = {mention.start: mention for mention in mentions}
        for group in mention_groups(reply, mentions):
            self._add(group, options)
        self.starts = [claim.start for claim in self.claims]

    def _add(self, group: list[Mention], options: int) -> None:
        # In "B, A is wrong" the comma ends a clause, and only A is denied.
        if len(group) == 2 and _joined(self.reply, group[0], group[1], ", ") and is_denied(self.reply, group):
            self._add(group[:1], options)
            self._add(group[1:], options)
            return
        named = {mention.option for mention in group}
        first, last = group[0], group[-1]
        if len(named) >= max(options, 3) or is_denied(self.reply, group):
            return
        sentence_end = self._sentence(last.end - 1)[1]
        asked = sentence_end > last.end and self.reply.asks(sentence_end)  # a choice's own text may be a question
        if asked or self.reply.before(first.start, _SUPPOSED):
            return
        listed = first.listed and not self._only_seems_listed(first)
        if listed and not self.reply.after(last.end, f"{_ENDORSED}|{_TICKED}"):
            return
        claim = Mention(first.option if len(named) == 1 else None, first.start, last.end, listed)
        self.claims.append(claim)
        if claim.option is None and (len(group) == 1 or any(_joined(self.reply, *two, _OR) for two in pairwise(group))):
            self.undecided.add(claim)

    def _only_seems_listed(self, mention: Mention) -> bool:
        """Whether it is the answer, as A is in "The answer is A. The kidney" before B, C and D are rebutted."""
        if self._fills_line(mention):
            return self.listed_lines == 1 and bool(self.reply.before(mention.start, _ANNOUNCED))
        if self.reply.before(mention.start, r"(?m:^)"):
            return False
        if self.reply.before(mention.start, _HEADED):
            return bool(self.reply.after(mention.end, _ENDS_LINE))
        return bool(self.reply.before(mention.start, _ANNOUNCED))

    def chosen_option(self) -> int | None:
        if not self.claims:
            return None
        stated = self._marked() or self._opening() or self._announced()
        if stated is None:
            return self._concluded(self.claims)
        correction = self.reply.corrected_after(stated.end)
        later = [] if correction is None else self.claims[bisect_left(self.starts, correction) :]
        later = later if any(self._replaces(claim, correction or 0) for claim in later) else []
        if later or (correction is not None and self.reply.cut_off):
            return self._concluded(later)
        return None if self._has_rival(stated) else stated.option

    def _replaces(self, claim: Mention, correction: int) -> bool:
        """Whether a claim after a word such as "actually" is a new answer, and not just a remark on another option."""
        at_once = claim.start - correction < WINDOW and self.reply.spans(rf"\W*{_NAMED}", correction, claim.start)
        endorsed = self.reply.after(claim.end, _ENDORSED)
        return bool(endorsed or self._is_predicate(claim) or (at_once and self._stands_free(claim)))

    def _has_rival(self, claim: Mention) -> bool:
        """Whether the claim ends its line, and another option, with its letter, fills the line below."""
        end = self.reply.after(claim.end, _ENDS_LINE)
        below = self.by_start.get(end.end()) if end else None
        if below is None or below.option == claim.option or (below.listed and below.option == 0):
            return False
        return self._fills_line(below) and all(self.reply.after(one.start, _LETTERED) for one in (claim, below))

    def _fills_line(self, mention: Mention) -> bool:
        return bool(self.reply.before(mention.start, r"(?m:^)") and self.reply.after(mention.end, _ENDS_LINE))

    def _announced(self) -> Mention | None:
        """Return the option that a sentence such as "The longest is:" leads up to, unless a conclusion differs."""
        lettered = [claim for claim in self.claims if self.reply.after(claim.start, _LETTERED)]
        announced = [claim for claim in lettered if self.reply.before(claim.start, _ANNOUNCED)]
        lines = [claim for claim in lettered if self._fills_line(claim)]
        if not announced and len({claim.option for claim in lines}) == 1 and not self.reply.cut_off:
            announced = [claim for claim in lettered[:1] if claim in lines and self.reply.before(claim.start, _LED_IN)]
        concluding = [claim for claim in self.claims[-1:] if self._concludes(claim) and self._is_predicate(claim)]
        agree = len({claim.option for claim in announced + concluding}) == 1
        return announced[0] if announced and agree else None

    def _marked(self) -> Mention | None:
        marked = next(filter(None, map(self._marked_by, self.reply.markers)), None)
        endorsed = [claim for claim in self.claims if claim.listed or self.reply.after(claim.end, _ENDORSED)]
        if not endorsed or marked:
            return marked
        agree = len({claim.option for claim in endorsed}) == 1
        return endorsed[-1] if agree or self.reply.corrected_after(endorsed[0].end) else None

    def _marked_by(self, marker: Marker) -> Mention | None:
        place = bisect_left(self.starts, marker.body)
        if place == len(self.claims) or self.starts[place] >= marker.limit:
            return None
        claim = self.claims[place]
        if claim.start >= self.reply.sentence_end(marker.body, marker.limit):
            return None
        if marker.marking is Marking.BARE and not marker.final:  # "Answer D is too broad" only names an option
            opens = self.reply.before(marker.start, r"(?:\A|[.\n] ?|«therefore|copula|final|right»,? )")
            ends = self.reply.after(claim.end, f"{_ENDS_LINE}| «reason»")
            return claim if (opens and ends) or self.reply.after(claim.end, _ENDORSED) else None
        if marker.marking is not Marking.HEADING or marker.final:
            return claim
        # After "Answer:", "Option A is a fish..." starts the working.
        near = self.reply.spans(rf"(?:{WORD},? ){{0,4}}{_NAMED}", marker.body, claim.start)
        direct = self.reply.spans(_NAMED, marker.body, claim.start) and not self.reply.after(claim.end, _SUBJECT)
        return claim if direct or (near and self._stands_free(claim)) else None

    def _opening(self) -> Mention | None:
        first = self.claims[0]
        opens = first.start < WINDOW and self.reply.spans(_NAMED, 0, first.start)
        return first if opens and self._stands_free(first) else None

    def _concluded(self, claims: list[Mention]) -> int | None:
        if self.reply.cut_off or not claims or claims[-1] in self.undecided:
            return None
        claims = [claim for claim in self._without_reasons(claims) if claim.option is not None]
        if not claims or self._gives_up(claims[-1]):
            return None
        bold = [claim for claim in claims if is_bold(self.reply, claim)]
        predicates = [claim for claim in claims if self._is_predicate(claim)]
        last_sentence = [claim for claim in claims if self._sentence(claim.start) == self._sentence(claims[-1].start)]
        concluding = last_sentence if self._concludes(claims[-1]) else []
        after_all = [claim for claim in predicates if self.reply.before(claim.start, _AFTER_ALL)]
        insisted = [claim for claim in claims if not self.reply.before(claim.start, _CONCEDED)]
        for candidates in (claims, concluding, bold, predicates, after_all, insisted):
            if len({claim.option for claim in candidates}) == 1:
                return candidates[0].option
        return None

    def _without_reasons(self, claims: list[Mention]) -> Iterator[Mention]:
        """Yield the claims, except those that only explain one, as A does in "It is C, since A is a fish"."""
        yield claims[0]
        explaining = False
        for earlier, claim in pairwise(claims):
            same_sentence = self._sentence(earlier.start) == self._sentence(claim.start)
            turn = self.reply.search(r"(?r)(?P<reason>«reason»)|«therefore|contrast»", earlier.end, claim.start)
            explaining = same_sentence and (bool(turn["reason"]) if turn else explaining)
            if not explaining:
                yield claim

    def _gives_up(self, claim: Mention) -> bool:
        """Whether the reply refuses in or after the claim's sentence. "I am not sure, but B" still answers."""
        refusal = self.reply.search("(?r)«refusal»", self._sentence(claim.start)[0])
        if refusal is None or claim.start <= refusal.start() < refusal.end() <= claim.end:  # a choice may say "cannot"
            return False
        if self.reply.only_doubts(refusal) and self._is_predicate(claim):
            return False
        return refusal.end() > claim.start or not self.reply.search("«contrast|therefore»", refusal.end(), claim.start)

    def _concludes(self, claim: Mention) -> bool:
        start, end = self._sentence(claim.start)[0], self._sentence(claim.end - 1)[1]
        if self.reply.search("«therefore»", start, claim.start):
            return True
        alone = claim.start - start < WINDOW and self.reply.spans(rf"\s*{_NAMED}", start, claim.start)
        last = end == len(self.reply.text)
        in_bold = is_bold(self.reply, claim) and self.reply.after(claim.start, _LETTERED)
        stressed = bool(in_bold) and not self.reply.before(claim.start, r"(?m:^)")
        return last and (self._is_predicate(claim) or stressed or (alone and self._stands_free(claim)))

    def _is_predicate(self, claim: Mention) -> bool:
        return self.reply.before(claim.start, _PREDICATE) is not None and self._stands_free(claim)

    def _stands_free(self, claim: Mention) -> bool:
        """Whether the claim ends a clause, or is a letter set off from its text, as in "B. Nitrogen is"."""
        return bool(self.reply.after(claim.end, _STANDS_FREE) or self.reply.after(claim.start, r"\p{L}[.):]"))

    def _sentence(self, position: int) -> tuple[int, int]:
        return self.sentences[bisect_right(self.sentence_starts, position) - 1]
