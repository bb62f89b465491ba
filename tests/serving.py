"""`jawabu serve` in a process of its own, for tests and benchmarks."""

import re
import subprocess
import tempfile

from commands import COMMAND


class Served:
    """Listens on a free port of this machine. It is ready when the constructor returns."""

    def __init__(self, *arguments, **options):
        self._errors = tempfile.TemporaryFile("a+", encoding="utf-8")  # noqa: SIM115
        command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._errors, text=True, **options)
        found = re.search(r"http://\S+:(\d+)", self.process.stdout.readline())
        assert found, self.log
        self.port = int(found[1])
        self.url = f"http://127.0.0.1:{self.port}"

    @property
    def log(self):
        self._errors.seek(0)
        return self._errors.read()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        self.process.stdout.close()
        self._errors.close()
