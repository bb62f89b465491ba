"""What a run of an lm-eval task adds to lm-eval's figures, and what it does where there can be none."""

import json
import sys
from pathlib import Path

import chat_templates
import pytest
from commands import Saying, jawabu_command
from harness_tasks import TASKS, TOPICS, news, write_data_set, write_task
from loopback import Loopback, error
from tiny_models import reciting_model

import jawabu
from jawabu.evaluation import execute
from jawabu.harness.task import Task


@pytest.fixture
def evaluate(world):
    def run(name, model=None, config=None, **options):
        if config:
            write_task(Path("mine"), name, config)
        where = {"data": world / "hub", "include_path": "mine" if config else world / "tasks"}
        return jawabu.evaluate(f"lm-eval:{name}", model or Saying("sports"), **where | options)

    return run


@pytest.mark.slow
def test_a_maths_reply_that_the_filter_misreads_is_read_by_us_too(hub):
    reply = Saying("The answer is 18. There were 3 baskets.")  # the first two answers are 18 and 3
    run = jawabu.evaluate("lm-eval:afrimgsm_cot_swa_prompt_1", reply, data=hub, limit=2)
    assert [item.scores["exact_match_lm_eval"] for item in run.items] == [0, 1]
    assert [item.scores["exact_match"] for item in run.items] == [1, 0]
    assert run.results[0].lm_eval.metrics == {"exact_match,strict-match": 0.5, "exact_match,flexible-extract": 0.5}


MATHS = TASKS["counting"] | {
    "doc_to_target": "18",
    "generation_kwargs": {"until": ["Question:"], "max_gen_toks": 4},
    "filter_list": [
        {"name": "last", "filter": [{"function": "regex", "regex_pattern": "([0-9]+)"}, {"function": "take_first"}]}
    ],
}


@pytest.mark.parametrize(
    ("pieces", "options", "ending", "theirs", "ours"),
    [
        (["18", "Question:", "</think>", "7"], {"chat": True}, "<think>\n", 1, 0),
        (["18"], {"reasoning_effort": "none"}, "<think>\n\n</think>\n\n", 1, 1),
        (["7", "Question:", "so", "then", "</think>", "18"], {"reasoning_effort": "high"}, "<think>\n", 1, 1),
    ],
)
def test_a_thought_is_never_our_answer_and_the_effort_is_obeyed(evaluate, pieces, options, ending, theirs, ours):
    model, tokenizer = reciting_model(pieces, chat_templates.R1)
    run = evaluate("maths", model, MATHS, tokenizer=tokenizer, limit=1, **options)
    (item,) = run.items
    assert item.input.endswith(ending)
    assert (item.scores["exact_match_lm_eval"], item.scores["exact_match"]) == (theirs, ours)
    assert any("thought for its answer" in line for line in run.warnings) == ("chat" in options)


def test_a_thought_that_only_special_tokens_mark_is_not_our_answer(evaluate):
    model, tokenizer = reciting_model(["<|channel|>", "analysis", "<|message|>", "is it 18"], chat_templates.GPT_OSS)
    run = evaluate("maths", model, MATHS, tokenizer=tokenizer, limit=1, chat=True)
    assert (run.items[0].scores["exact_match_lm_eval"], run.items[0].scores["exact_match"]) == (1, 0)
    assert any("thought for its answer" in line for line in run.warnings)


def test_a_task_on_published_translations_needs_no_translator(evaluate):
    write_data_set(Path("hub/owner/news-translate-test"), {"swa": {"test": news("swa", "test")}})
    config = TASKS["news_swa_prompt_1"] | {"dataset_path": "owner/news-translate-test", "fewshot_split": None}
    (result,) = evaluate("news_translate_swa", config=config, data="hub").results
    assert (result.setting, result.conditions["translator"], result.n) == ("translate-test", "published", 10)


def test_a_multimodal_template_gets_the_prompt(evaluate):
    model, tokenizer = reciting_model(["sports"], chat_templates.MULTIMODAL)
    (item,) = evaluate("news_swa_prompt_1", model, tokenizer=tokenizer, chat=True, limit=1).items
    assert item.input == f"<s>user\nText: {news('swa', 'test')[0]['text']}\nTopic:</s>\n<s>assistant\n"


def test_shots_that_a_server_has_no_room_for_are_counted(evaluate):
    refusal = error(400, "This model's maximum context length is exceeded.", code="context_length_exceeded")
    with Loopback(fault=lambda request: refusal if len(request.texts) > 3 else None) as server:
        (result,) = evaluate("counting", "openai:m", base_url=server.url, shots=3, limit=2).results
    assert (result.shots_used, result.lm_eval.metrics) == ((1, 1), {})


