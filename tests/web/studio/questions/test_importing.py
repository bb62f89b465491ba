import json
from collections import Counter

import pytest
from commands import write_csv, write_jsonl
from django.core.files.uploadedfile import SimpleUploadedFile
from studio_team import paragraph_on

from jawabu.core.errors import UsageError
from jawabu.web.studio import limits
from jawabu.web.studio.models import Project
from jawabu.web.studio.questions.importing import draw_articles
from jawabu.web.studio.questions.models import Article, Paragraph
from jawabu.web.studio.questions.paragraphs import split_paragraphs
from jawabu.web.studio.texts import count_words

LONG = paragraph_on("Long", 45)
WRAPPED = "\n".join(["these ten words fill a line of a page nicely"] * 30) + "\nand end."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("One.\n\nTwo.\r\n \r\n\r\nThree.\r\rFour.", ["One.", "Two.", "Three.", "Four."]),
        ("A line that is\r\nwrapped.", ["A line that is\r\nwrapped."]),
        (f"Heading\n{LONG}\n{LONG}", ["Heading", LONG, LONG]),
        (f"{WRAPPED}\n{WRAPPED}", [WRAPPED, WRAPPED]),
        (" \n", []),
    ],
)
def test_paragraphs_are_slices_of_the_text(text, expected):
    assert split_paragraphs(text) == expected


def test_words_end_at_the_geez_wordspace_and_punctuation_is_none():
    assert count_words("ሰላም፡ለዓለም፡ሁሉ ። Quoi ? 12") == 5


def corpus(folder, count=30):
    rows = [{"title": f"T{number}", "text": paragraph_on(f"S{number}")} for number in range(count)]
    return write_jsonl(folder / "articles.jsonl", rows)


def titles(path, **options):
    return [article.title for article in draw_articles([path], "eng", **options).articles]


def upload(team, path, **fields):
    file = SimpleUploadedFile(path.name, path.read_bytes())
    return team.manager.save(team.url("import"), corpus=file, **{"articles": 100} | fields)


@pytest.mark.both_databases
def test_only_sound_paragraphs_of_20_to_500_words_are_kept(make_team, tmp_path):
    team = make_team([])
    kept = [paragraph_on("Least", 20), paragraph_on("Most", 500)]
    others = [paragraph_on("Few", 19), paragraph_on("Many", 501), kept[0].upper()]
    others += [paragraph_on(damaged) for damaged in ("Nul\0", "Lost\ufffd", "Pаris")]
    path = write_jsonl(tmp_path / "a.jsonl", [{"title": "T\0", "text": "\n\n".join(kept + others)}])
    page = team.manager.get(upload(team, path).json()["next"]).text
    assert list(Paragraph.objects.order_by("pk").values_list("text", flat=True)) == kept
    assert (
        "Paragraphs kept: 2. Too short: 1. Too long: 1. Repeated: 1. With a broken or look-alike character: 3." in page
    )


def test_the_draw_is_seeded_and_even_and_ignores_the_order_of_the_file(tmp_path):
    path = corpus(tmp_path, 10)
    counts = Counter(title for seed in range(100) for title in titles(path, articles=3, seed=seed))
    assert len(counts) == 10
    assert all(15 < count < 45 for count in counts.values())  # 30 each, with a deviation of 4.6
    before = titles(path, articles=3)
    path.write_text("\n".join(reversed(path.read_text().splitlines())))
    assert titles(path, articles=3) == before


def test_scattered_rows_of_one_title_are_one_article(tmp_path):
    rows = [(f"T{number % 5}", paragraph_on(f"S{number}")) for number in range(20)]
    path = write_csv(tmp_path / "rows.csv", "title text", rows)
    assert [len(one.paragraphs) for one in draw_articles([path], "eng", articles=2).articles] == [4, 4]
    assert [len(one.paragraphs) for one in draw_articles([path], "eng", articles=2, per_article=3).articles] == [3, 3]


def test_a_second_import_draws_other_articles_until_none_is_left(make_team, tmp_path):
    team, path = make_team([]), corpus(tmp_path)
    for total in (20, 30):
        upload(team, path, articles=20)
        assert Article.objects.count() == Paragraph.objects.count() == total
    assert "no new article" in upload(team, path).text


def test_an_import_that_is_sent_again_leads_on_and_adds_nothing(make_team, tmp_path):
    team, path = make_team([]), corpus(tmp_path)
    first, again = (upload(team, path, once="same") for _ in range(2))
    assert again.json() == first.json()
    assert Article.objects.count() == 30


def test_too_many_paragraphs_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_IMPORT_PARAGRAPHS", 10)
    assert len(titles(corpus(tmp_path), articles=10)) == 10
    with pytest.raises(UsageError, match="over 10 paragraphs"):
        titles(corpus(tmp_path), articles=11)


def test_a_bad_file_is_named_as_the_user_knows_it_and_makes_no_project(visit, make_user):
    file = SimpleUploadedFile("mine.jsonl", json.dumps({"text": LONG}).encode() + b"\n{broken")
    fields = {"name": "Lakes", "language": "English", "articles": 5, "corpus": file}
    page = visit(make_user("admin", administrator=True)).save("/studio/new/questions/", **fields).text
    assert ">mine.jsonl, line 2" in page
    assert not Project.objects.exists()


def test_an_upload_past_the_limit_is_refused_unread(team):
    reply = team.manager.post(team.url("import"), CONTENT_LENGTH="102000000")
    assert (reply.status_code, "100 MB" in reply.text) == (413, True)


def test_wikipedia_and_squad_give_whole_articles(shared):
    wikipedia = draw_articles([shared / "data/arwiki/ar_07.tar.gz"], "ara", articles=10).articles
    assert len(wikipedia) == 10
    assert all(article.url.startswith("https://ar.wikipedia.org") for article in wikipedia)
    assert len(draw_articles([shared / "data/xquad/xquad.ar.json"], "ara").articles) == 48
