"""The run of an unnamed Python model is replaced only by a run of the same model."""

import numpy as np
import pytest
from commands import Saying, write_csv

import jawabu
from jawabu.models.fingerprint import fingerprint


@pytest.fixture
def evaluate(tmp_path):
    data = write_csv(tmp_path / "sum.csv", "question answer", [("What is 9 and 9?", "18")])
    return lambda model, **options: jawabu.evaluate("math", model, data=data, out=tmp_path / "run", **options)


def test_a_function_may_keep_a_log_but_a_changed_closure_is_another_model(evaluate):
    reply, log = "18", ["earlier"] * 20_000

    def model(prompts):
        log.extend(prompts)
        return [reply] * len(prompts)

    first, second = evaluate(model), evaluate(model)
    assert first.results[0].signature == second.results[0].signature
    reply = "19"
    with pytest.raises(jawabu.UsageError, match="another model in Python"):
        evaluate(model)
    changed = evaluate(model, overwrite=True)
    assert (changed.items[0].output, changed.usage["cached"]) == ("19", 0)
    assert changed.results[0].signature != first.results[0].signature


def test_the_methods_of_one_object_and_the_code_of_its_class_are_told_apart():
    class Edited(Saying):
        def __call__(self, prompts):
            return prompts

        def other(self, prompts):
            return prompts[::-1]

    model = Edited("18")
    assert fingerprint(model.other) != fingerprint(model.__call__)
    before, Edited.__call__ = fingerprint(model), Edited.other
    assert fingerprint(model) != before


def test_an_array_that_a_function_uses_counts():
    weights = np.zeros((3, 4))
    model = Saying(lambda _: str(weights.sum()))
    before = fingerprint(model)
    weights[1, 2] = 0.5
    assert fingerprint(model) != before


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_one_changed_weight_counts_also_inside_a_function(evaluate, dtype):
    import torch
    from tiny_models import tiny_model

    network, tokenizer = tiny_model("llama")
    network.to(getattr(torch, dtype))
    function = Saying(lambda _: network.name_or_path)
    before = fingerprint(function)
    for _ in range(2):
        evaluate((network, tokenizer), max_tokens=1)
    with torch.no_grad():
        network.lm_head.weight[7, 1] += 1
    with pytest.raises(jawabu.UsageError, match="another model in Python"):
        evaluate((network, tokenizer), max_tokens=1)
    assert fingerprint(function) != before
