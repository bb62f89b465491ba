from collections import Counter

import pytest
from commands import choice_file, write_csv
from squad_files import questions_in, two_articles

from jawabu import DataError, ModelError, UsageError, data_stats
from jawabu.curation.stats.entities import entity_types
from jawabu.curation.stats.questions import count_words, prefixes

TAGGER = "dslim/bert-base-NER"


def test_counts_and_lengths_by_hand(tmp_path):
    [whole] = data_stats(two_articles(tmp_path / "s.json")).to_json()["languages"]
    assert (whole["language"], whole["n"]) == ("ara", 4)
    assert whole["counts"] == {
        "articles": 2,
        "passages": 2,
        "answerable": 3,
        "unanswerable": 1,
        "concise": 1,
        "elaborate": 0,
    }
    assert whole["lengths"]["question"] == {"n": 4, "mean": 3.5, "median": 3, "min": 3, "max": 5}
    assert whole["lengths"]["passage"] == {"n": 2, "mean": 9.5, "median": 9.5, "min": 9, "max": 10}
    assert whole["lengths"]["answer"]["mean"] == pytest.approx(5 / 3)
    assert whole["prefixes"]["1"] == {"ما": 2, "أين": 1, "una": 1}


def test_overlap_is_by_stems_without_stop_words(tmp_path):
    context = "زار المعلمون المدينة القديمة"
    rows = [(context, "من هو المعلم في مدينة؟", "زار"), (context, "ما لون المدينة؟", "")]
    [whole] = data_stats(write_csv(tmp_path / "r.csv", "context question answer", rows)).languages
    assert {name: shares.mean for name, shares in whole.overlap.items()} == {
        "all": 75,
        "answerable": 100,
        "unanswerable": 50,
    }


def test_words_and_prefixes_in_other_scripts():
    assert [count_words(text) for text in ("Ẹ káàárọ̀ o !", "ሰላም፡ነው።", "كَتَبَ الوَلَدُ ؟")] == [3, 2, 2]
    assert prefixes(["أين هو؟", "- أين هي؟", "اين، هو"])[2] == {"أين هو": 2, "أين هي": 1}


def test_a_folder_of_splits_has_its_documented_sizes(shared):
    stats = data_stats(shared / "data/arcd")
    assert [(one.split, one.n, one.counts["answerable"]) for one in stats.splits] == [
        ("train", 693, 693),
        ("test", 702, 702),
    ]
    assert stats.languages[0].n == 1395
    assert "arcd.json" in stats.warnings[0]


@pytest.mark.slow
def test_languages_are_told_from_names(shared):
    assert [
        (one.language, one.counts["articles"], one.counts["passages"])
        for one in data_stats(shared / "data/xquad").splits
    ] == [
        ("ara", 48, 240),
        ("eng", 48, 240),
    ]
    stats = data_stats(shared / "data/afriqa/queries/bem/queries.afriqa.bem.en.test.json")
    assert (stats.kind, stats.languages[0].language) == ("open-qa", "bem")


def test_labels_and_subjects_by_language(shared):
    stats = data_stats(shared / "data/irokobench/africanli", languages="yo,swa")
    assert [(one.language, one.split, set(one.labels.values())) for one in stats.splits] == [
        ("swa", "test", {200}),
        ("yor", "dev", {150}),
        ("yor", "test", {200}),
    ]
    [english] = data_stats(shared / "data/irokobench/afrimmlu", languages="eng").languages
    assert (list(english.subjects.values()), list(english.labels)) == ([100] * 5, list("ABCD"))


def test_a_benchmark_by_its_name():
    stats = data_stats("sample-math", languages="african")
    assert (stats.kind, [(one.language, one.split, one.n) for one in stats.splits]) == (
        "math",
        [("swa", "dev", 8), ("swa", "test", 24)],
    )
    with pytest.raises(UsageError, match="Choose with --lang from: ara, eng, fra, swa"):
        data_stats("sample-math", languages="yor")


def test_refusals(tmp_path):
    reading, choice = two_articles(tmp_path / "s.json"), choice_file(tmp_path / "c.csv")
    with pytest.raises(DataError, match=r"absent\.json: cannot be read"):
        data_stats("absent.json")
    with pytest.raises(DataError, match="one task's files at a time"):
        data_stats([reading, choice])
    with pytest.raises(UsageError, match="Leave out --ner"):
        data_stats(choice, ner=f"hf:{TAGGER}")
    with pytest.raises(UsageError, match=r"\.html, \.md or \.tex"):
        data_stats(choice, out="stats.pdf")
    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").write_text('{"model_type": "bert", "architectures": ["BertModel"]}')
    with pytest.raises(ModelError, match="not a token-classification model"):
        data_stats(reading, ner=f"hf:{tmp_path / 'model'}")


@pytest.mark.parametrize(
    ("tags", "types"),
    [
        ("B-PER I-PER O B-LOC B-LOC", "PER LOC LOC"),
        ("I-PER I-PER I-ORG O I-ORG", "PER ORG ORG"),
        ("B-ORG E-ORG S-ORG U-LOC B-LOC L-LOC", "ORG ORG LOC LOC"),
        ("LOCATION LOCATION O EVENT", "LOCATION EVENT"),
    ],
)
def test_entities_in_each_scheme_of_tags(tags, types):
    assert entity_types(tags.split()) == types.split()


@pytest.mark.slow
def test_entity_types_are_those_of_the_transformers_pipeline(shared, tmp_path):
    from transformers import pipeline

    asked = questions_in(shared / "data/xquad/xquad.en.json")[::200]
    rows = [(one["context"], one["question"], one["answers"][0]["text"]) for one in asked]
    stats = data_stats(write_csv(tmp_path / "r.csv", "context question answer", rows), ner=f"hf:{TAGGER}", device="cpu")
    peer = pipeline("token-classification", TAGGER, aggregation_strategy="first", device="cpu")
    for name, column in (("questions", 1), ("answers", 2)):
        found = peer([row[column] for row in rows])
        counts = stats.languages[0].entities[name]
        assert counts.types == Counter(entity["entity_group"] for entities in found for entity in entities) != {}
        assert counts.without_any == found.count([])
    again = data_stats(tmp_path / "r.csv", languages="ara", ner=f"hf:{TAGGER}")
    assert "does not list Arabic" in again.warnings[0]


def test_all_languages_are_measured_also_where_one_is_named():
    stats = data_stats("sample-math", languages="all,swa")
    assert [one.language for one in stats.languages] == ["ara", "eng", "fra", "swa"]
