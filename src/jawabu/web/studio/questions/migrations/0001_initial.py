from django.conf import settings
from django.db import migrations, models

from jawabu.web.base.migration_fields import (
    foreign_key,
    primary_key,
    unit_fields,
    user_key,
    work_fields,
    work_indexes,
)

_STAGES = [("begun", "Begun"), ("kept", "Kept"), ("open", "New"), ("written", "Finished"), ("rejected", "Rejected")]


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studio", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Article",
            fields=[
                primary_key(),
                ("key", models.CharField(max_length=32)),
                ("title", models.TextField(blank=True)),
                ("url", models.TextField(blank=True)),
                ("project", foreign_key("studio.project", db_index=False)),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("project", "key"), name="one_article")]},
        ),
        migrations.CreateModel(
            name="Paragraph",
            fields=[
                *unit_fields(_STAGES),
                ("text", models.TextField()),
                ("fingerprint", models.CharField(max_length=32)),
                ("article", foreign_key("questions.article")),
            ],
            options={
                "indexes": [models.Index(fields=["project", "state", "id"], name="paragraph_queue")],
                "constraints": [models.UniqueConstraint(fields=("project", "fingerprint"), name="one_paragraph")],
            },
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                *work_fields(),
                ("text", models.TextField(verbose_name="Question")),
                ("answer", models.TextField(blank=True, verbose_name="Answer")),
                ("start", models.PositiveIntegerField(null=True, verbose_name="Position")),
                ("fingerprint", models.CharField(db_index=True, max_length=32)),
                ("edition", models.PositiveIntegerField(default=1)),
                (
                    "answer_type",
                    models.CharField(
                        blank=True,
                        choices=[("concise", "Concise"), ("elaborate", "Elaborate")],
                        max_length=10,
                        verbose_name="Type of answer",
                    ),
                ),
                ("open_domain", models.BooleanField(null=True, verbose_name="Stands alone")),
                ("how_checked", models.TextField(blank=True, verbose_name="How it was checked")),
                ("draw", models.PositiveIntegerField(null=True)),
                ("expert", user_key(models.PROTECT, db_index=False, null=True)),
                ("paragraph", foreign_key("questions.paragraph", "questions")),
            ],
            options={
                "indexes": [
                    *work_indexes("question"),
                    models.Index(
                        fields=["project", "state", "answer_type", "id", "start", "author"], name="question_labels"
                    ),
                    models.Index(fields=["project", "expert"], name="question_experts"),
                    models.Index(fields=["project", "draw"], name="question_sample"),
                ]
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                *unit_fields(),
                ("edition", models.PositiveIntegerField()),
                ("fluency", models.PositiveSmallIntegerField()),
                ("answerability", models.PositiveSmallIntegerField()),
                ("relevance", models.PositiveSmallIntegerField()),
                ("non_ambiguity", models.PositiveSmallIntegerField()),
                ("question", foreign_key("questions.question", "ratings", db_index=False)),
                ("rater", user_key(models.PROTECT)),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("question", "rater", "edition"), name="one_rating")]
            },
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                *unit_fields(project=models.OneToOneField("studio.project", models.CASCADE, related_name="setup")),
                ("aim", models.PositiveSmallIntegerField(default=3, verbose_name="Questions for each paragraph")),
                (
                    "waits_for_selector",
                    models.BooleanField(
                        default=False, verbose_name="Writers get only paragraphs that a selector has kept"
                    ),
                ),
            ],
        ),
    ]
