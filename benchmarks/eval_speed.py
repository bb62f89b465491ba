"""jawabu's speed and memory beside lm-eval's: Swahili, the same prompts and shots, float32, CPU, no cache.

usage: eval_speed.py [PART...]    cells such as smollm2-afrixnli-5, process, growth; by default all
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


def work(tool, cell, items, *batch_sizes):
    model, task, shots = cell.split("-")
    python = sys.executable if tool == "jawabu" else PEERS / "bin/python"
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


def compare_cell(cell):
    items = 32 if "afrimgsm" in cell else 96
    size = best_batch_size(cell)
    theirs, ours = work("lm-eval", cell, items, size), work("jawabu", cell, items)
    print_row(
        cell,
        f"{theirs.report['seconds']:.1f} ({size})",
        f"{ours.report['seconds']:.1f}",
        f"{theirs.report['seconds'] / ours.report['seconds']:.1f}",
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


if __name__ == "__main__":
    require(SHARED, PEERS)
    parts = sys.argv[1:] or [*CELLS, "process", "growth"]
    print(machine(), "\n")
    print_header("cell", "lm-eval s (batch)", "jawabu s", "times", "peak MB", "outputs", "other load")
    for part in parts:
        {"process": compare_processes, "growth": compare_growth}.get(part, lambda cell=part: compare_cell(cell))()
