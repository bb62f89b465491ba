import pytest
import torch
import transformers
from commands import write_jsonl
from tiny_encoders import save_encoder
from toy_tasks import LABELS, nli_rows

import jawabu


def test_it_learns_and_both_eval_and_transformers_take_the_folder(train, tmp_path):
    test = write_jsonl(tmp_path / "test.jsonl", nli_rows(60, seed=1))
    model = train("nli", write_jsonl(tmp_path / "train.jsonl", nli_rows(320)), dev=test, epochs=2)
    assert model.epochs[0].dev["accuracy"] < 60 < 90 < model.dev["accuracy"]
    run = jawabu.evaluate("nli", data=test, languages=["eng"], model=model.spec)
    assert run.results[0].metrics["accuracy"].value == pytest.approx(model.dev["accuracy"], abs=0.01)
    classify = transformers.pipeline("text-classification", str(model.path), device="cpu")
    assert [classify({"text": "a b c d", "text_pair": f"e {last}"})["label"] for last in "xyz"] == LABELS


def test_a_classifier_keeps_its_head_and_the_order_of_its_labels(train, tmp_path):
    order = ["CONTRADICTION", "NEUTRAL", "ENTAILMENT"]
    base = save_encoder(tmp_path / "base", "BertForSequenceClassification", id2label=dict(enumerate(order)))
    rows = nli_rows(7)
    peer = transformers.AutoModelForSequenceClassification.from_pretrained(base[3:]).eval()
    texts = ([row[name] for row in rows] for name in ("premise", "hypothesis"))
    inputs = transformers.AutoTokenizer.from_pretrained(base[3:])(*texts, padding=True, return_tensors="pt")
    expected = peer(**inputs, labels=torch.tensor([order.index(row["label"].upper()) for row in rows])).loss
    model = train("nli", write_jsonl(tmp_path / "a.jsonl", rows), base=base, dev="none", dropout=0, chunk_size=3)
    assert model.epochs[1].loss == pytest.approx(expected.item(), abs=1e-4)
    assert transformers.AutoConfig.from_pretrained(model.path).label2id["entailment"] == 2


def test_another_tasks_head_is_replaced_and_cut_pairs_are_counted(train, tmp_path, caplog):
    base = save_encoder(tmp_path / "base", "BertForSequenceClassification", num_labels=1)
    rows = [*nli_rows(5), {"premise": "a " * 30, "hypothesis": "b", "label": 0}]
    model = train("nli", write_jsonl(tmp_path / "a.jsonl", rows), base=base, dev="none", max_length=16)
    assert list(transformers.AutoConfig.from_pretrained(model.path).id2label.values()) == LABELS
    assert model.counts == {"cut": 1}
    assert "longer than --max-length" in caplog.text


def test_a_set_with_two_classes_is_pointed_out(train, tmp_path, caplog):
    train("nli", write_jsonl(tmp_path / "a.jsonl", [row | {"label": at % 2} for at, row in enumerate(nli_rows(8))]))
    assert "No training pair is labelled contradiction" in caplog.text


def test_the_chunk_size_does_not_change_the_model(train, assert_same_weights, tmp_path):
    data = write_jsonl(tmp_path / "a.jsonl", nli_rows(40))
    for size in (5, 16):
        train("nli", data, f"by-{size}", chunk_size=size, dropout=0, learning_rate=1e-3)
    assert_same_weights("by-5", "by-16", 1e-4)
