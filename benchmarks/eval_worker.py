"""One Swahili cell in a process of its own, for eval_speed.py. Prints its time and its outputs as JSON.

usage: eval_worker.py jawabu|lm-eval SHARED MODEL TASK SHOTS ITEMS [BATCH_SIZE...]
"""

import json
import sys
import tempfile
import time
from pathlib import Path

MAX_TOKENS = 64
SHOTS_FILES = {
    "afrixnli": "afrixnli_hub/data/swa/dev.tsv",
    "afrimmlu": "irokobench/afrimmlu/swa/dev.tsv",
    "afrimgsm": "mgsm_exemplars/swa.jsonl",
}


def with_jawabu(shared, name, task, shots, items):
    """Times all but the loading: reading the data, tokenising, the model, scoring and writing the run."""
    import jawabu
    from jawabu.models.options import ModelOptions
    from jawabu.models.specs import open_model

    evaluate = jawabu.evaluate
    model = open_model(f"hf:{name}", ModelOptions(device="cpu", dtype="float32"))
    model.load()
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        run = evaluate(
            task,
            model,
            languages="swa",
            data=shared / "data/irokobench",
            limit=items,
            shots=shots,
            shots_from=shared / "data" / SHOTS_FILES[task] if shots else None,
            max_tokens=MAX_TOKENS,
            cache=False,
            out=out,
        )
        seconds = time.perf_counter() - started
        return {"seconds": seconds, "outputs": [item.loglikelihoods or item.output for item in run.items]}


def with_lm_eval(shared, name, task, shots, items, *batch_sizes):
    """Times only its calls of the model, without its loading of the task and its scoring."""
    sys.path.insert(0, str(shared / "tools"))
    import lm_eval_peer

    model = lm_eval_peer.load_model(name)
    spent = {}

    def timed(method):
        def call(*arguments, **options):
            started = time.perf_counter()
            outputs = method(*arguments, **options)
            spent[model.batch_size] = time.perf_counter() - started
            return outputs

        return call

    model.loglikelihood, model.generate_until = timed(model.loglikelihood), timed(model.generate_until)
    for size in batch_sizes:
        model.batch_size_per_gpu = size
        lines = lm_eval_peer.run_cell(model, task, "swa", shots=shots, limit=items, max_tokens=MAX_TOKENS)
        if spent[size] > 1.1 * min(spent.values()):
            break  # past the best size
    best = min(spent, key=spent.get)
    outputs = [line.get("loglikelihoods") or line["output"] for line in lines]
    return {"seconds": spent[best], "batch_size": best, "outputs": outputs}


if __name__ == "__main__":
    tool, shared, name, task, *numbers = sys.argv[1:]
    run_cell = with_jawabu if tool == "jawabu" else with_lm_eval
    print(json.dumps(run_cell(Path(shared), name, task, *map(int, numbers))))
