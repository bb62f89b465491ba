"""Log-likelihoods from a server's echo of the prompt."""

import pytest
from asking import outputs_of, score_requests
from loopback import Response, error

import jawabu
from jawabu.models.options import ModelOptions
from jawabu.models.requests import Prompt, ScoreRequest
from jawabu.models.specs import open_model


@pytest.fixture
def auto(evaluate):
    return lambda *arguments, **options: evaluate(*arguments, **{"chat": None} | options)


def method(run):
    return run.results[0].conditions["method"]


def scores(server, requests):
    model = open_model("openai:m", ModelOptions(base_url=server.url))
    assert model.can_score
    outputs = outputs_of(model, requests)
    model.close()
    return [output.loglikelihoods for output in outputs]


def test_a_served_model_scores_as_the_same_model_does_locally(server):
    import torch
    from tiny_models import tiny_model

    network, tokenizer = tiny_model("llama")

    def score(text):
        ids = tokenizer(text).input_ids
        with torch.no_grad():
            logprobs = network(torch.tensor([ids])).logits[0].log_softmax(-1)
        return [(tokenizer.decode(token), logprobs[at - 1, token].item()) for at, token in enumerate(ids)]

    server.completions, server.score = "vllm", score
    requests = [*score_requests(), ScoreRequest(Prompt("Choices: one\nAnswer:\n"), ("A", "True"))]
    local = outputs_of(open_model((network, tokenizer), ModelOptions()), requests)
    assert scores(server, requests) == [pytest.approx(output.loglikelihoods, abs=1e-4) for output in local]


@pytest.mark.parametrize("takes_lists", [True, False])
def test_only_the_tokens_past_the_prompt_count(server, takes_lists):
    server.completions = "vllm"
    server.fault = lambda request: None if takes_lists or len(request.texts) == 1 else error(400, "One at a time")
    # The server gives a token a tenth of its length: " no" and " way" make 0.3 and 0.4.
    requests = [ScoreRequest(Prompt("Is it so?"), ("yes", "no way")), ScoreRequest(Prompt("Say:\n\n"), ("a",))]
    assert scores(server, requests) == [pytest.approx((-0.4, -0.7)), pytest.approx((-0.3,))]


def test_one_probe_is_enough_and_a_cached_run_sends_nothing(auto, server):
    server.completions = "vllm"
    assert method(auto()) == method(auto()) == "loglikelihood"
    assert [request.route for request in server.requests] == ["/completions"] * 4


@pytest.mark.slow
@pytest.mark.parametrize(
    ("completions", "response"),
    [
        (None, None),
        ("llama.cpp", None),
        ("llama.cpp", error(500, "Only no echo is supported")),
        ("llama.cpp", error(400, "Unsupported param: echo")),
        ("vllm", Response(200, {"choices": [{"text": "x", "logprobs": None}] * 2})),
        ("vllm", Response(200, {"choices": [{"text": "x", "logprobs": {"token_logprobs": [-1.0]}}] * 2})),
    ],
)
def test_a_server_that_cannot_score_generates_unless_scoring_was_asked_for(auto, server, completions, response):
    server.completions = completions
    server.fault = lambda request: response if request.route == "/completions" else None
    assert method(auto()) == method(auto()) == "generate"
    assert len(server.requests) == 1 + 3
    with pytest.raises(jawabu.ModelError, match="scoring cannot be used"):
        auto(method="loglikelihood")


def test_a_server_that_is_swapped_for_one_that_cannot_score_fails_loudly(auto, server):
    server.completions = "vllm"
    auto(1)
    server.completions = "llama.cpp"
    with pytest.raises(jawabu.ModelError, match="do not cover the prompt"):
        auto(3)
    assert method(auto(3)) == "generate"
    server.completions = "vllm"
    assert method(auto(3, method="loglikelihood")) == "loglikelihood"


def test_a_probe_that_fails_is_reported_and_not_remembered(auto, server):
    server.completions = "vllm"
    server.fault = lambda request: error(503) if request.route == "/completions" else None
    run = auto()
    assert method(run) == "generate"
    assert any("HTTP 503" in warning for warning in run.warnings)
    server.fault = None
    assert method(auto()) == "loglikelihood"


def test_a_bad_key_is_not_taken_for_a_server_that_cannot_score(auto, server):
    server.completions, server.fault = "vllm", lambda _: error(401)
    with pytest.raises(jawabu.ModelError, match="refuses the API key"):
        auto()
    server.fault = None
    assert method(auto()) == "loglikelihood"


def test_chat_is_never_silently_left_out(auto, server):
    server.completions = "vllm"
    run = auto(chat=True)
    assert method(run) == "generate"
    assert any("--chat" in warning for warning in run.warnings)
    with pytest.raises(jawabu.UsageError, match="cannot be scored with --chat"):
        auto(chat=True, method="loglikelihood")


@pytest.mark.parametrize("spec", ["anthropic:m", "cohere:m"])
def test_chat_services_get_no_probe(auto, server, spec):
    assert method(auto(3, spec)) == "generate"
    assert len(server.requests) == 3


@pytest.mark.parametrize("wanted", [None, "loglikelihood", "generate"])
def test_a_dry_run_sends_nothing_and_needs_no_key(auto, server, wanted):
    assert auto(dry_run=True, api_key_env="NOT_SET", method=wanted).usage["requests"] == 3
    assert server.requests == []


def test_a_raw_continuation_gets_no_space_and_is_greedy_if_each_token_is_the_likeliest(server):
    server.completions = "vllm"
    server.score = lambda text: [(letter, -2.0 if letter == "b" else -1.0) for letter in text]
    model = open_model("openai:m", ModelOptions(base_url=server.url))
    assert model.can_score
    (output,) = outputs_of(model, [ScoreRequest(Prompt("Say:"), ("aa", "ab"), raw=True)])
    model.close()
    assert (output.loglikelihoods, output.greedy) == ((-2.0, -3.0), (True, False))


@pytest.mark.parametrize(
    ("added", "tokenizer", "expected"),
    [
        (["<s>"], {"bos_token": "<s>"}, (-2.0,)),
        ([], {"bos_token": "^", "eos_token": "$"}, (-2.0,)),
        ([], {"bos_token": None, "eos_token": "$"}, (-4.0,)),
        ([], None, None),
    ],
)
def test_an_empty_context_is_one_start_token(server, added, tokenizer, expected):
    server.completions, server.pages = "vllm", {"/tokenizer_info": tokenizer}
    server.score = lambda text: [(token, -2.0 if "$" in text else -1.0) for token in [*added, *text]]
    model = open_model("openai:m", ModelOptions(base_url=server.url))
    assert model.can_score
    outputs = outputs_of(model, [ScoreRequest(Prompt(""), ("so",), raw=True, rolling=one) for one in (False, True)])
    model.close()
    assert [output.loglikelihoods for output in outputs] == [expected] * 2
    assert expected or "--enable-tokenizer-info-endpoint" in outputs[0].error