def test_a_brier_score_has_lm_evals_scale_on_both_sides_of_one(evaluate):
    config = TASKS["news_swa_prompt_1"] | {"metric_list": [{"metric": "brier_score"}]}
    with Loopback(completions="vllm", score=lambda text: [(word, 0.0) for word in ["<s>", *text.split()]]) as server:
        (result,) = evaluate("brier", "openai:m", config, base_url=server.url).results
    assert result.score.value == pytest.approx((2 / 3) ** 2 + 2 * (1 / 3) ** 2)  # three equally likely choices


def test_a_hosted_model_writes_its_choice_which_is_not_passed_off_as_lm_evals_figure(evaluate):
    with Loopback(lambda prompt: "I think the topic is **Health**.") as server:
        run = evaluate("news_swa_prompt_1", "openai:m", base_url=server.url, shots=1)
    (result,) = run.results
    share = 10 * sum(row["category"] == "health" for row in news("swa", "test"))
    assert (result.score.value, result.conditions["method"], result.lm_eval.metrics) == (share, "generate", {})
    assert any("not lm-eval's figure: the model wrote its answers" in line for line in run.warnings)
    assert [message["role"] for message in server.requests[-1].body["messages"]] == ["user", "assistant", "user"]
    assert server.prompts[-1].endswith("Topic:\n\nAnswer with one of: sports, health, travel abroad.\n")


def test_a_written_letter_or_text_is_read_on_the_real_tasks(hub):
    names = ["lm-eval:afrimmlu_direct_swa_prompt_1", "lm-eval:arabicmmlu_driving_test"]
    assert {item.prediction for item in jawabu.evaluate(names, Saying("Answer: B"), data=hub, limit=3).items} == {"B"}


def test_choices_that_are_contexts_are_listed_for_a_model_that_writes(evaluate):
    (item,) = evaluate("contexts", Saying("A"), limit=1).items
    row = news("swa", "test")[0]
    assert f"followed by: so it is\n\nA: {row['text']}\nB: {row['category']}\n" in item.input
    assert item.outcome == "correct"


def test_a_server_that_scores_gets_plain_text_and_a_chat_model_stops_where_lm_eval_does(evaluate):
    with Loopback(lambda prompt: "0 Question: 5", completions="vllm") as server:
        scored = evaluate("news_swa_prompt_1", "openai:m", base_url=server.url, shots=1, limit=2)
        written = evaluate("counting", "openai:m", base_url=server.url, limit=2)
    # The server gives a token a tenth of its length.
    assert scored.items[0].loglikelihoods == pytest.approx((-0.7, -0.7, -1.4))
    assert scored.items[0].input.count("Topic:") == 2
    assert written.results[0].lm_eval.metrics == {"exact_match,whole": 0.5, "exact_match,digit": 0.5}


def test_items_that_fail_are_left_out_of_both_figures(evaluate):
    first = news("swa", "test")[0]["text"]
    with Loopback(lambda prompt: "1", fault=lambda one: error(400) if f" {first}\n" in one.prompt else None) as server:
        (result,) = evaluate("counting", "openai:m", base_url=server.url, chat=True, limit=3).results
    assert (result.n, result.incomplete, result.lm_eval.metrics["exact_match,whole"]) == (2, True, 0.5)


@pytest.mark.slow
def test_a_task_keeps_its_own_shots_unless_they_are_given(evaluate):
    config = TASKS["counting"] | {"num_fewshot": 2}
    assert evaluate("shown", config=config).items[0].input.count("Question:") == 3
    assert evaluate("shown", config=config, shots=0).items[0].input.count("Question:") == 1
    run = evaluate("bare", config=config | {"num_fewshot": 0}, shots=3)
    assert (run.results[0].shots, "defined without shots" in run.warnings[0]) == (0, True)


def test_shots_from_the_test_split_are_named_and_can_be_mended(evaluate):
    config = TASKS["counting"] | {"fewshot_split": None, "fewshot_config": {"sampler": "first_n"}}
    run = evaluate("leaky", config=config, shots=2, mend=True)
    theirs, mended = run.results
    assert [item.faults for item in run.items][:3] == [("own-shot",), ("own-shot",), ()]
    assert (theirs.sound.n, bool(theirs.lm_eval.metrics)) == (8, True)
    assert "leaky: its shots are drawn from the test split" in " ".join(run.warnings)
    assert (mended.prompt, mended.sound, mended.lm_eval.metrics) == ("default-mended", None, {})
    assert run.items[-1].input.startswith(f"Question: {news('swa', 'validation')[0]['text']}\n")


