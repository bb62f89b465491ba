"""Seeded tasks that a tiny encoder learns in a second. Each word is one letter, and so one token."""

import itertools
import json
import random

LABELS = ["entailment", "neutral", "contradiction"]
_FILLER = "abcdefghijklmnopqrst"
_ARABIC = "بتثجحخدذرزسش"


def _filler(rng, least, most):
    return rng.choices(_FILLER, k=rng.randint(least, most))


def nli_rows(count, seed=0):
    """The hypothesis's last letter tells the label."""
    rng = random.Random(seed)
    return [
        {
            "premise": " ".join(_filler(rng, 4, 9)),
            "hypothesis": " ".join([*_filler(rng, 1, 3), "xyz"[number % 3]]),
            "label": LABELS[number % 3],
        }
        for number in range(count)
    ]


def reading_rows(count, seed=0, longest=12):
    """The answer is "x y", which every fourth passage lacks."""
    rng = random.Random(seed)
    rows = []
    for number in range(count):
        words = _filler(rng, 6, longest)
        answers = ["x y"] * bool(number % 4)
        at = rng.randint(0, len(words))
        context = " ".join(words[:at] + answers + words[at:])
        starts = [context.index(answer) for answer in answers]
        rows.append({"context": context, "question": "A B", "answers": {"text": answers, "answer_start": starts}})
    return rows


def retrieval_rows():
    """A question spells its passage's three letters in another script, so nothing but training can match them."""
    chosen = list(itertools.combinations(range(len(_ARABIC)), 3))
    random.Random(0).shuffle(chosen)
    return [
        {
            "context": " ".join(_FILLER[at] for at in places),
            "question": " ".join(_ARABIC[at] for at in places),
            "answers": [" ".join(_FILLER[at] for at in places)],
        }
        for places in chosen
    ]


def dpr_record(question, positives, negatives=(), answers=()):
    contexts = {"positive_ctxs": positives, "negative_ctxs": [], "hard_negative_ctxs": negatives}
    return {"question": question, "answers": list(answers)} | {
        name: [{"title": "", "text": text} for text in texts] for name, texts in contexts.items()
    }


def write_json(path, document):
    path.write_text(json.dumps(document), encoding="utf-8")
    return path
