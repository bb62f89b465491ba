"""The pacer, on a clock that moves only when something waits."""

import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from jawabu.models.hosted import pacing
from jawabu.models.hosted.pacing import Pacer, Stopped


class WouldWaitForeverError(Exception):
    pass


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)

    class Skipping(threading.Condition):
        def wait(self, seconds):
            if seconds >= threading.TIMEOUT_MAX:
                raise WouldWaitForeverError
            clock.now += seconds

    monkeypatch.setattr(pacing, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(pacing, "threading", SimpleNamespace(**vars(threading) | {"Condition": Skipping}))
    monkeypatch.setattr(pacing, "FIRST_PAUSE_SECONDS", 0.5)
    return clock


def start(pacer):
    with pacer.turn() as started:
        return started


def most_at_once(pacer):
    starts = []
    with ExitStack() as stack, pytest.raises(WouldWaitForeverError):
        starts.extend(stack.enter_context(pacer.turn()) for _ in range(1000))
    return len(starts)


def test_requests_per_minute_are_evenly_spaced():
    pacer = Pacer(8, 20)
    assert [start(pacer) for _ in range(4)] == [0, 3, 6, 9]


def test_the_first_request_goes_alone_but_a_slow_one_does_not_hold_the_rest():
    pacer = Pacer(8, None)
    with pacer.turn():
        assert [start(pacer), start(pacer)] == [2, 2]


def test_everyone_waits_as_long_as_the_service_asks(clock):
    pacer = Pacer(8, None)
    pacer.slow_down(start(pacer), 7)
    assert start(pacer) == 7


def test_pauses_double_until_a_reply_comes():
    pacer = Pacer(8, None)
    starts = []
    for _ in range(9):
        starts.append(start(pacer))
        pacer.slow_down(starts[-1] + 1e-9, None)
    assert starts == [0, 0.5, 1.5, 3.5, 7.5, 15.5, 31.5, 61.5, 91.5]
    pacer.speed_up()
    pacer.slow_down(start(pacer), None)
    assert start(pacer) == 121.5 + 0.5


def test_one_burst_of_refusals_halves_the_concurrency_once_and_replies_restore_it():
    pacer = Pacer(8, None)
    for started in [start(pacer) for _ in range(8)]:
        pacer.slow_down(started, 1)
    assert most_at_once(pacer) == 4
    for _ in range(40):
        pacer.speed_up()
    assert most_at_once(pacer) == 8


def test_nothing_leaves_after_a_stop():
    pacer = Pacer(8, None)
    pacer.stop()
    with pytest.raises(Stopped):
        start(pacer)
    with pytest.raises(Stopped):
        pacer.sleep(1000)
