"""jawabu's speed and memory beside lm-eval's: Swahili, the same prompts and shots, float32, CPU, no cache.

usage: eval_speed.py [PART...]    cells such as smollm2-afrixnli-5, process, growth, bfloat16; by default all

A cell such as smollm2-afrixnli-5@2 gives lm-eval's batch size, and saves the search for it.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from measuring import JAWABU, PEERS, SHARED, machine, measure, print_header, print_row, require

MODELS = {"smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct", "flant5": "google/flan-t5-small"}
TASKS = ("afrixnli", "afrimmlu", "afrimgsm")
CELLS = [f"smollm2-{task}-{shots}" for shots in (5, 0) for task in TASKS] + [f"flant5-{task}-0" for task in TASKS[:2]]
WORKER = Path(__file__).with_name("eval_worker.py")
SHORT_CELL_ROUNDS = 3  # the tools take turns, and the median of each counts


def work(tool, cell, items, *batch_sizes):
    model, task, shots = cell.split("-")
    python = PEERS / "bin/python" if tool == "lm-eval" else sys.executable
    return measure(python, WORKER, tool, SHARED, MODELS[model], task, shots, items, *batch_sizes)


def best_batch_size(cell):
    """Tried on fewer items where lm-eval is slow. The search ends once a size is a tenth slower than the best."""
    if "afrimgsm" in cell:
        return (
            work("lm-eval", cell, 32, 32, 16, 8, 4).report["batch_size"]
            if cell.endswith("0")
            else (work("lm-eval", cell, 16, 16, 8, 4, 2).report["batch_size"])
        )
    if cell.startswith("flant5"):
        return work("lm-eval", cell, 96, 4, 8, 16, 32, 64).report["batch_size"]
    items, sizes = (8, (1, 2, 4, 8)) if cell.endswith("5") else (32, (2, 4, 8, 16, 32))
    return work("lm-eval", cell, items, *sizes).report["batch_size"]


def agreement(ours, theirs):
    pairs = list(zip(ours, theirs, strict=True))
    if isinstance(ours[0], str):
        return f"{sum(a == b for a, b in pairs)} of {len(pairs)} texts equal"
    return f"within {max(abs(x - y) for a, b in pairs for x, y in zip(a, b, strict=True)):.5f}"


def items_of(cell):
    return 32 if "afrimgsm" in cell else 96


def compare_cell(part):
    cell, _, size = part.partition("@")
    size = size or best_batch_size(cell)
    items, count = items_of(cell), SHORT_CELL_ROUNDS if cell.endswith("0") else 1
    rounds = [(work("lm-eval", cell, items, size), work("jawabu", cell, items)) for _ in range(count)]
    theirs, ours = (
        sorted(runs, key=lambda run: run.report["seconds"])[count // 2] for runs in zip(*rounds, strict=True)
    )
    times = theirs.report["seconds"] / ours.report["seconds"]
    print_row(
        cell,
        f"{theirs.report['seconds']:.1f} ({size})",
        f"{ours.report['seconds']:.1f}",
        f"{times:.1f}",
        f"{ours.report['limit']:.1f} ({times / ours.report['limit']:.0%})",
        f"{ours.peak_megabytes:.0f} / {theirs.peak_megabytes:.0f} = {ours.peak_megabytes / theirs.peak_megabytes:.2f}",
        agreement(ours.report["outputs"], theirs.report["outputs"]),
        f"{max(ours.other_load, theirs.other_load):.0%}",
    )


def compare_processes():
    data = SHARED / "data/irokobench/africanli/swa/test.csv"
    task = {
        "task": "one",
        "dataset_path": "csv",
        "dataset_kwargs": {"data_files": {"test": str(data)}},
        "test_split": "test",
        "output_type": "multiple_choice",
        "doc_to_text": "{{premise}}\nQuestion: {{hypothesis}} True, False, or Neither?\nAnswer:",
        "doc_to_choice": ["True", "Neither", "False"],
        "doc_to_target": "{{['entailment', 'neutral', 'contradiction'].index(label)}}",
        "metric_list": [{"metric": "acc"}],
    }
    model = MODELS["smollm2"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "one.yaml").write_text(json.dumps(task))
        commands = {
            "lm_eval": [
                *(PEERS / "bin/lm_eval", "--model", "hf", "--model_args", f"pretrained={model},dtype=float32"),
                *("--tasks", "one", "--include_path", folder, "--device", "cpu", "--limit", 1),
            ],
            "jawabu": [JAWABU, "eval", "nli", "--model", f"hf:{model}", "--data", data, "--limit", 1, "--no-cache"],
            "help": [JAWABU, "--help"],
        }
        rounds = [{name: measure(*command, cwd=folder) for name, command in commands.items()} for _ in range(3)]
    theirs, ours, help_ = (statistics.median(one[name].seconds for one in rounds) for name in commands)
    print(f"\nOne item, median of 3: lm_eval {theirs:.1f} s, jawabu {ours:.1f} s, {theirs / ours:.1f} times.")
    print(f"jawabu --help: {help_:.2f} s.", flush=True)


def compare_growth():
    print()
    for cell, items in (("smollm2-afrixnli-5", 60), ("smollm2-afrimgsm-0", 25)):
        few, many = (work("jawabu", cell, count).peak_megabytes for count in (items, 10 * items))
        print(f"Peak memory of {cell}: {few:.0f} MB for {items} items, {many:.0f} MB for {10 * items}.", flush=True)


def compare_bfloat16():
    print()
    print_header("cell", "float32 s", "bfloat16 s", "peak MB", "predictions changed", "outputs", "other load")
    for cell in ("smollm2-afrixnli-0", "smollm2-afrimmlu-0", "smollm2-afrimgsm-0", "flant5-afrimmlu-0"):
        full, half = (work(tool, cell, items_of(cell)) for tool in ("jawabu", "jawabu-bfloat16"))
        pairs = zip(full.report["predictions"], half.report["predictions"], strict=True)
        print_row(
            cell,
            *(f"{one.report['seconds']:.1f}" for one in (full, half)),
            f"{full.peak_megabytes:.0f}, {half.peak_megabytes:.0f}",
            f"{sum(one != other for one, other in pairs)} of {items_of(cell)}",
            agreement(half.report["outputs"], full.report["outputs"]),
            f"{max(full.other_load, half.other_load):.0%}",
        )


OTHER_PARTS = {"process": compare_processes, "growth": compare_growth, "bfloat16": compare_bfloat16}

if __name__ == "__main__":
    require(SHARED, PEERS)
    parts = sys.argv[1:] or [*CELLS, *OTHER_PARTS]
    print(machine(), "\n")
    print_header("cell", "lm-eval s (batch)", "jawabu s", "times", "limit", "peak MB", "outputs", "other load")
    for part in parts:
        OTHER_PARTS.get(part, lambda cell=part: compare_cell(cell))()
