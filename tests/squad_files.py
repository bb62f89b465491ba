"""Small SQuAD files."""

import json

NILE = "النيل أطول نهر في أفريقيا. يصب في البحر المتوسط."
KILIMANJARO = "Mlima Kilimanjaro 🏔 uko Tanzania, na una urefu wa mita 5,895."


def question(id, text, context="", *answers, **more):
    spans = [{"text": answer, "answer_start": context.index(answer)} for answer in answers]
    return {"id": id, "question": text, "answers": spans, **more}


def article(title, *paragraphs):
    """Each paragraph is a context and then its questions."""
    return {"title": title, "paragraphs": [{"context": context, "qas": qas} for context, *qas in paragraphs]}


def write_squad_file(path, *articles, **top):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"version": "v2.0", **top, "data": articles}, ensure_ascii=False), encoding="utf-8")
    return path


def two_articles(path):
    """Four questions, of which one has two answers and one has none."""
    return write_squad_file(
        path,
        article(
            "النيل",
            (
                NILE,
                question("007", "ما أطول نهر في أفريقيا؟", NILE, "النيل", is_impossible=False, answer_type="concise"),
                question("b", "أين يصب النيل؟", NILE, "في البحر المتوسط", "البحر المتوسط", is_impossible=False),
                question("c", "ما طول النيل؟", is_impossible=True),
            ),
        ),
        article(
            "Kilimanjaro", (KILIMANJARO, question("d", "Una urefu gani?", KILIMANJARO, "5,895", is_impossible=False))
        ),
    )


def read_json(path):
    return json.loads(path.read_text(encoding="utf-8"))


def questions_in(path):
    """Each question of a nested file, with its title and context, as the json module reads it."""
    return [
        {"title": entry["title"], "context": paragraph["context"], **asked}
        for entry in read_json(path)["data"]
        for paragraph in entry["paragraphs"]
        for asked in paragraph["qas"]
    ]