def test_the_real_tasks_that_take_their_shots_from_the_test_split_are_named(hub, tmp_path):
    (maths,) = jawabu.evaluate("lm-eval:afrimgsm_swa_prompt_1", Saying("1"), data=hub, shots=2, limit=2).results
    assert "drawn from the test split" in maths.lm_eval.faults[0]
    answers = {f"mc_answer{number}": word for number, word in enumerate(["moja", "mbili", "tatu", "nne"], 1)}
    rows = [{"flores_passage": "Habari.", "question": f"{n}?", "correct_answer_num": "1"} | answers for n in range(5)]
    write_data_set(tmp_path / "facebook/belebele", {"swh_Latn": {"test": rows}})
    run = jawabu.evaluate("lm-eval:belebele_swa_prompt_1", Saying("A"), data=tmp_path, shots=2)
    assert ["own-shot" in item.faults for item in run.items] == [True, True, False, False, False]


@pytest.mark.slow
def test_faulty_prompts_of_the_real_tasks_are_named(hub):
    names = ["lm-eval:afrimgsm_cot_swa_prompt_2", "lm-eval:mafand_en-swa_prompt_2", "lm-eval:afrimgsm_cot_swa_prompt_1"]
    run = jawabu.evaluate(names, Saying("18"), data=hub, limit=1, mend=True)
    sound, faulty, mended, in_tuples = run.results
    assert not sound.lm_eval.faults
    assert "a backslash and an n" in faulty.lm_eval.faults[0]
    assert run.items[1].input.replace("\\n", "\n") == run.items[2].input != run.items[1].input
    assert (bool(faulty.lm_eval.metrics), mended.lm_eval.metrics) == (True, {})
    assert ("tuples" in in_tuples.lm_eval.differs, in_tuples.n) == (True, 1)


def test_rows_that_the_audit_finds_faulty_stand_apart(evaluate, tmp_path):
    rows = [{"question": f"Swali {word}?", "choices": TOPICS, "answer": "A"} for word in "abcdefghij"]
    rows[3]["choices"] = ["sports", "sports", "health"]
    write_data_set(tmp_path / "hub/owner/news", {"swa": {"test": rows, "validation": rows}})
    config = TASKS["news_swa_prompt_1"] | {"doc_to_text": "question", "doc_to_choice": "choices", "doc_to_target": 0}
    (result,) = evaluate("quiz", Saying("A"), config, data=tmp_path / "hub").results
    assert (result.n, result.flags.checks, result.sound.n) == (10, {"duplicate-choices": 1}, 9)
    run = evaluate("quiz", Saying("A"), config, data=tmp_path / "hub", exclude_flagged=True, limit=5)
    assert [item.id for item in run.items] == ["1", "2", "3", "5"]


def test_rows_are_checked_against_their_english_source(hub):
    (theirs,) = jawabu.evaluate("lm-eval:afrixnli_lin_prompt_1", Saying("neutral"), data=hub, limit=100).results
    assert theirs.faulty
    assert theirs.sound.n == 100 - theirs.flags.rows


def test_a_task_that_samples_is_run_greedily_and_says_so(evaluate):
    (result,) = evaluate("drawn", config=TASKS["counting"] | {"generation_kwargs": {"temperature": 0.7}}).results
    assert (result.n, result.lm_eval.metrics, "do_sample=True" in result.lm_eval.differs) == (10, {}, True)


def test_a_checkpoint_that_asks_for_beam_search_is_not_passed_off_as_lm_evals_figure(evaluate):
    from tiny_models import tiny_model

    loaded = tiny_model("t5")
    loaded[0].generation_config.num_beams = 4
    (written,) = evaluate("counting", loaded, limit=1).results
    assert (written.lm_eval.metrics, "num_beams=4" in written.lm_eval.differs) == ({}, True)
    assert evaluate("news_swa_prompt_1", loaded, limit=1).results[0].lm_eval.metrics
    greedy = TASKS["counting"] | {"generation_kwargs": {"num_beams": 1, "max_gen_toks": 2}}
    assert evaluate("greedy", loaded, greedy, limit=1).results[0].lm_eval.metrics


def test_a_written_answer_whose_target_is_a_place_among_choices_has_that_choice_as_its_gold(evaluate):
    config = TASKS["counting"] | {"doc_to_target": "{{count % 2}}", "doc_to_choice": ["7", "9"]}
    run = evaluate("maths_by_place", Saying("7"), config, limit=3)
    assert [item.gold for item in run.items] == ["7", "9", "7"]
    assert [item.scores["exact_match"] for item in run.items] == [1, 0, 1]
    assert [item.scores["exact_match_lm_eval"] for item in run.items] == [1, 0, 1]


def test_a_task_with_only_acc_norm_predicts_the_choice_that_it_scores(evaluate):
    config = TASKS["news_swa_prompt_1"] | {"metric_list": [{"metric": "acc_norm"}]}
    with Loopback(completions="vllm") as server:
        run = evaluate("by_length", "openai:m", config, base_url=server.url)
    # The log-likelihoods are -0.7, -0.7 and -1.4, for choices of 6, 6 and 13 characters.
    assert {item.prediction for item in run.items} == {"travel abroad"}
    assert {item.gold for item in run.items if item.outcome == "correct"} == {"travel abroad"}


