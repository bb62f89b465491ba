"""`jawabu studio`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import jawabu
from jawabu.cli import options
from jawabu.cli.output import show

if TYPE_CHECKING:
    from jawabu.web.studio.backups import Contents

studio_commands = typer.Typer(
    no_args_is_help=True, help="Try, fill, export, back up and restore the studio's projects."
)


@studio_commands.command("demo")
def demo_command() -> None:
    """Create two small sample projects, with an account for each role."""
    from jawabu.reporting.terminal.tables import plain_table
    from jawabu.web.address import remembered_url

    rows = [(login.name, login.password, ", ".join(login.projects)) for login in jawabu.studio_demo()]
    show(
        [
            "The sample projects are ready. A model wrote their items.",
            f"Run `jawabu serve`, open {remembered_url()}/studio/ and log in as one of these:\n",
            plain_table(["name", "password", "project"], rows),
            "\nRun this command again for a new password. From now on, every page of the server needs a login.",
        ]
    )


@studio_commands.command("import", no_args_is_help=True)
def import_command(
    project: Annotated[str, typer.Argument(help="The short name of a project of questions.")],
    corpus: Annotated[list[Path], typer.Argument(help="Files, folders or archives, as for `jawabu index`.")],
    articles: Annotated[int, typer.Option(metavar="N", help="How many to draw at random.")] = 1_000,
    per_article: Annotated[int | None, typer.Option(metavar="N", help="The most paragraphs from one article.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed draws the same articles.")] = 0,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="For files that are not UTF-8.")] = None,
) -> None:
    """Draw articles from a corpus that is too large to upload."""
    summary = jawabu.studio_import(
        project, *corpus, articles=articles, per_article=per_article, seed=seed, encoding=encoding
    )
    typer.echo(summary)


@studio_commands.command("export", no_args_is_help=True)
def export_command(
    project: Annotated[str, typer.Argument(help="The project's short name.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder, or that of an earlier export.")],
    overwrite: options.Overwrite = False,
) -> None:
    """Write a project's accepted items, with a data card."""
    typer.echo("\n".join(map(str, jawabu.studio_export(project, out=out, overwrite=overwrite))))


@studio_commands.command("backup", no_args_is_help=True)
def backup_command(
    file: Annotated[Path, typer.Argument(help="A new file, or an earlier backup to replace.")],
    overwrite: options.Overwrite = False,
) -> None:
    """Write all accounts and projects to one file, even while the server runs."""
    typer.echo(f"Wrote {file}. {_described(jawabu.studio_backup(file, overwrite=overwrite))}")


@studio_commands.command("restore", no_args_is_help=True)
def restore_command(file: Annotated[Path, typer.Argument(help="A file that `backup` wrote.")]) -> None:
    """Replace all accounts and projects with a backup's. What was there is kept in another file."""
    contents = jawabu.studio_restore(file)
    typer.echo(f"Restored {file}. {_described(contents)} Everyone has to log in again.")
    if contents.replaced:
        typer.echo(f"The earlier data is kept in {contents.replaced}")


def _described(contents: "Contents") -> str:
    return f"Accounts: {contents.accounts:,}. Projects: {', '.join(contents.projects) or 'none'}."
