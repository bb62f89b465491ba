"""`jawabu studio`."""

from pathlib import Path
from typing import Annotated

import typer

from jawabu.cli.output import show

studio_commands = typer.Typer(no_args_is_help=True, help="Try, export, back up and restore the studio's projects.")


@studio_commands.command("demo")
def demo_command() -> None:
    """Create two small sample projects, with an account for each role."""
    from rich.table import Table

    from jawabu.web.studio.api import studio_demo

    table = Table("name", "password", "project", box=None, pad_edge=False)
    for login in studio_demo():
        table.add_row(login.name, login.password, ", ".join(login.projects))
    show(
        [
            "The sample projects are ready. A model wrote their items.",
            "Run `jawabu serve`, open http://127.0.0.1:8000/studio/ and log in as one of these:\n",
            table,
            "\nRun this command again for new passwords. From now on, every page of the server needs a login.",
        ]
    )


@studio_commands.command("export", no_args_is_help=True)
def export_command(
    project: Annotated[str, typer.Argument(help="The project's short name.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write a project's accepted items, with a data card."""
    from jawabu.web.studio.api import studio_export

    typer.echo("\n".join(map(str, studio_export(project, out=out))))
