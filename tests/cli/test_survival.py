"""Interruptions, neighbours and a full disk, with a real model in real processes."""

import resource
import signal
import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest
from commands import COMMAND, Saying, jawabu_command, json_of
from tiny_models import save_tiny_model

import jawabu

OPTIONS = {"max_tokens": 96, "device": "cpu"}


@pytest.fixture
def spec(tmp_path):
    return f"hf:{save_tiny_model(tmp_path / 'model')}"


def arguments(spec, out):
    return ["eval", "sample", "--model", spec, "--max-tokens", "96", "--device", "cpu", "--out", out]


def cached_outputs(tmp_path):
    address = f"file:{tmp_path}/home/cache.sqlite?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as cache:
        return cache.execute("SELECT count(*) FROM outputs").fetchone()[0]
    return 0


def assert_like_an_unbroken_run(folder, spec):
    unbroken = jawabu.evaluate("sample", spec, cache=False, **OPTIONS)
    run = jawabu.load_run(folder)
    assert run.results == unbroken.results
    for item, expected in zip(run.items, unbroken.items, strict=True):
        assert (item.output, item.loglikelihoods) == (expected.output, pytest.approx(expected.loglikelihoods, abs=1e-4))


@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_the_same_command_goes_on(tmp_path, spec, stop, code):
    child = subprocess.Popen([*COMMAND, *arguments(spec, "run")], stderr=subprocess.PIPE, text=True)
    while cached_outputs(tmp_path) < 20 and child.poll() is None:
        time.sleep(0.01)
    child.send_signal(stop)
    assert "Traceback" not in child.communicate()[1]
    assert child.returncode == code
    assert not (tmp_path / "run").exists()
    usage = jawabu.evaluate("sample", spec, out="run", **OPTIONS).usage
    assert 20 <= usage["cached"] < usage["requests"]
    assert_like_an_unbroken_run("run", spec)


def test_two_runs_share_the_cache(spec, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    children = [subprocess.Popen([*COMMAND, *arguments(spec, out)], stdout=subprocess.DEVNULL) for out in "ab"]
    assert [child.wait() for child in children] == [0, 0]
    for out in "ab":
        assert_like_an_unbroken_run(out, spec)


def with_files_up_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_cache_that_cannot_grow_keeps_what_it_has(tmp_path, spec):
    jawabu.evaluate("sample-nli", Saying("True"), model_name="earlier", limit=2)
    done = jawabu_command(*arguments(spec, "run"), **with_files_up_to(16_384))
    assert done.returncode == 2
    assert "cannot write the cache" in done.stderr.splitlines()[-1]
    assert jawabu.evaluate("sample-nli", Saying("True"), model_name="earlier", limit=2).usage["cached"] == 8


def test_a_run_that_cannot_be_written_leaves_the_earlier_one(tmp_path):
    json_of("eval", "sample", "--model", "baseline:random", "--out", "run")
    before = {path.name: path.read_bytes() for path in (tmp_path / "run").iterdir()}
    for size, limit in ((5_000, 24), (9_000, 1)):  # too small for the items, then for the results
        command = ["eval", "sample", "--model", "baseline:majority", "--out", "run", "--limit", limit]
        done = jawabu_command(*command, **with_files_up_to(size))
        assert (done.returncode, "cannot write" in done.stderr) == (2, True)
        assert {path.name: path.read_bytes() for path in (tmp_path / "run").iterdir()} == before
