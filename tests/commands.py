"""The real command in a process of its own, and small files for it."""

import csv
import json
import subprocess
import sys

COMMAND = [sys.executable, "-m", "jawabu"]


def jawabu_command(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)


def json_of(*arguments):
    done = jawabu_command(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def write_csv(path, header, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else ",").writerows([header.split(), *rows])
    return path


def write_jsonl(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def choice_file(path, answers="ABCA", word="Swali"):
    rows = [(f"{word} {number}?", "moja", "mbili", "tatu", answer) for number, answer in enumerate(answers, 1)]
    return write_csv(path, "question A B C answer", rows)


class Saying:
    """A model function that gives one reply, or the reply that a function makes, and keeps its prompts."""

    def __init__(self, reply):
        self.reply = reply if callable(reply) else lambda _: reply
        self.prompts = []

    def __call__(self, prompts):
        self.prompts += prompts
        return [self.reply(prompt) for prompt in prompts]
