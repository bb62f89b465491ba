from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

from jawabu.web.base.migration_fields import foreign_key, primary_key, user_key


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Invitation",
            fields=[
                primary_key(),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                ("note", models.CharField(blank=True, max_length=200)),
                ("administrator", models.BooleanField(default=False)),
                ("next_page", models.CharField(blank=True, max_length=500)),
                ("created", models.DateTimeField(default=timezone.now)),
                ("expires", models.DateTimeField()),
                ("accepted", models.DateTimeField(null=True)),
                ("accepted_by", user_key(models.SET_NULL, null=True)),
                ("created_by", user_key(models.SET_NULL, null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                primary_key(),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                ("name", models.CharField(max_length=100)),
                ("created", models.DateTimeField(default=timezone.now)),
                ("user", foreign_key(settings.AUTH_USER_MODEL, "tokens")),
            ],
        ),
    ]
