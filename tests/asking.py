"""Requests for tests of models, and a way to get their outputs."""

import random

from jawabu.models.requests import GenerateRequest, Output, Prompt, ScoreRequest, Shot

_WORDS = ["na", "ya", "the", "maji", "ọmọ", "ሰላም", "that", "12", "is"]
SHOTS = (Shot("Question: is it one of these?\nAnswer:", "True"), Shot("Question: na kwa ya?\nAnswer:", "False"))


def prompts(count, seed=0):
    """They share shots and openings, and two are the same."""
    rng = random.Random(seed)
    openings = [" ".join(rng.choices(_WORDS, k=rng.randint(1, 14))) for _ in range(3)]
    texts = [
        f"{rng.choice(openings)} {' '.join(rng.choices(_WORDS, k=rng.randint(0, 9)))}\nAnswer:" for _ in range(count)
    ]
    texts[-1] = texts[-2]
    return [Prompt(text, SHOTS if index % 4 else ()) for index, text in enumerate(texts)]


def score_requests(count=11):
    answers = [("True", "Neither", "False"), ("A", "B"), ("ab", "abc", "abd", "x")]
    return [ScoreRequest(prompt, answers[index % 3]) for index, prompt in enumerate(prompts(count))]


def generate_requests(count=7):
    return [GenerateRequest(prompt, 3 + 3 * (index % 4), ("e",)) for index, prompt in enumerate(prompts(count, seed=1))]


def outputs_of(model, requests):
    outputs = {}
    model.answer(requests, lambda ready: outputs.update({i: o for i, o in ready.items() if isinstance(o, Output)}))
    return [outputs[index] for index in range(len(requests))]
