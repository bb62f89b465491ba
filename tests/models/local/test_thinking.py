"""Local models that think before they answer, and templates that write the date."""

from dataclasses import replace

import chat_templates as templates
import pytest
from asking import outputs_of
from commands import choice_file, write_csv
from tiny_models import CHAT_TEMPLATE, reciting_model

import jawabu
from jawabu.harness.requests import chat_template
from jawabu.models.local import sequences
from jawabu.models.local.model import LoadedModel
from jawabu.models.options import ModelOptions
from jawabu.models.requests import GenerateRequest, PartialReply, Prompt
from jawabu.text.thinking import final_answer

THOUGHT = ["So the answer is 17.", "\nQuestion: is it?", *(f" hmm{n}" for n in "abcdefghij")]
ANSWER = ["It is 18.", "\n\nQuestion: And 2 and 2? 4"]
MODELS = {
    "qwen3": (["<think>", *THOUGHT, "</think>", *ANSWER], templates.QWEN3),
    "r1": ([*THOUGHT, "</think>", *ANSWER], templates.R1),
    "gpt-oss": (["<|channel|>analysis", *THOUGHT, "<|channel|>final<|message|>", *ANSWER], templates.GPT_OSS),
    "s1": (["<|im_start|>think", "\n...", *THOUGHT, "<|im_start|>answer", "\n\n", *ANSWER], CHAT_TEMPLATE),
}


@pytest.fixture
def sum_problem(tmp_path):
    data = write_csv(tmp_path / "sum.csv", "question answer", [("What is 9 and 9?", "18")])
    return lambda model, **options: jawabu.evaluate("math", model, data=data, languages="eng", chat=True, **options)


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_only_the_final_answer_is_read_and_a_cut_off_thought_is_truncated(sum_problem, name, plain):
    model = reciting_model(*MODELS[name])
    item = sum_problem(model, plain=plain).items[0]
    assert (item.outcome, item.output.endswith("It is 18.\n\n")) == ("correct", True)
    assert sum_problem(model, plain=plain, max_tokens=6).items[0].outcome == "truncated"


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("name", MODELS)
def test_a_thought_gets_room_beyond_the_default_limit_also_when_resumed(name, plain, monkeypatch):
    monkeypatch.setattr(sequences, "_SECONDS_BETWEEN_SAVES", -1)
    model = LoadedModel(*reciting_model(*MODELS[name]), None, ModelOptions(chat=True, plain=plain))
    request, drafts = GenerateRequest(Prompt("Q?"), 2, ("Question:",)), []
    model.answer([request], lambda ready: drafts.extend(one for one in ready.values() if isinstance(one, PartialReply)))
    assert {1, 2, 8, 9} < {len(draft.tokens) for draft in drafts}
    for output in outputs_of(model, [request, *(replace(request, resume_from=draft) for draft in drafts)]):
        assert (output.status, output.text.endswith("It is 18.\n\n")) == ("complete", True)


def test_a_reply_with_no_thought_keeps_its_limit():
    model = LoadedModel(*reciting_model(THOUGHT, templates.QWEN3), None, ModelOptions(chat=True))
    (output,) = outputs_of(model, [GenerateRequest(Prompt("Q?"), 3)])
    assert (output.status, output.output_tokens) == ("cut-off", 3)


def test_a_thought_that_the_model_never_closes_is_truncated(sum_problem):
    assert sum_problem(reciting_model(THOUGHT, templates.R1)).items[0].outcome == "truncated"


def test_a_firm_limit_and_the_default_one_do_not_share_a_cached_thought():
    pair, request = reciting_model(*MODELS["s1"]), GenerateRequest(Prompt("Q?"), 4)
    roomy, firm = (LoadedModel(*pair, "s1", ModelOptions(chat=True, max_tokens_given=given)) for given in (False, True))
    for model, other in ((roomy, firm), (firm, roomy)):
        (output,) = outputs_of(model, [request])
        assert (model.is_stale(request, output), other.is_stale(request, output)) == (False, True)


def choices(tmp_path, template, **options):
    return jawabu.evaluate("choice", reciting_model(["x1"], template), data=choice_file(tmp_path / "c.csv"), **options)


@pytest.mark.parametrize("options", [{"chat": True}, {"reasoning_effort": "none", "method": "generate"}])
@pytest.mark.parametrize(
    ("template", "ending"),
    [
        (templates.QWEN3, "assistant\n<think>\n\n</think>\n\n"),
        (templates.R1, "assistant\n<think>\n\n</think>\n\n"),
        (templates.GEMMA4, "assistant\n<|channel>thought\n<channel|>"),
        (templates.GPT_OSS, "assistant<|channel|>final<|message|>"),
        (templates.COMMAND, "assistant\n<|START_THINKING|><|END_THINKING|>"),
    ],
    ids=["qwen3", "r1", "gemma4", "gpt-oss", "command"],
)
def test_labels_are_scored_and_unthought_replies_begin_after_the_thought(tmp_path, template, ending, options):
    run = choices(tmp_path, template, **options)
    assert run.items[0].input.endswith(ending)
    assert f"reasoning_effort:{options.get('reasoning_effort', 'default')}" in run.results[0].signature


def test_an_effort_reaches_the_template_and_makes_the_model_write_its_choice(tmp_path):
    run = choices(tmp_path, templates.GPT_OSS, reasoning_effort="HIGH")
    assert run.items[0].input.startswith("Reasoning: high\n")
    assert (run.results[0].conditions["method"], run.model["reasoning_effort"]) == ("generate", "high")
    assert choices(tmp_path, templates.GEMMA4, reasoning_effort="low").items[0].input.endswith("assistant\n")


@pytest.mark.parametrize(
    ("template", "options"),
    [(CHAT_TEMPLATE, {}), (templates.QWEN3, {"chat": False}), (templates.QWEN3, {"method": "loglikelihood"})],
    ids=["no thoughts", "no chat", "scoring"],
)
def test_an_effort_that_can_have_no_effect_is_refused(tmp_path, template, options):
    with pytest.raises(jawabu.UsageError, match="Leave out --reasoning-effort"):
        choices(tmp_path, template, reasoning_effort="high", **options)


def test_the_date_in_a_template_is_fixed(tmp_path):
    run = choices(tmp_path, templates.LLAMA32, chat=True)
    assert run.items[0].input.startswith("Today Date: 26 Jul 2024\n")
    for_lm_eval = chat_template(LoadedModel(*reciting_model(["x1"], templates.LLAMA32), None, ModelOptions()))
    assert for_lm_eval(Prompt("Q?").messages()).startswith("Today Date: 26 Jul 2024\n")
    assert "date:2024-07-26" in run.results[0].signature
    assert not {"date", "reasoning_effort"} & set(choices(tmp_path, CHAT_TEMPLATE, chat=True).model)


@pytest.mark.parametrize(("limit", "answer"), [(4, None), (9, "It is 18.")])
def test_a_raw_reply_is_lm_evals_and_keeps_the_markers_of_its_thought_beside_it(limit, answer):
    pieces = ["<|channel|>", "analysis", "<|message|>", "is it 17?", "<|channel|>final<|message|>", "It is 18."]
    request = GenerateRequest(Prompt("Q?"), limit, raw=True)
    (output,) = outputs_of(LoadedModel(*reciting_model(pieces, templates.GPT_OSS), None, ModelOptions()), [request])
    assert (output.text, final_answer(output.marked_text)) == (f"analysisis it 17?{answer or ''}", answer)
