import json

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer import modules
from tiny_encoders import save_encoder

import jawabu
from jawabu.retrieval.dense import layout

QUESTIONS = ["أين نهر المدينة", "ABC كتاب"]


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=2e-4)


def joined(rows):
    return [f"{row['title']} {row['text']}".strip() for row in rows]


def sentence_model(bert, folder, **options):
    reader = modules.Transformer(bert.removeprefix("hf:"), max_seq_length=16)
    model = SentenceTransformer(modules=[reader, modules.Pooling(16, "max"), modules.Dense(16, 8)], **options)
    model.save(str(folder), create_model_card=False)
    model.max_seq_length = 400
    return model


@pytest.fixture
def few(rows):
    return rows[:20]


def test_a_plain_checkpoint_gives_dot_products_of_raw_cls_vectors(build, few, bert, reference, scores_of):
    index = build(few, dense=bert)
    assert_close(scores_of(index, QUESTIONS, few), reference(bert, QUESTIONS) @ reference(bert, few).T)


def test_options_for_what_a_checkpoint_does_not_say(build, few, bert, reference, scores_of):
    options = {"pooling": "mean", "similarity": "cosine", "question_prefix": "q: ", "lowercase": True}
    index = build(few, dense=bert, **options)
    sides = [
        reference(bert, texts, pooling="mean", do_lower_case=True) for texts in ([f"q: {q}" for q in QUESTIONS], few)
    ]
    asked, stored = (side / np.linalg.norm(side, axis=1, keepdims=True) for side in sides)
    assert_close(scores_of(jawabu.Index.open(index.path), QUESTIONS, few), asked @ stored.T)
    record = json.loads((index.path / "index.json").read_text())["dense"]["questions"]
    assert (record["pooling"], record["prefix"], record["max_length"]) == ("mean", "q: ", 400)


def test_dprs_two_classes(build, few, reference, scores_of, tmp_path):
    context = save_encoder(tmp_path / "context", "DPRContextEncoder", projection_dim=8)
    question = save_encoder(tmp_path / "question", "DPRQuestionEncoder", seed=1, projection_dim=8)
    expected = reference(question, QUESTIONS, "DPRQuestionEncoder") @ reference(context, few, "DPRContextEncoder").T
    assert_close(scores_of(build(few, dense=context, question_encoder=question), QUESTIONS, few), expected)
    for options in ({"dense": context}, {"dense": question}, {"dense": question, "question_encoder": context}):
        with pytest.raises(jawabu.UsageError, match="--question-encoder"):
            build(few, **options)


def test_a_pair_in_one_folder(build, few, reference, scores_of, tmp_path):
    question = save_encoder(tmp_path / "pair" / "question_encoder", seed=1)
    passage = save_encoder(tmp_path / "pair" / "passage_encoder", seed=2)
    layout.mark_pair(tmp_path / "pair", pooling="mean")
    expected = reference(question, QUESTIONS, pooling="mean") @ reference(passage, few, pooling="mean").T
    assert_close(scores_of(build(few, dense="hf:pair"), QUESTIONS, few), expected)


@pytest.mark.parametrize("similarity", ["cosine", "dot", "euclidean"])
def test_a_sentence_model_keeps_its_modules_prompts_and_similarity(build, few, bert, scores_of, tmp_path, similarity):
    prompts = {"query": "a: ", "document": "b: "}
    model = sentence_model(bert, tmp_path / "model", prompts=prompts, similarity_fn_name=similarity)
    asked = model.encode_query(QUESTIONS)
    expected = model.similarity(asked, model.encode_document(joined(few))).numpy()
    if similarity == "euclidean":
        expected = (np.square(asked).sum(axis=1, keepdims=True) - np.square(expected)) / 2
    index = build(few, dense="hf:model")
    assert_close(scores_of(index, QUESTIONS, few), expected)
    assert index.dense["passages"]["pooling"] == "max"


def test_a_sentence_model_with_a_route_for_each_side(build, few, bert, other_bert, scores_of, tmp_path):
    routes = [[modules.Transformer(spec[3:]), modules.Pooling(16)] for spec in (bert, other_bert)]
    model = SentenceTransformer(modules=[modules.Router.for_query_document(*routes)])
    model.save(str(tmp_path / "model"), create_model_card=False)
    expected = model.similarity(model.encode_query(QUESTIONS), model.encode_document(joined(few)))
    assert_close(scores_of(build(few, dense="hf:model"), QUESTIONS, few), expected)


def test_the_real_e5_gets_its_prefixes(build, scores_of):
    rows = [
        {"id": "nile", "title": "Nile", "text": "It flows north through Sudan and Egypt."},
        {"id": "tea", "title": "", "text": "Kenya exports more black tea than any other country."},
    ]
    question = "Which river runs past Cairo?"
    try:
        model = SentenceTransformer("intfloat/e5-small-v2")
    except OSError:
        pytest.skip("the Hub cannot be reached")
    expected = model.encode([f"query: {question}"]) @ model.encode([f"passage: {text}" for text in joined(rows)]).T
    index = build(rows, language="eng", dense="hf:intfloat/e5-small-v2")
    assert_close(scores_of(index, [question], rows), expected)
    assert len(index.dense["passages"]["commit"]) == 40
    assert index.search(question)[0].id == "nile"  # with which it shares no word


def test_passages_that_are_cut_are_counted(build, bert, caplog):
    # A token for each letter, and two that frame the text.
    build([{"id": str(letters), "text": "ب" * letters} for letters in (5, 8, 9, 30)], dense=bert, max_length=10)
    assert "2 of 4 passages are longer than the encoder's 10 tokens" in caplog.text


def test_a_changed_encoder_is_refused_and_a_moved_one_is_not_run_again(build, few, bert, tmp_path, encoded):
    sentence_model(bert, tmp_path / "model")
    folder = build(few, dense="hf:model").path
    (tmp_path / "model").rename(tmp_path / "moved")
    with pytest.raises(jawabu.ModelError, match=r"no longer at .*--update --dense"):
        jawabu.Index.open(folder).search("نص")
    encoded.clear()
    jawabu.Index.open(folder).update(dense="hf:moved")
    assert jawabu.Index.open(folder).search("نص")
    assert not encoded
    pooling = tmp_path / "moved" / "1_Pooling" / "config.json"
    pooling.write_text(pooling.read_text().replace("max", "mean"))
    index = jawabu.Index.open(folder)
    for act in (lambda: index.search("نص"), lambda: index.update(remove="p1")):
        with pytest.raises(jawabu.ModelError, match=r"has changed since .*--update --dense"):
            act()
    assert index.search("نص", retriever="lexical")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dense": "bert"}, "Did you mean hf:bert"),
        ({"dense": "openai:ada"}, "takes a local model"),
        ({"dense": "hf:./absent"}, "no model folder"),
        ({"dense": None, "pooling": "mean"}, "--pooling is about an encoder"),
        ({"pooling": "first"}, "unknown pooling"),
        ({"vectors": "pq"}, "unknown form"),
        ({"max_length": 401}, "from 8 to 400"),
    ],
)
def test_a_wrong_option_fails_before_any_work(build, few, bert, tmp_path, options, message):
    with pytest.raises(jawabu.JawabuError, match=message):
        build(few, **{"dense": bert} | options)
    assert not (tmp_path / "index").exists()


def test_encoders_of_different_widths_fail_before_encoding(build, few, bert, tmp_path, encoded):
    with pytest.raises(jawabu.ModelError, match="8 dimensions"):
        build(few, dense=bert, question_encoder=save_encoder(tmp_path / "narrow", hidden_size=8))
    assert not encoded
