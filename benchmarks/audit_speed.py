"""Times `jawabu audit` on all of IrokoBench, and on one translated file of growing length.

python benchmarks/audit_speed.py [--sizes 4000 8000 16000]
"""

import argparse
import csv
import sys
import tempfile
from pathlib import Path
from random import Random

from measuring import JAWABU, SHARED, machine, measure, print_header, print_row, require

IROKOBENCH = SHARED / "data" / "irokobench"
# The command exits with 1 when it finds errors, which is no failure here.
ANY_FINDINGS = "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]) > 1)"


def write_long_files(folder, size):
    """Each row joins the texts of two real rows, so that no two are the same."""
    for language in ("eng", "yor"):
        with (IROKOBENCH / "africanli" / language / "test.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        random = Random(0)
        pairs = (random.sample(rows, 2) for _ in range(size))
        (folder / language).mkdir(parents=True)
        with (folder / language / "test.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *([f"{a[1]} {b[1]}", b[1], a[2]] for a, b in pairs)])


def time_audit(name, path):
    done = measure(sys.executable, "-c", ANY_FINDINGS, JAWABU, "audit", path, "--json")
    print_row(name, f"{done.seconds:.1f}", f"{done.peak_megabytes:.0f}", f"{done.other_load:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sizes", type=int, nargs="*", default=[4000, 8000, 16000])
    sizes = parser.parse_args().sizes
    require(IROKOBENCH)
    print(machine())
    print_header("data", "seconds", "largest process, MB", "other load")
    time_audit("IrokoBench", IROKOBENCH)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            write_long_files(Path(folder), size)
            time_audit(f"{size:,} rows and their translation", folder)


if __name__ == "__main__":
    main()
