from django.conf import settings
from django.db import migrations, models

from jawabu.web.base.migration_fields import primary_key, user_key


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Mark",
            fields=[
                primary_key(),
                ("key", models.CharField(max_length=64, unique=True)),
                ("index", models.TextField()),
                ("question", models.TextField()),
                (
                    "verdict",
                    models.CharField(
                        blank=True,
                        choices=[("right", "Right"), ("wrong", "Wrong"), ("unanswerable", "Unanswerable")],
                        max_length=20,
                    ),
                ),
                ("shown", models.TextField(blank=True)),
                ("answer", models.TextField(blank=True)),
                ("passage_id", models.TextField(blank=True)),
                ("passage_title", models.TextField(blank=True)),
                ("passage_text", models.TextField(blank=True)),
                ("user", user_key(models.CASCADE, null=True)),
            ],
        ),
    ]
