"""Items in two made-up languages, of which one translates the other word for word."""

from dataclasses import replace
from decimal import Decimal
from random import Random

from jawabu.data.items import NLI_LABELS, ChoiceItem, MathItem, NliItem, ReadingItem


def nli(premise, hypothesis, label="neutral", row=1):
    return NliItem(id=str(row), row=row, key=str(row), premise=premise, hypothesis=hypothesis, label=label)


def choice(question, choices, answer="A", row=1):
    return ChoiceItem(id=str(row), row=row, key=str(row), question=question, choices=tuple(choices), answer=answer)


def problem(question, answer=18, row=1):
    return MathItem(id=str(row), row=row, key=str(row), question=question, answer=Decimal(answer))


def reading(context, question, answer, start, row=1):
    place = {"id": f"q{row}", "row": row, "key": f"q{row}"}
    return ReadingItem(**place, context=context, question=question, answers=(answer,), starts=(start,))


def numbered(items):
    return [replace(item, id=str(row), row=row) for row, item in enumerate(items, 1)]


def parallel_items(kind, count=150, seed=0):
    random = Random(seed)

    def word(consonants):
        return "".join(random.choice(consonants) + random.choice("aeiou") for _ in range(random.randint(2, 3)))

    dictionary = [(word("bdfghklmn"), word("prstvwyz")) for _ in range(250)]

    def sentence(shortest, longest):
        chosen = random.choices(dictionary, k=random.randint(shortest, longest))
        return [" ".join(words).capitalize() + "." for words in zip(*chosen, strict=True)]

    sides = [], []
    for row in range(1, count + 1):
        first, *others = sentence(8, 30), *(sentence(3, 14) for _ in range(4))
        label, answer, number = random.choice(NLI_LABELS), random.choice("ABCD"), random.randrange(500)
        for side, items in enumerate(sides):
            made = {
                "nli": nli(first[side], others[0][side], label, row),
                "choice": choice(first[side], [other[side] for other in others], answer, row),
                "math": problem(first[side], number, row),
            }
            items.append(made[kind])
    return sides
