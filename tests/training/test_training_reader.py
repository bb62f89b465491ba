import json

import pytest
import torch
import transformers
from commands import write_jsonl
from tiny_encoders import save_encoder
from toy_tasks import reading_rows

import jawabu


def row(context, answer=None, start=None):
    answers = {"text": [answer], "answer_start": [start]} if answer else {"text": [], "answer_start": []}
    return {"context": context, "question": "A", "answers": answers}


def config_of(model):
    return json.loads((model.path / "config.json").read_text())


def test_the_loss_is_transformers_own_on_windows_cut_by_hand(train, tmp_path):
    base = save_encoder(tmp_path / "base", "BertForQuestionAnswering", no_answer_threshold=3.0)
    rows = [row("a b c d e f g h i j k l m n o p q r", "l m", 22), row("\ufeffa bc", "\ufeffa bc", 0), row("d e f")]
    # [CLS] A [SEP] stand before the passage, which leaves 12 of 16 tokens. The first window holds half of the answer.
    windows = [("a b c d e f g h i j k l", 0, 0), ("i j k l m n o p q r", 6, 7), ("a bc", 3, 5), ("d e f", 0, 0)]
    tokenizer = transformers.AutoTokenizer.from_pretrained(base[3:])
    peer = transformers.AutoModelForQuestionAnswering.from_pretrained(base[3:]).eval()
    expected = [
        peer(
            **tokenizer("A", text, return_tensors="pt"),
            start_positions=torch.tensor([start]),
            end_positions=torch.tensor([end]),
        ).loss.item()
        for text, start, end in windows
    ]
    options = {"base": base, "dev": "none", "dropout": 0, "max_length": 16, "stride": 4}
    model = train("reader", write_jsonl(tmp_path / "a.jsonl", rows), chunk_size=3, **options)
    assert model.epochs[1].loss == pytest.approx(sum(expected) / 4, abs=1e-4)
    assert config_of(model)["no_answer_threshold"] == 0

    always = train("reader", write_jsonl(tmp_path / "b.jsonl", rows[:2]), "always", **options)
    assert "no_answer_threshold" not in config_of(always)


@pytest.mark.parametrize(("count", "least_f1"), [(48, 0), (480, 90)])
def test_it_learns_to_answer_and_to_abstain_and_eval_agrees_with_the_dev_score(train, tmp_path, count, least_f1):
    dev = write_jsonl(tmp_path / "dev.jsonl", reading_rows(40, seed=1))
    model = train("reader", write_jsonl(tmp_path / "train.jsonl", reading_rows(count)), dev=dev, epochs=2)
    assert model.epochs[0].dev["f1"] < 50
    assert model.dev["f1"] > least_f1
    assert config_of(model)["no_answer_threshold"] == model.epochs[model.kept_epoch].no_answer_threshold != 0
    (result,) = jawabu.evaluate("reading", data=dev, model=model.spec).results
    assert {name: result.metrics[name].value for name in model.dev} == pytest.approx(model.dev, abs=0.01)


def test_what_is_repaired_or_left_out_is_counted(train, tmp_path, caplog):
    long = " ".join("abcdefghijklmn")
    rows = [
        row("a b c", "b", 2),
        row("a b c", "c", 0),
        row("d a b c e f d", "d", 6),
        row("a", "z", 0),
        row(long, long, 0),
    ]
    model = train("reader", write_jsonl(tmp_path / "a.jsonl", rows), dev="none", max_length=16)
    names = ["offsets_repaired", "offsets_ambiguous", "answers_not_found", "answers_too_long"]
    assert model.counts == dict.fromkeys(names, 1)
    assert "an answer that is not in their passage: 1." in caplog.text
    with pytest.raises(jawabu.DataError, match="Raise --max-length"):
        train("reader", write_jsonl(tmp_path / "b.jsonl", rows[-1:]), "none", max_length=16)
    with pytest.raises(jawabu.UsageError, match="can share 8 at most"):
        train("reader", "a.jsonl", "none", max_length=16, stride=9)
