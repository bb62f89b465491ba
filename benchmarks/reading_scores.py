"""The readers' and a classifier's scores on real data, beside their outside references.

usage: reading_scores.py [PART...]    references, readers, open; by default all
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import SHARED, print_header, print_row, require

import jawabu

DATA = SHARED / "data"
SETS = {
    "ARCD test": ("arcd/arcd-test.json", "ara"),
    "XQuAD Arabic": ("xquad/xquad.ar.json", "ara"),
    "TyDi QA Swahili dev": ("tydiqa_goldp/swahili_tydiqa_dev.json", "swa"),
}
READERS = ("baseline:tfidf", "baseline:embedding", "baseline:sentence")


def result(folder, task, model, **options):
    return jawabu.evaluate(task, model, out=folder / "run", progress=False, **options).results[0]


def references(folder):
    print_header("model", "data", "measured", "reference")
    reader = "hf:distilbert/distilbert-base-cased-distilled-squad"
    scores = result(folder, "reading", reader, data=DATA / "xquad/xquad.en.json", normalize="squad").metrics
    print_row(
        reader, "XQuAD English", f"EM {scores['exact_match'].value:.1f}, F1 {scores['f1'].value:.1f}", "70.0, 81.5"
    )
    classifier = "hf:facebook/bart-large-mnli"
    accuracy = result(folder, "afrixnli", classifier, data=DATA / "irokobench", languages="eng").score
    print_row(classifier, "AfriXNLI English", f"{accuracy.value:.1f}", "91.5")


def readers(folder):
    print_header("F1 (by SQuAD's rule)", *SETS)
    for reader in READERS:
        cells = []
        for file, language in SETS.values():
            own, squad = (
                result(folder, "reading", reader, data=DATA / file, languages=language, normalize=rule).metrics["f1"]
                for rule in ("arabic", "squad")
            )
            cells.append(f"{own.value:.1f} ({squad.value:.1f})")
        print_row(reader, *cells)


def open_questions(folder):
    """ARCD's test questions, asked of the reference pool."""
    subprocess.run([sys.executable, SHARED / "tools/make_pool.py", folder], check=True, capture_output=True)
    index = jawabu.Index.build(folder / "corpus.tsv", folder / "index", language="ara", progress=False)
    print_header("passages", "F1", "contains")
    for top_k in (1, 5):
        own = result(folder, "open-qa", "baseline:sentence", data=DATA / SETS["ARCD test"][0], index=index, top_k=top_k)
        print_row(top_k, *(f"{own.metrics[name].value:.1f}" for name in ("f1", "contains")))


if __name__ == "__main__":
    require(DATA)
    parts = {"references": references, "readers": readers, "open": open_questions}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
        print()
