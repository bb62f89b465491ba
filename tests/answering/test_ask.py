import json
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import pytest
from commands import Saying, jawabu_command, json_of, write_csv
from loopback import Loopback, error
from tiny_models import save_tiny_model

import jawabu

WHERE = "أين يلتقي النيل الأبيض بالنيل الأزرق؟"
SENTENCE = "يلتقي النيل الأبيض بالنيل الأزرق في مدينة الخرطوم."


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    passages = files("jawabu.data") / "sample/passages.tsv"
    return jawabu.Index.build(passages, tmp_path_factory.mktemp("ask") / "index", language="ara")


def marked(answer):
    texts = {passage.id: passage.text for passage in answer.passages}
    return [(span.passage_id, texts[span.passage_id][span.start : span.end]) for span in answer.spans]


def test_with_no_model_the_answer_is_the_best_sentence(index):
    answer = jawabu.ask(index.path, WHERE)
    assert answer.answer == SENTENCE
    assert marked(answer) == [("nile", SENTENCE)]
    assert "859" in jawabu.ask(index, "متى تأسست جامعة القرويين؟").answer


def test_a_question_on_something_else_has_no_answer(index):
    model = Saying("anything")
    for reader in (None, model):
        assert jawabu.ask(index, "Who painted Guernica?", model=reader).to_json()["answer"] is None
    assert not model.prompts


def test_a_language_models_answer_is_found_in_its_own_spelling(index):
    model = Saying("**الخُرطوم**.")
    answer = jawabu.ask(index, WHERE, model=model, top_k=1)
    assert (answer.answer, marked(answer)) == ("الخُرطوم.", [("nile", "الخرطوم")])
    assert all(part in model.prompts[0] for part in ("السياق: نهر النيل\n", SENTENCE, WHERE, "لا توجد إجابة"))


@pytest.mark.parametrize(
    ("reply", "text"), [("لا توجد إجابة.", None), (None, None), ("في باريس على السين", "في باريس على السين")]
)
def test_a_reply_that_no_passage_holds_has_no_span(index, reply, text):
    answer = jawabu.ask(index, WHERE, model=Saying(reply))
    assert (answer.answer, answer.spans, answer.passages[0].id) == (text, (), "nile")


def test_a_hosted_model_serves_threads_at_once_and_is_paid_once_for_a_question(index):
    together = threading.Barrier(3, timeout=60)

    def reply(_):
        together.wait()
        return "الخرطوم"

    with Loopback(reply) as server, jawabu.Answerer("openai:any", base_url=server.url) as answerer:
        for _ in range(2):
            with ThreadPoolExecutor(3) as pool:
                answers = list(pool.map(lambda number: answerer.ask(index, f"{WHERE} {number}").answer, range(3)))
            assert answers == ["الخرطوم"] * 3
        assert len(server.prompts) == 3


def test_a_service_that_refuses_the_key_is_an_error_not_a_missing_answer(index):
    with Loopback(fault=lambda _: error(401)) as server, pytest.raises(jawabu.JawabuError):
        jawabu.ask(index, WHERE, model="openai:any", base_url=server.url)


def test_passages_that_do_not_fit_the_model_are_left_out_from_the_last(index, tmp_path):
    model = f"hf:{save_tiny_model(tmp_path / 'model', max_position_embeddings=1000)}"
    question = "ما أعلى جبال إفريقيا؟"
    answer = jawabu.ask(index, question, model=model, max_tokens=2)
    found = index.search(question, 5)
    assert 0 < len(answer.passages) < len(found)
    assert list(answer.passages) == found[: len(answer.passages)]


def test_a_real_extractive_reader(tmp_path):
    rows = [("a", "Lake Tana lies in Ethiopia. The Blue Nile flows out of it."), ("b", "Fez is a city in Morocco.")]
    index = jawabu.Index.build(write_csv(tmp_path / "c.csv", "id text", rows), "index", language="eng")
    model = "hf:distilbert/distilbert-base-cased-distilled-squad"
    assert marked(jawabu.ask(index, "In which country is Lake Tana?", model=model)) == [("a", "Ethiopia")]
    assert jawabu.ask(index, "In which country is Lake Tana?", model=model, no_answer_threshold=1000).answer is None


@pytest.mark.parametrize(
    ("question", "options", "message"),
    [
        (" ", {}, "empty"),
        (WHERE, {"top_k": 0}, "more than 0"),
        (WHERE, {"model": "baseline:majority"}, "cannot answer"),
        (WHERE, {"prompt": "arabic"}, "takes no prompt"),
        (WHERE, {"no_answer_threshold": 1}, "extractive"),
    ],
)
def test_bad_usage(index, question, options, message):
    with pytest.raises(jawabu.UsageError, match=message):
        jawabu.ask(index, question, **options)


def test_the_command_gives_the_answer_and_where_it_stands(index):
    reply = json_of("ask", index.path, WHERE, "--top-k", 2)
    (span,), best = reply["spans"], reply["passages"][0]
    assert reply["answer"] == best["text"][span["start"] : span["end"]] == SENTENCE
    assert best.keys() >= {"id", "title", "text", "score", "metadata"}


def test_with_no_question_it_answers_each_line(index):
    lines = f"{WHERE}\n\nWho painted Guernica?\n"
    done = jawabu_command("ask", index.path, input=lines)
    assert done.stdout.startswith(SENTENCE)
    assert "No answer was found." in done.stdout
    replies = json.loads(jawabu_command("ask", index.path, "--json", input=lines).stdout)["answers"]
    assert [reply["answer"] for reply in replies] == [SENTENCE, None]
