from commands import jawabu_command, json_of
from squad_files import two_articles

from jawabu import Index


def test_from_one_file_to_labelled_splits_and_their_statistics(tmp_path):
    source = two_articles(tmp_path / "all.json")
    Index.build(source, "index", language="ara")
    assert "4 easy (100.0%) and 0 difficult" in jawabu_command("data", "difficulty", source, "--index", "index").stdout
    assert json_of("data", "convert", source, "--out", "all.csv")["items"] == 4
    splits = json_of("data", "split", "all.csv", "--out", "splits", "--shares", "75/25")["splits"]
    assert [(split["file"], split["items"]) for split in splits] == [("splits/train.csv", 3), ("splits/test.csv", 1)]
    lines = [line.split() for line in jawabu_command("data", "stats", "splits", "--lang", "ara").stdout.splitlines()]
    header = next(line for line in lines if "easy" in line)
    counts = dict(zip(header, next(line for line in lines if line[:1] == ["all"])[1:], strict=True))
    assert counts.items() >= {"questions": "4", "unanswerable": "1", "easy": "4"}.items()