def test_a_figure_of_the_tasks_own_code_has_a_jackknife_interval_and_can_be_compared(world):
    Path("own.py").write_text("def share(values): return sum(values) / len(values)")
    metrics = "[{metric: exact_match, aggregation: !function own.share, higher_is_better: true}]"
    Path("own.yaml").write_text(
        f"include: {world}/tasks/counting.yaml\ntask: own\nfilter_list:\nmetric_list: {metrics}"
    )
    texts = [row["text"] for row in news("swa", "test")]
    half = Saying(lambda prompt: str(min(texts.index(prompt[10:-8]), 4)))
    first, second = (jawabu.evaluate("lm-eval:own.yaml", one, data=world / "hub") for one in (Saying("x"), half))
    estimate = second.results[0].metrics["exact_match,none"]
    # For a mean the jackknife gives Student's interval: 2.262 times the square root of 0.25 / 9.
    assert (estimate.value, estimate.high - estimate.value) == pytest.approx((0.5, 0.377), abs=1e-3)
    (gain,) = jawabu.compare(first.path, second.path).comparisons
    assert "exact_match,none" in jawabu.report([first.path, second.path], "report.html").read_text()
    assert (gain.difference.value, gain.p_value) == pytest.approx((0.5, 0.015), abs=1e-3)


def test_cells_are_loaded_a_few_at_a_time(evaluate, monkeypatch):
    monkeypatch.setattr(execute, "_ITEMS_AT_A_TIME", 15)
    built, asked = [], []
    original = Task.documents
    monkeypatch.setattr(Task, "documents", lambda task, **how: built.append(how.get("limit")) or original(task, **how))
    evaluate("news", lambda prompts: asked.append(len(built)) or prompts)
    assert (asked[0], len(built)) == (4 + 2, 4 + 4)  # each is tried on one row first


def test_a_sample_keeps_lm_evals_numbers(evaluate):
    rows = news("swa", "test")
    items = evaluate("counting", sample=4).items
    assert len(items) == 4 < int(items[-1].id)
    assert all(item.input == f"Question: {rows[int(item.id) - 1]['text']}\nAnswer:" for item in items)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("sib_swa_prompt_1", {}, "holds no copy of the data set Davlan/sib200"),
        ("countnig", {}, "The nearest are counting"),
        ("counting", {"shots": 50}, "enough rows for --shots"),
        ("counting", {"split": "dev"}, "--split is not for a task of lm-eval"),
        ("news", {"languages": "hau"}, "Choose from: swa, yor"),
        ("news", {"prompt": "3"}, "Choose from: prompt_1, prompt_2"),
    ],
)
def test_what_cannot_be_run_is_refused_before_the_model_is_opened(evaluate, name, options, message):
    with pytest.raises(jawabu.JawabuError, match=message):
        evaluate(name, "hf:./no-such-model", **options)


def test_a_task_without_choices_needs_log_likelihoods(evaluate):
    with pytest.raises(jawabu.UsageError, match="documents needs log-likelihoods"):
        evaluate("documents")


@pytest.mark.slow
def test_a_stored_run_is_compared_reported_and_exported_without_lm_eval(evaluate, monkeypatch):
    first, second = (evaluate("news", Saying(reply), model_name=reply) for reply in ("sports", "health"))
    monkeypatch.setitem(sys.modules, "lm_eval", None)
    assert len(jawabu.compare(first.path, second.path).comparisons) == 4
    page = jawabu.report([first.path, second.path], "report.html", items=True).read_text()
    assert ("lm-eval:news" in page, "not lm-eval" in page) == (True, True)
    assert jawabu_command("export", first.path).stdout.count("lm-eval:news") == 34


@pytest.mark.slow
def test_the_command_prints_only_its_results(world, harness_home, monkeypatch):
    monkeypatch.setenv("JAWABU_HOME", str(harness_home))
    monkeypatch.setenv("HF_DATASETS_CACHE", str(harness_home / "datasets"))
    where = ["--data", world / "hub", "--include-path", world / "tasks"]
    done = jawabu_command("eval", "lm-eval:counting", "--model", "baseline:majority", *where, "--json")
    own = json.loads(done.stdout)["results"][0]["lm_eval"]
    assert own == {"task": "counting", "metrics": {"exact_match,whole": 0.1, "exact_match,digit": 0.1}}
    assert "it/s" not in done.stderr
    found = jawabu_command("tasks", "hausa").stdout
    assert ("afrixnli " in found, "lm-eval:sib_hau_prompt_5" in found, "sib_swa" in found) == (True, True, False)
