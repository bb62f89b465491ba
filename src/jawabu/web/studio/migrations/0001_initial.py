from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

from jawabu.web.base.migration_fields import (
    foreign_key,
    primary_key,
    user_key,
)


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("accounts", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Project",
            fields=[
                primary_key(),
                ("slug", models.SlugField(max_length=60, unique=True)),
                ("workflow", models.CharField(max_length=20)),
                ("name", models.CharField(max_length=100, verbose_name="Name")),
                ("guidelines", models.TextField(blank=True, max_length=20000, verbose_name="Guidelines")),
                ("licence", models.CharField(blank=True, max_length=500, verbose_name="Licence and credit")),
                ("model_written", models.BooleanField(default=False)),
                ("version", models.PositiveIntegerField(default=1)),
                ("created", models.DateTimeField(default=timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                primary_key(),
                ("key", models.CharField(max_length=64, unique=True)),
                ("location", models.TextField()),
                ("at", models.DateTimeField(default=timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                primary_key(),
                ("role", models.CharField(max_length=20)),
                ("language", models.CharField(blank=True, max_length=16)),
                (
                    "invitation",
                    models.OneToOneField(on_delete=models.CASCADE, related_name="+", to="accounts.invitation"),
                ),
                ("project", foreign_key("studio.project", "offers")),
            ],
        ),
        migrations.CreateModel(
            name="Skip",
            fields=[
                primary_key(),
                ("kind", models.CharField(max_length=40)),
                ("unit_id", models.BigIntegerField()),
                ("user", user_key(models.CASCADE)),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                primary_key(),
                ("role", models.CharField(max_length=20)),
                ("language", models.CharField(blank=True, max_length=16)),
                ("user", user_key(models.CASCADE)),
                ("project", foreign_key("studio.project", "memberships")),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("user", "project", "role", "language"), name="one_membership")
                ]
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                primary_key(),
                ("language", models.CharField(blank=True, max_length=16)),
                ("kind", models.CharField(blank=True, max_length=40)),
                ("unit_id", models.BigIntegerField(null=True)),
                ("version", models.PositiveIntegerField(null=True)),
                ("action", models.CharField(max_length=20)),
                ("comment", models.TextField(blank=True)),
                ("changes", models.JSONField(default=dict)),
                ("at", models.DateTimeField(default=timezone.now)),
                ("actor", user_key(models.PROTECT, db_index=False)),
                ("project", foreign_key("studio.project", "events", db_index=False)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["kind", "unit_id"], name="studio_even_kind_f5e3ed_idx"),
                    models.Index(fields=["project", "id"], name="studio_even_project_a6221e_idx"),
                ]
            },
        ),
    ]
