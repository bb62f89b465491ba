"""`jawabu users`."""

import typer

users_commands = typer.Typer(no_args_is_help=True)
