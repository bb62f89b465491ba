import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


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
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=32)),
                ("title", models.TextField(blank=True)),
                ("url", models.TextField(blank=True)),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studio.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Paragraph",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(blank=True, max_length=16)),
                ("version", models.PositiveIntegerField(default=1)),
                ("claimed_until", models.DateTimeField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("begun", "Begun"),
                            ("kept", "Kept"),
                            ("open", "New"),
                            ("written", "Finished"),
                            ("rejected", "Rejected"),
                        ],
                        default="open",
                        max_length=12,
                        verbose_name="State",
                    ),
                ),
                ("text", models.TextField()),
                ("fingerprint", models.CharField(max_length=32)),
                (
                    "article",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="questions.article"
                    ),
                ),
                (
                    "claimed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studio.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(blank=True, max_length=16)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "To do"),
                            ("submitted", "Awaiting review"),
                            ("returned", "Returned"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                        ],
                        default="open",
                        max_length=12,
                        verbose_name="State",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("claimed_until", models.DateTimeField(null=True)),
                ("comment", models.TextField(blank=True)),
                ("words", models.PositiveIntegerField(default=0)),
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
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "claimed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "expert",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "paragraph",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="questions", to="questions.paragraph"
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studio.project",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Rating",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(blank=True, max_length=16)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "To do"),
                            ("submitted", "Awaiting review"),
                            ("returned", "Returned"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                        ],
                        default="open",
                        max_length=12,
                        verbose_name="State",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("claimed_until", models.DateTimeField(null=True)),
                ("edition", models.PositiveIntegerField()),
                ("fluency", models.PositiveSmallIntegerField()),
                ("answerability", models.PositiveSmallIntegerField()),
                ("relevance", models.PositiveSmallIntegerField()),
                ("non_ambiguity", models.PositiveSmallIntegerField()),
                (
                    "claimed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="studio.project",
                    ),
                ),
                (
                    "question",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ratings",
                        to="questions.question",
                    ),
                ),
                (
                    "rater",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Setup",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("language", models.CharField(blank=True, max_length=16)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("open", "To do"),
                            ("submitted", "Awaiting review"),
                            ("returned", "Returned"),
                            ("accepted", "Accepted"),
                            ("rejected", "Rejected"),
                        ],
                        default="open",
                        max_length=12,
                        verbose_name="State",
                    ),
                ),
                ("version", models.PositiveIntegerField(default=1)),
                ("claimed_until", models.DateTimeField(null=True)),
                ("aim", models.PositiveSmallIntegerField(default=3, verbose_name="Questions for each paragraph")),
                (
                    "waits_for_selector",
                    models.BooleanField(
                        default=False, verbose_name="Writers get only paragraphs that a selector has kept"
                    ),
                ),
                (
                    "claimed_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="setup", to="studio.project"
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddConstraint(
            model_name="article",
            constraint=models.UniqueConstraint(fields=("project", "key"), name="one_article"),
        ),
        migrations.AddIndex(
            model_name="paragraph",
            index=models.Index(fields=["project", "state", "id"], name="paragraph_queue"),
        ),
        migrations.AddConstraint(
            model_name="paragraph",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="one_paragraph"),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["project", "language", "state", "id"], name="question_queue"),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["project", "language", "author", "state", "words"], name="question_authors"),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["project", "language", "reviewer"], name="question_reviewers"),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(
                fields=["project", "state", "answer_type", "id", "start", "author"], name="question_labels"
            ),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["project", "expert"], name="question_experts"),
        ),
        migrations.AddIndex(
            model_name="question",
            index=models.Index(fields=["project", "draw"], name="question_sample"),
        ),
        migrations.AddConstraint(
            model_name="rating",
            constraint=models.UniqueConstraint(fields=("question", "rater", "edition"), name="one_rating"),
        ),
    ]
