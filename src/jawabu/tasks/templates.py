"""Prompt templates: the built-in ones, and users' Jinja files, which run in a sandbox."""

import tomllib
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any, cast

import jinja2
import regex
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from jawabu.core.errors import DataError, did_you_mean
from jawabu.core.hashing import digest
from jawabu.core.limits import MAX_PROMPT_CHARACTERS, MAX_PROMPT_FILE_BYTES
from jawabu.data.files.decoding import decode
from jawabu.data.items import NLI_LABELS


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        """A repeat or a power makes its whole result at once, before its length could be checked."""
        sizes = [abs(side) if isinstance(side, int | float) else len(side) for side in (left, right)]
        if sizes[0] * sizes[1] > MAX_PROMPT_CHARACTERS or (operator == "**" and sizes[1] > 64):
            raise jinja2.TemplateRuntimeError(f"the result of {operator} is too large")
        return super().call_binop(context, operator, left, right)


_SANDBOX = _Sandbox(undefined=jinja2.StrictUndefined)

Defaults = Callable[[str], dict[str, Any]]
"""From a template's source, the settings that hold where it states none."""


@dataclass(frozen=True)
class Template:
    name: str
    template: str
    about: str = ""
    labels: tuple[str, ...] = ()
    """The verbalizers: the word for each of an item's labels, where those are not the labels themselves."""
    reasoning: bool = False
    stop: tuple[str, ...] = ()
    no_answer: str = "No answer"
    path: Path | None = None

    @property
    def version(self) -> str:
        """Stored runs have it in their signatures, so the parts of this hash must not change."""
        return digest([self.template, self.labels or NLI_LABELS, self.stop, self.no_answer])[:8]

    @cached_property
    def used_fields(self) -> set[str]:
        return meta.find_undeclared_variables(_SANDBOX.parse(self.template))

    def fill(self, fields: Mapping[str, object]) -> str:
        parts, length = [], 0
        try:
            for part in self._compiled.generate(fields):
                parts.append(part)
                if (length := length + len(part)) > MAX_PROMPT_CHARACTERS:
                    raise jinja2.TemplateRuntimeError(f"it has over {MAX_PROMPT_CHARACTERS:,} characters")
        except Exception as error:  # a template is a small program, and can fail in any way
            raise DataError.at(self.path or self.name, f"the prompt cannot be filled in: {error}") from error
        return "".join(parts)

    @cached_property
    def _compiled(self) -> jinja2.Template:
        return _SANDBOX.from_string(self.template)


@cache
def built_in_templates(kind: str) -> tuple[Template, ...]:
    """The prompts that prompts.toml has for a kind, the default first."""
    table = tomllib.loads(files("jawabu.tasks").joinpath("prompts.toml").read_text(encoding="utf-8"))
    return tuple(Template(name, **_with_tuples(entry)) for name, entry in table[kind].items())


def read_template(path: Path, kind: str, fields: Collection[str], defaults: Defaults) -> Template:
    """A user's prompt file, which may `{% set %}` `labels`, `no_answer`, `reasoning` and `stop` as in prompts.toml."""
    if path.stat().st_size > MAX_PROMPT_FILE_BYTES:
        raise DataError.at(path, f"a prompt file may have up to {MAX_PROMPT_FILE_BYTES:,} bytes")
    return parse_template(path.stem, decode(path, path.read_bytes()), path, kind, fields, defaults)


def parse_template(
    name: str, source: str, path: Path, kind: str, fields: Collection[str], defaults: Defaults
) -> Template:
    """A user's prompt that stands in the file `path`. It may use only `fields`."""
    # A line of its own for a setting leaves no empty line in the prompt, and nor does the end of the file.
    source = "\n".join(regex.split(r"\r\n?|\n", source)).rstrip("\n")
    source = regex.sub(r"(?m)^(\{%\s*set\b[^\n]*?)-?%\}(?=[ \t]*$)", r"\1-%}", source)
    try:
        tree = _SANDBOX.parse(source)
        used = meta.find_undeclared_variables(tree)
    except jinja2.TemplateSyntaxError as error:
        raise DataError.at(path, f"not valid Jinja: {error.message}", place=f"line {error.lineno}") from error
    except RecursionError as error:
        raise DataError.at(path, "the template is nested too deeply") from error
    _check_fields(path, kind, tree, used, fields)
    return Template(name, source, path=path, **defaults(source) | _settings(path, tree))


def _check_fields(path: Path, kind: str, tree: nodes.Template, used: set[str], fields: Collection[str]) -> None:
    listing = f"The fields of {kind} are: {', '.join(fields)}."
    for name in tree.find_all(nodes.Name):
        if name.name in used and name.name not in fields:
            guess = did_you_mean(name.name.lower(), fields)
            raise DataError.at(path, f"unknown field {name.name!r}", guess + listing, place=f"line {name.lineno}")
    if not used - {"language"}:
        raise DataError.at(path, "the prompt uses no field of the item", f"Write them in double braces. {listing}")


def _settings(path: Path, tree: nodes.Template) -> dict[str, Any]:
    forms = {"labels": "a list of different words", "reasoning": "true or false", "stop": "a list of strings"}
    forms["no_answer"] = "a string"
    settings = {}
    for node in tree.find_all(nodes.Assign):
        if isinstance(node.target, nodes.Name) and (name := node.target.name) in forms:
            try:
                value: Any = cast(nodes.Expr, node.node).as_const()
            except nodes.Impossible:
                value = None
            words = isinstance(value, list | tuple) and all(isinstance(word, str) and word for word in value)
            valid = {"reasoning": isinstance(value, bool), "no_answer": isinstance(value, str)}.get(name, words)
            if not valid or (name == "labels" and not len(value) == len(set(value)) > 1):
                raise DataError.at(path, f"{name} must be {forms[name]}", place=f"line {node.lineno}")
            settings[name] = value
    return _with_tuples(settings)


def _with_tuples(entry: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in entry.items()}
