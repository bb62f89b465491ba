"""Plants faults at random in sound translations, and counts what the audit finds and what it imagines.

    python benchmarks/audit_planted.py [--seed N] [--only FAULT] [--files 'afrimmlu/ibo ...']

Rows in which the audit finds an error before anything is planted are removed first, with their sources. A false
alarm is a row that was not planted, and gets a finding that it did not have before.
"""

import argparse
from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

from audit_plants import FILE_FAULTS, ROW_FAULTS, kind_of, text_of, with_text
from measuring import SHARED, print_header, print_row, require

from jawabu.checks.api import check_items
from jawabu.checks.leaks import Record, check_against, check_leaks
from jawabu.checks.parallel import aligned, check_parallel
from jawabu.curation.audit.loading import read_file
from jawabu.curation.audit.locating import place_of
from jawabu.tasks.kinds import find_kind, open_table
from jawabu.tasks.loading import Loading

DATA = SHARED / "data"
FILES = "africanli/amh africanli/yor afrimmlu/fra afrimmlu/zul afrimgsm/amh afrimgsm/ewe afrimgsm/swa xquad/ara"
PLANTED_PER_FILE = 8


def read(path):
    return read_file(place_of(path), open_table(path, Loading()), Loading()).items


def numbered(items):
    """Number the rows as reading a file does, so that no id or key gives a moved row's old place away."""
    return [
        replace(item, row=row, **{name: str(row) for name in ("id", "key") if getattr(item, name) == str(item.row)})
        for row, item in enumerate(items, 1)
    ]


def findings(sources, rows, language):
    return check_items(rows, language, find_kind(kind_of(rows[0])).checks) + check_parallel(
        aligned(sources, rows), "eng", language
    )


def flagged(found, severities=("error", "warning"), checks=None):
    chosen = (one for one in found if one.severity in severities and (checks is None or one.check in checks))
    return {row - 1 for finding in chosen for row in finding.rows}


def sound_files(names):
    for task, language in (name.split("/") for name in names):
        source, target = (DATA / f"xquad/xquad.{code}.json" for code in ("en", "ar"))
        if task != "xquad":
            source, target = (next((DATA / "irokobench" / task / code).glob("test.*")) for code in ("eng", language))
        sources, rows = read(source), read(target)
        faulty = flagged(findings(sources, rows, language), ["error"])
        pairs = [pair for pair in aligned(sources, rows).pairs if pair[1].row - 1 not in faulty]
        yield *map(numbered, zip(*pairs, strict=True)), language


def plant_rows(plant, sources, sound, random, most=PLANTED_PER_FILE):
    rows, planted, count = list(sound), set(), 0
    for at in random.sample(range(len(rows)), len(rows)):
        near = range(at - 3, at + 35) if most == PLANTED_PER_FILE else [at]
        if count < most and len(planted) < len(rows) / 10 and planted.isdisjoint(near):
            new = plant(rows, sources, at, random)
            planted.update(new)
            count += bool(new)
    return rows, planted


def plant_leaks(sound, random):
    """The second half of the file stands for the training data."""
    test, train = sound[: len(sound) // 2], list(sound[len(sound) // 2 + 10 :])
    chosen = random.sample([item for item in test if len(text_of(item).split()) >= 8], 2 * PLANTED_PER_FILE)
    same, near = chosen[:PLANTED_PER_FILE], chosen[PLANTED_PER_FILE:]
    edited = []
    for item in near:
        words = text_of(item).split()
        words[random.randrange(len(words))] = random.choice(text_of(random.choice(train)).split())
        edited.append(with_text(item, " ".join(words)))
    searches = {
        "another split": lambda others: check_leaks(test, others, "train"),
        "training data": lambda others: check_against([test], map(as_prompt, others))[0],
    }
    for where, search in searches.items():
        before = search(train)
        for what, items, copies in (("item", same, same), ("edited item", near, edited)):
            found = [finding for finding in search(train + copies) if finding.check != "leaked-passage"]
            yield f"{what} in {where}", {item.row - 1 for item in items}, found, before, len(test)


def as_prompt(item):
    return Record(f"Answer this.\n{' '.join(item.texts)}\nAnswer: {item.gold}", "")


def tally(counts, planted, found, before, size, checks=None):
    counts["planted"] += len(planted)
    counts["named"] += len(planted & flagged(found, checks=checks))
    counts["flagged"] += len(planted & flagged(found))
    counts["as errors"] += len(planted & flagged(found, ["error"]))
    counts["others"] += size - len(planted)
    counts["false errors"] += len(flagged(found, ["error"]) - planted - flagged(before, ["error"]))
    counts["false warnings"] += len(flagged(found, ["warning"]) - planted - flagged(before) - flagged(found, ["error"]))


def measure(seed, wanted, files):
    totals = defaultdict(Counter)
    for sources, sound, language in sound_files(files):
        before = findings(sources, sound, language)
        for name, (plant, checks) in ROW_FAULTS.items():
            rows, planted = plant_rows(plant, sources, sound, Random(f"{seed} {name} {language}"))
            if planted and wanted(name):
                copied = {at for at, row in enumerate(sound) for place in planted if row.texts == rows[place].texts}
                found = findings(sources, rows, language)
                # The row that a text was copied from is rightly reported with its copy.
                found = [
                    replace(one, rows=tuple(row for row in one.rows if row - 1 in planted or row - 1 not in copied))
                    for one in found
                ]
                tally(totals[name], planted, found, before, len(rows), checks)
        for name, (plant, checks) in FILE_FAULTS.items():
            rows = list(sound)
            plant(rows, Random(f"{seed} {name} {language}"))
            if rows != sound and wanted(name):
                found = findings(sources, numbered(rows), language)
                named = [finding for finding in found if finding.check in checks]
                errors = set() if name == "scrambled file" else flagged(found, ["error"])
                totals[f"{name} (files)"].update(
                    planted=1, named=bool(named), flagged=bool(named), others=len(rows),
                    **{"as errors": any(one.severity == "error" for one in named), "false errors": len(errors)},
                    **{"false warnings": max(0, len(flagged(found, ["warning"])) - len(flagged(before)))},
                )  # fmt: skip
        for name, *outcome in plant_leaks(sound, Random(f"{seed} {language}")) if wanted("item in") else ():
            tally(totals[name], *outcome)
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", action="append", help="a part of a fault's name")
    parser.add_argument("--files", default=FILES, help="such as 'afrimmlu/ibo africanli/wol'")
    options = parser.parse_args()
    require(DATA)
    totals = measure(
        options.seed, lambda name: any(part in name for part in options.only or [""]), options.files.split()
    )
    print_header(
        "fault", "planted", "by its own check", "by any", "as errors", "false errors", "false warnings", "other rows"
    )
    for name, counts in totals.items():
        shares = (f"{counts[key] / counts['planted']:.0%}" for key in ("named", "flagged", "as errors"))
        print_row(
            name, counts["planted"], *shares, counts["false errors"], counts["false warnings"], f"{counts['others']:,}"
        )


if __name__ == "__main__":
    main()
