import json

import pytest

from jawabu.core.errors import DataError
from jawabu.data.squad import Answer, Article, Paragraph, Question, read_squad


def squad(*questions, context="😀 Nairobi"):
    return json.dumps({"data": [{"title": "Mji_mkuu", "paragraphs": [{"context": context, "qas": questions}]}]})


def test_answerable_and_unanswerable_questions(write):
    answered = {"id": 12, "question": "Wapi?", "answers": [{"text": "Nairobi", "answer_start": 2}]}
    impossible = {"question": "Lini?", "is_impossible": True, "answers": [], "plausible_answers": [{"text": "😀"}]}
    paragraph = Paragraph("😀 Nairobi", (Question("12", "Wapi?", (Answer("Nairobi", 2),)), Question("2", "Lini?", ())))
    assert read_squad(write("s.json", squad(answered, impossible))) == (Article("Mji_mkuu", (paragraph,)),)
    assert [paragraph.holds(Answer("Nairobi", start)) for start in (2, 3, -7, None)] == [True, False, False, False]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (squad({"answers": []}), "article 1, paragraph 1, question 1: there is no 'question'"),
        (squad({"question": "?", "answers": "Nairobi"}), "'answers' holds 'Nairobi', which is not a list"),
        (squad({"question": "?", "answers": [{"text": "a", "answer_start": "x"}]}), "not a whole number"),
        (squad(context=["a"]), "article 1, paragraph 1: 'context' holds"),
        ('{"rows": []}', "not a nested SQuAD file"),
    ],
)
def test_a_fault_is_named_with_its_place(write, content, message):
    with pytest.raises(DataError, match=message):
        read_squad(write("s.json", content))


def test_a_corpus_has_each_paragraph_once(read, write):
    flat = [{"id": "q", "title": "T", "context": context, "question": "?"} for context in ("😀 Nairobi", "new", "new")]
    corpus = read(write("a.json", squad()), write("b.jsonl", "\n".join(map(json.dumps, flat))))
    assert corpus["id"] == ["a.json:1", "b.jsonl:1"]
    assert (corpus["title"], corpus["text"], corpus["metadata"]) == (["Mji mkuu", "T"], ["😀 Nairobi", "new"], [{}, {}])


def test_real_files(shared, read):
    articles = read_squad(shared / "data/arcd/arcd.json")
    paragraphs = [paragraph for article in articles for paragraph in article.paragraphs]
    holds = [p.holds(answer) for p in paragraphs for question in p.questions for answer in question.answers]
    assert (len(articles), len(paragraphs), len(holds), holds.count(False)) == (155, 465, 1395, 6)
    assert len(read(shared / "data/xquad/xquad.ar.json", split=False).passages) == 240
