"""Makes a command's flags from its declared options."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING
from inspect import Parameter, Signature
from typing import Annotated, Any, cast

import typer

from jawabu.cli.options import in_panel
from jawabu.cli.output import JsonFlag
from jawabu.core.declared import Option


def add_flags(command: Callable[..., None], options: Mapping[str, Option[Any, Any]]) -> None:
    """Give a command the signature that Typer reads: the first option as its argument, a flag for each other, --json.

    A flag that is not given is None.
    """
    parameters: list[Parameter] = []
    for one in (option for option in options.values() if option.typed_as):
        flag = in_panel(one.group)(one.help, one.flag, metavar=one.metavar)
        about = flag if parameters else typer.Argument(metavar=one.metavar, help=one.help)
        annotation = cast(Any, Annotated)[one.typed_as | None, about]
        default = Parameter.empty if one.default is MISSING else None
        parameters.append(Parameter(one.name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default))
    as_json = Parameter("as_json", Parameter.KEYWORD_ONLY, annotation=JsonFlag, default=False)
    command.__signature__ = Signature([*parameters, as_json])  # type: ignore[attr-defined]
    command.__annotations__ = {}
