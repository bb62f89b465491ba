"""The Python calls behind `jawabu studio`. Each starts Django on the database that the server uses."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from jawabu.core.errors import UsageError
from jawabu.core.files import is_vacant
from jawabu.web.setup import setup_django

if TYPE_CHECKING:
    from jawabu.web.studio.demo import Login

_NEEDED_FOR = "the studio"


def studio_demo() -> "list[Login]":
    """Create the sample projects that are missing, and give their accounts new passwords."""
    setup_django(_NEEDED_FOR)
    from jawabu.web.studio.demo import make_demo

    return make_demo()


def studio_export(project: str, *, out: str | PathLike[str]) -> Sequence[Path]:
    """Write a project's accepted items and its data card. Returns the files."""
    setup_django(_NEEDED_FOR)
    from jawabu.web.studio.models import Project
    from jawabu.web.studio.workflows import workflows

    stored = Project.objects.filter(slug=project.lower()).first()
    if stored is None:
        names = ", ".join(Project.objects.order_by("slug").values_list("slug", flat=True))
        remedy = f"Use one of: {names}." if names else "There are none yet. Check JAWABU_HOME and JAWABU_DATABASE_URL."
        raise UsageError(f"no project has the short name {project!r}", remedy)
    if not is_vacant(Path(out)):
        raise UsageError(f"{out} is not an empty folder", "Choose another --out, so that two exports never mix.")
    return workflows()[stored.workflow].export(stored, Path(out))
