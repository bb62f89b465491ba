"""The audit against the list of the real data's known defects."""

import json
from collections import Counter

import pytest

import jawabu

CHECKS_OF_KIND = {
    "misaligned": {"misaligned"},
    "not-parallel": {"row-order", "source-order"},
    "number-changed": {"number-changed", "choices-changed"},
    "leakage": {"leaked-passage", "leaked-item", "leaked-nearly"},
}


@pytest.fixture(scope="module")
def audits(shared):
    return [jawabu.audit(shared / "data" / name) for name in ("irokobench", "arcd")]


def test_every_known_defect_is_found(shared, audits):
    findings = [finding for audit in audits for finding in audit.findings]
    missed = Counter()
    for defect in json.loads((shared / "cases" / "known_defects.json").read_text(encoding="utf-8")):
        place = defect["dataset"].replace("afrixnli", "africanli"), defect["language"], defect["split"]
        checks = CHECKS_OF_KIND.get(defect["kind"], {defect["kind"]})
        own = [one for one in findings if (one.dataset, one.language, one.split) == place and one.check in checks]
        rows = {row for finding in own for row in (*finding.rows, *finding.ids)}
        if not own or (defect["kind"] != "not-parallel" and not rows >= set(defect["rows"])):
            missed[*place, defect["kind"]] += 1
    assert not missed


def test_warnings_touch_under_a_tenth_of_any_translation(audits):
    for file in audits[0].files:
        assert len({row for one in audits[0].warnings if one.file == file.file for row in one.rows}) < file.n / 10


def test_only_the_two_known_files_have_blocks_out_of_step(audits):
    blocks = [one for one in audits[0].findings if one.check in ("misaligned", "shifted", "scrambled")]
    assert [(one.language, one.check, len(one.rows)) for one in blocks] == [
        ("lin", "misaligned", 0),
        ("lug", "shifted", 24),
    ]
