"""jawabu's retrieval beside bm25s (Numba back end) and tantivy: accuracy on the pool, then speed on a generated corpus.

usage: retrieval_speed.py [PASSAGES]    400,000 by default
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import JAWABU, PEERS, SHARED, machine, measure, print_header, print_row, require

import jawabu

WORKER = Path(__file__).with_name("retrieval_worker.py")
RETRIEVERS = ("auto", "bm25", "tfidf", "tfidf-bigram", "tfidf-hierarchical")


def work(engine, *arguments):
    return measure(sys.executable if engine == "jawabu" else PEERS / "bin/python", WORKER, engine, *arguments)


def print_accuracy(pool):
    index = jawabu.Index.build(pool / "corpus.tsv", pool / "small", language="ara", progress=False)
    questions = [json.loads(line) for line in (pool / "questions.jsonl").read_bytes().splitlines()]
    print(f"{len(questions):,} questions, {len(index):,} passages. Gold passage in the top k:\n")
    print_header("retriever", 1, 10, 20, 100)
    for name in RETRIEVERS:
        rankings = index.search_many([question["question"] for question in questions], 100, retriever=name)
        hits = [
            [p.id in question["passage_ids"] for p in found]
            for question, found in zip(questions, rankings, strict=True)
        ]
        print_row(name, *(f"{100 * statistics.fmean(any(row[:k]) for row in hits):.1f}" for k in (1, 10, 20, 100)))


def print_speed(pool, passages):
    corpus, questions = pool / "large.tsv", pool / "questions.jsonl"
    measure(sys.executable, SHARED / "tools/make_large_corpus.py", pool / "corpus.tsv", passages, corpus)
    print(f"\n{passages:,} generated passages. Queries: the median of 3 rounds.\n")
    print_header("engine", "build s", "peak MB", "disk MB", "queries a second", "hits a query", "other load")
    for engine, *retriever in (("tantivy",), ("bm25s",), ("jawabu", "bm25"), ("jawabu", "auto")):
        if not (pool / engine).exists():
            built = work(engine, "build", corpus, pool / engine)
        rounds = [work(engine, "search", questions, pool / engine, *retriever) for _ in range(3)]
        print_row(
            " ".join([engine, *retriever]),
            f"{built.report['seconds']:.1f}",
            f"{built.peak_megabytes:.0f}",
            f"{sum(path.stat().st_size for path in (pool / engine).rglob('*')) / 1e6:.0f}",
            f"{statistics.median(one.report['rate'] for one in rounds):.0f}",
            f"{rounds[0].report['hits']:.0f}",
            f"{max(one.other_load for one in [built, *rounds]):.0%}",
        )
    seconds = [measure(JAWABU, "search", pool / "jawabu", "ما هي عاصمة المغرب؟").seconds for _ in range(5)]
    print(f"\njawabu search, whole process, median of 5: {statistics.median(seconds):.2f} s.")


if __name__ == "__main__":
    require(SHARED, PEERS)
    print(machine(), "\n")
    with tempfile.TemporaryDirectory() as folder:
        measure(sys.executable, SHARED / "tools/make_pool.py", folder)
        print_accuracy(Path(folder))
        print_speed(Path(folder), int(sys.argv[1]) if sys.argv[1:] else 400_000)
