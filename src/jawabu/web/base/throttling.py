"""Limits on how often one client may do something. They are kept in memory, since the server is one process."""

import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from ipaddress import IPv6Network
from math import ceil

from django.conf import settings
from django.http import HttpRequest

from jawabu.web.address import as_ip

_RETRY_AFTER_SECONDS = 5


class TooManyRequestsError(Exception):
    """The middleware turns this error into a 429 response. Without a `message`, that names the seconds to wait."""

    def __init__(self, seconds: float, message: str = "") -> None:
        self.seconds, self.message = ceil(seconds), message


class ConcurrencyLimit:
    """Lets `at_once` requests work and a few more wait, so that slow work never takes all the server's threads."""

    def __init__(self, at_once: int, in_all: int) -> None:
        self._running, self._places = threading.Semaphore(at_once), threading.Semaphore(in_all)

    @contextmanager
    def slot(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise TooManyRequestsError(_RETRY_AFTER_SECONDS)
        try:
            with self._running:
                yield
        finally:
            self._places.release()


class FifoLock:
    """Lets short computations go one by one. At once, they would share the interpreter unevenly, and end no sooner."""

    def __init__(self, patience: float) -> None:
        self._lock, self._patience = threading.Lock(), patience
        self._last: threading.Event | None = None

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Wait for the earlier requests, but at most `patience` seconds, so that a long one holds nobody up."""
        done = threading.Event()
        with self._lock:
            before, self._last = self._last, done
        try:
            if before:
                before.wait(self._patience)
            yield
        finally:
            done.set()


class RateLimit:
    """Allows at most `count` events for each key in any `seconds`."""

    def __init__(self, count: int, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._count, self._seconds, self._clock = count, seconds, clock
        self._times: OrderedDict[Hashable, deque[float]] = OrderedDict()  # the longest idle comes first
        self._lock = threading.Lock()

    def take(self, key: Hashable) -> float:
        """Count an event and give 0, or give the seconds until one is allowed."""
        with self._lock:
            now = self._clock()
            self._drop_idle(now - self._seconds)
            times = self._times.setdefault(key, deque(maxlen=self._count))
            if len(times) == self._count and (wait := times[0] + self._seconds - now) > 0:
                return wait
            times.append(now)
            self._times.move_to_end(key)
            return 0

    def refund(self, key: Hashable) -> None:
        with self._lock:
            if times := self._times.get(key):
                times.pop()

    def _drop_idle(self, since: float) -> None:
        while self._times:
            key, times = next(iter(self._times.items()))
            if times and times[-1] > since:
                return
            del self._times[key]


def client_address(request: HttpRequest) -> str:
    """Give the client's IP address. Behind a proxy it is the last forwarded one, since a client can forge the rest."""
    number = as_ip(request.META.get("REMOTE_ADDR", ""))
    if number and number.is_private and settings.JAWABU_ADDRESS.public_url:
        number = as_ip(request.headers.get("X-Forwarded-For", "").rpartition(",")[2]) or number
    if number and number.version == 6:  # one subscriber has a whole /64
        return str(getattr(number, "ipv4_mapped", None) or IPv6Network((int(number), 64), strict=False))
    return str(number)
