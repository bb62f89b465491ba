"""Fills the database for studio_load.py, with the words of the demo, and looks for its saves afterwards."""
# ruff: noqa: E402

import json
import random
import sys
import tomllib
from importlib.resources import files

from jawabu.web.setup import setup_django

setup_django()

from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client

from jawabu.web.studio.changes import event_of
from jawabu.web.studio.models import Event, Membership, Project
from jawabu.web.studio.questions.forms import GUIDELINES
from jawabu.web.studio.questions.models import Article, Paragraph, Question, Rating, Setup
from jawabu.web.studio.questions.work import draw_sample

ROLES = ["writer"] * 5 + ["reviewer"] * 3 + ["expert", "rater"]
QUESTIONS_PER_PARAGRAPH = 4
FREE_PARAGRAPHS = 5_000


@transaction.atomic
def fill(count, people):
    """Of the questions, the first 40% are labelled, 40% more are accepted, and the last 20% await review."""
    draw = random.Random(0)
    demo = tomllib.loads(files("jawabu.web.studio.questions").joinpath("demo.toml").read_text(encoding="utf-8"))
    words = [word for row in demo["paragraph"] for word in row["text"].split()]
    project = Project.objects.create(slug="load", name="Load", workflow="questions", guidelines=GUIDELINES)
    Setup.objects.create(project=project, language="ara")
    roles = {User.objects.create_user(f"person-{place}"): ROLES[place % len(ROLES)] for place in range(people)}
    Membership.objects.bulk_create(Membership(project=project, user=user, role=role) for user, role in roles.items())
    writers, reviewers = ([user for user in roles if roles[user] == role] for role in ("writer", "reviewer"))

    written = count // QUESTIONS_PER_PARAGRAPH + 1
    articles = save(Article(project=project, key=key, title=draw.choice(words)) for key in range(written // 5 + 1))
    paragraphs = save(
        Paragraph(
            project=project,
            article=articles[place % len(articles)],
            text=" ".join(draw.choices(words, k=draw.randint(20, 180))),
            fingerprint=place,
            state="written" if place < written else "open",
        )
        for place in range(written + FREE_PARAGRAPHS)
    )

    def question(place):
        paragraph, is_accepted = paragraphs[place // QUESTIONS_PER_PARAGRAPH], place < 0.8 * count
        return Question(
            project=project,
            paragraph=paragraph,
            text=" ".join(draw.choices(words, k=8)),
            answer=" ".join(paragraph.text.split()[:3]),
            start=0,
            fingerprint=f"{draw.getrandbits(128):x}",
            words=8,
            author=draw.choice(writers),
            reviewer=draw.choice(reviewers) if is_accepted else None,
            state="accepted" if is_accepted else "submitted",
            answer_type="concise" if place < 0.4 * count else "",
        )

    questions = save(map(question, range(count)))
    save(event_of(one, one.author, "submitted", {"text": [None, one.text]}) for one in questions)
    draw_sample(project, writers[0], 1_000)
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # as its autovacuum would have done while the project grew
            cursor.execute("ANALYZE")
    return [{"name": user.username, "role": role, "session": session_of(user)} for user, role in roles.items()]


def save(rows):
    rows = list(rows)
    return type(rows[0]).objects.bulk_create(rows, batch_size=2_000)


def session_of(user):
    client = Client()
    client.force_login(user)
    return client.session.session_key


def times_stored(role, name, pk, mark):
    history = Event.objects.filter(kind=Question.kind(), unit_id=pk, actor__username=name)
    return {
        "writer": Question.objects.filter(paragraph=pk, author__username=name, text__endswith=mark),
        "reviewer": history.filter(comment=mark, unit_id__in=Question.objects.filter(pk=pk, comment=mark).values("pk")),
        "expert": Question.objects.filter(pk=pk, how_checked=mark),
        "rater": Rating.objects.filter(question=pk, rater__username=name),
    }[role].count()


if sys.argv[1] == "fill":
    print(json.dumps(fill(*map(int, sys.argv[2:]))))
else:
    print(json.dumps([times_stored(*one) for one in json.load(sys.stdin)]))
