import json

from squad_files import two_articles
from typer.testing import CliRunner

from jawabu import Index
from jawabu.cli.app import app


def data(arguments):
    done = CliRunner().invoke(app, ["data", *arguments.split()])
    assert done.exit_code == 0, done.exception
    return done.stdout


def test_from_one_file_to_labelled_splits_and_their_statistics(tmp_path):
    source = two_articles(tmp_path / "all.json")
    Index.build(source, "index", language="ara")
    assert "4 easy (100.0%) and 0 difficult" in data("difficulty all.json --index index")
    assert json.loads(data("convert all.json --out all.csv --json"))["items"] == 4
    splits = json.loads(data("split all.csv --out splits --shares 75/25 --json"))["splits"]
    assert [(split["file"], split["items"]) for split in splits] == [("splits/train.csv", 3), ("splits/test.csv", 1)]
    lines = [line.split() for line in data("stats splits --lang ara").splitlines()]
    header = next(line for line in lines if "easy" in line)
    counts = dict(zip(header, next(line for line in lines if line[:1] == ["all"])[1:], strict=True))
    assert counts.items() >= {"questions": "4", "unanswerable": "1", "easy": "4"}.items()
