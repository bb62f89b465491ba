"""How many of the real data's known defects the audit finds, and how many rows its warnings touch.

python benchmarks/audit_known.py
"""

import json
from collections import Counter, defaultdict

from measuring import SHARED, print_header, print_row, require

import jawabu

CHECKS_OF_KIND = {
    "not-parallel": {"row-order", "source-order"},
    "number-changed": {"number-changed", "choices-changed"},
    "leakage": {"leaked-passage", "leaked-item", "leaked-nearly"},
}


def count_found(defects, findings):
    """By kind. A defect of a whole file, or of the rows' order, counts once."""
    counts = defaultdict(Counter)
    for defect in defects:
        place = defect["dataset"].replace("afrixnli", "africanli"), defect["language"], defect["split"]
        checks = CHECKS_OF_KIND.get(defect["kind"], {defect["kind"]})
        own = [one for one in findings if (one.dataset, one.language, one.split) == place and one.check in checks]
        rows = set() if defect["kind"] == "not-parallel" else set(defect["rows"])
        found = rows & {row for finding in own for row in (*finding.rows, *finding.ids)}
        counts[defect["kind"]].update(known=len(rows) or 1, found=len(found) if rows else int(bool(own)))
    return counts


def warned_share(audit, file):
    return len({row for one in audit.warnings if one.file == file.file for row in one.rows}) / file.n


def main():
    require(SHARED / "data")
    audits = [jawabu.audit(SHARED / "data" / name) for name in ("irokobench", "arcd", "xquad")]
    defects = json.loads((SHARED / "cases" / "known_defects.json").read_text(encoding="utf-8"))
    print_header("kind", "known", "found")
    for kind, counts in count_found(defects, [one for audit in audits for one in audit.findings]).items():
        print_row(kind, counts["known"], counts["found"])
    for audit in audits:
        for file in sorted((file for file in audit.files if file.source), key=lambda one: warned_share(audit, one))[
            -1:
        ]:
            print(f"Warnings touch at most {warned_share(audit, file):.1%} of a translation's rows: {file.file}")


if __name__ == "__main__":
    main()
