import random

import pytest
from commands import write_jsonl

import jawabu

_STEMS = ["كتاب", "مدرس", "نهر", "جبل", "مدين", "علم", "تاريخ", "بحر", "سوق", "ملك", "حرب", "شمس", "قمر", "طريق"]


def _words(rng, count):
    common = [f"{rng.choice(['', 'ال', 'وال'])}{stem}{rng.choice(['', 'ات', 'ة', '،'])}" for stem in _STEMS]
    rare = [f"نادر{'بتثجحخ'[n % 6]}{'دذرزسش'[n // 6]}" for n in range(36)]
    weights = [40 / rank for rank in range(1, len(common) + 1)] + [0.3] * len(rare) + [9, 9]
    return " ".join(rng.choices([*common, *rare, "في", "—"], weights, k=count))


@pytest.fixture(scope="session")
def rows():
    """Seeded Arabic passages with a skewed vocabulary, shared titles, and some that are the same."""
    rng = random.Random(0)
    titles = ["", *(_words(rng, 2) for _ in range(40))]
    texts = [f"{_words(rng, rng.randint(1, 60))} نص" for _ in range(560)]
    return [
        {"id": f"p{number}", "title": rng.choice(titles), "text": text, "year": 1990 + number % 30}
        for number, text in enumerate(texts + texts[:40])
    ]


@pytest.fixture(scope="session")
def questions():
    rng = random.Random(1)
    return [f"{_words(rng, rng.randint(1, 7))} {rng.choice(['', 'نادربد', 'غائب', 'نادرجز نص'])}" for _ in range(40)]


@pytest.fixture
def build(tmp_path):
    def index_of(rows, name="index", **options):
        corpus = write_jsonl(tmp_path / f"{name}.jsonl", rows)
        return jawabu.Index.build(corpus, tmp_path / name, **{"language": "ara"} | options)

    return index_of
