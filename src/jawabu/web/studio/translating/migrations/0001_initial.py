from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

from jawabu.web.base.migration_fields import (
    foreign_key,
    primary_key,
    unit_fields,
    user_key,
    work_fields,
    work_indexes,
)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("studio", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Part",
            fields=[
                primary_key(),
                ("task", models.SlugField(max_length=60)),
                ("split", models.SlugField(max_length=60)),
                ("kind", models.CharField(max_length=10)),
                ("language", models.CharField(max_length=16)),
                ("size", models.PositiveIntegerField()),
                ("notes", models.JSONField(default=list)),
                ("project", foreign_key("studio.project")),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("project", "task", "split"), name="one_part")]},
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                *unit_fields(),
                ("texts", models.JSONField(default=dict)),
                ("faults", models.JSONField(default=list)),
                ("name", models.TextField()),
                ("rows", models.JSONField()),
                ("part", foreign_key("translating.part")),
            ],
            options={"indexes": [models.Index(fields=["project", "state", "id"], name="original_queue")]},
        ),
        migrations.CreateModel(
            name="Flag",
            fields=[
                primary_key(),
                ("language", models.CharField(choices=[("eng", "English"), ("fra", "French")], max_length=3)),
                ("comment", models.TextField()),
                ("at", models.DateTimeField(default=timezone.now)),
                ("settled", models.BooleanField(default=False)),
                ("answer", models.TextField(blank=True)),
                ("raised_by", user_key(models.PROTECT)),
                ("original", foreign_key("translating.original", "flags")),
            ],
        ),
        migrations.CreateModel(
            name="Target",
            fields=[
                *unit_fields(),
                ("name", models.CharField(max_length=60, verbose_name="Name")),
                (
                    "source",
                    models.CharField(
                        choices=[("eng", "English"), ("fra", "French")], max_length=3, verbose_name="Source language"
                    ),
                ),
                ("script", models.CharField(max_length=4, verbose_name="Script")),
                ("letters", models.TextField(blank=True, verbose_name="Special letters")),
                ("decimal", models.CharField(blank=True, max_length=1, verbose_name="Decimal mark")),
                ("thousands", models.CharField(blank=True, max_length=1, verbose_name="Thousands separator")),
                ("exported", models.BooleanField(default=True, verbose_name="Exported")),
                ("scorer", models.TextField(blank=True)),
                ("scorer_warnings", models.JSONField(default=list)),
            ],
            options={"constraints": [models.UniqueConstraint(fields=("project", "language"), name="one_target")]},
        ),
        migrations.CreateModel(
            name="Translation",
            fields=[
                *work_fields(),
                ("texts", models.JSONField(default=dict)),
                ("faults", models.JSONField(default=list)),
                ("size", models.PositiveSmallIntegerField(default=1)),
                ("basis_language", models.CharField(blank=True, max_length=3)),
                ("basis", models.JSONField(default=dict)),
                ("fingerprint", models.CharField(blank=True, db_index=True, max_length=16)),
                ("severity", models.PositiveSmallIntegerField(default=0)),
                ("quality", models.FloatField(null=True)),
                ("upload", models.JSONField(default=dict)),
                ("original", foreign_key("translating.original", "translations", db_index=False)),
            ],
            options={
                "indexes": work_indexes("translation"),
                "constraints": [models.UniqueConstraint(fields=("original", "language"), name="one_translation")],
            },
        ),
    ]
