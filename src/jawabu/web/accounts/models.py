"""Invitations and API tokens. Only a hash of each secret is stored."""

import secrets
from hashlib import sha256

from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone


def new_secret() -> str:
    return secrets.token_urlsafe(24)


def hashed(secret: str) -> str:
    """The secrets are long and random, so a fast hash is enough."""
    return sha256(secret.encode(errors="replace")).hexdigest()


class Invitation(models.Model):
    """A link that lets one person in. Deleting it withdraws it."""

    secret_hash = models.CharField(max_length=64, unique=True)
    note = models.CharField(max_length=200, blank=True)
    administrator = models.BooleanField(default=False)
    next_page = models.CharField(max_length=500, blank=True)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField()
    accepted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    accepted = models.DateTimeField(null=True)


class Token(models.Model):
    """Stands for its user in a program's requests. Deleting it revokes it."""

    secret_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    created = models.DateTimeField(default=timezone.now)
