"""The fields that the apps' migrations share. Databases were made from these, so they never change."""

from typing import Any

from django.conf import settings
from django.db import models

Fields = list[tuple[str, Any]]

_STATES = [
    ("open", "To do"),
    ("submitted", "Awaiting review"),
    ("returned", "Returned"),
    ("accepted", "Accepted"),
    ("rejected", "Rejected"),
]


def primary_key() -> tuple[str, Any]:
    return "id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def foreign_key(to: str, related_name: str = "+", **options: Any) -> Any:
    return models.ForeignKey(to, models.CASCADE, related_name=related_name, **options)


def user_key(on_delete: Any, **options: Any) -> Any:
    return models.ForeignKey(settings.AUTH_USER_MODEL, on_delete, related_name="+", **options)


def unit_fields(states: list[tuple[str, str]] = _STATES, project: Any = None) -> Fields:
    """Give the fields of the abstract model `Unit`."""
    return [
        primary_key(),
        ("project", project or foreign_key("studio.project", db_index=False)),
        ("language", models.CharField(blank=True, max_length=16)),
        ("state", models.CharField(choices=states, default="open", max_length=12, verbose_name="State")),
        ("version", models.PositiveIntegerField(default=1)),
        ("claimed_by", user_key(models.SET_NULL, null=True)),
        ("claimed_until", models.DateTimeField(null=True)),
    ]


def work_fields() -> Fields:
    """Give the fields of the abstract model `Work`."""
    return [
        *unit_fields(),
        ("author", user_key(models.PROTECT, null=True, db_index=False)),
        ("reviewer", user_key(models.PROTECT, null=True, db_index=False)),
        ("comment", models.TextField(blank=True)),
        ("words", models.PositiveIntegerField(default=0)),
    ]


def work_indexes(model: str) -> list[models.Index]:
    return [
        models.Index(fields=["project", "language", "state", "id"], name=f"{model}_queue"),
        models.Index(fields=["project", "language", "author", "state", "words"], name=f"{model}_authors"),
        models.Index(fields=["project", "language", "reviewer"], name=f"{model}_reviewers"),
    ]
