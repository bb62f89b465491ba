"""What the benchmark scripts share: where the data and the peers are, and how a child process is measured."""

import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(os.environ.get("JAWABU_SHARED", ROOT.parent / "shared")).resolve()
PEERS = Path(os.environ.get("JAWABU_PEERS", ROOT / ".venv-peers"))
JAWABU = Path(sys.executable).with_name("jawabu")


@dataclass(frozen=True)
class Measured:
    seconds: float
    peak_megabytes: float
    other_load: float
    """The share of the machine that other processes used meanwhile. Above a few percent, measure again."""
    output: str

    @property
    def report(self):
        return json.loads(self.output.splitlines()[-1])


def require(*paths):
    for path in paths:
        if not path.exists():
            sys.exit(f"{path} is missing. Set JAWABU_SHARED to the data, and run `make peers`.")


def measure(*command, **options):
    busy_before, started = _busy_seconds(), time.perf_counter()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        child = subprocess.Popen([str(part) for part in command], stdout=output, stderr=errors, **options)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode:
            sys.exit(f"{' '.join(child.args)} failed:\n{errors.read()[-3000:]}")
        others = _busy_seconds() - busy_before - usage.ru_utime - usage.ru_stime
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        return Measured(seconds, peak, max(0.0, others / seconds / os.cpu_count()), output.read())


def machine():
    return f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}"


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def _busy_seconds():
    times = psutil.cpu_times()
    return times.user + times.system + times.nice
