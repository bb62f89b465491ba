"""What can be evaluated, as plain data."""

from typing import Any

from jawabu.data.benchmarks import KINDS, benchmarks, groups
from jawabu.tasks.kinds import TASK_KINDS
from jawabu.tasks.templates import built_in_templates
from jawabu.text.languages import all_languages

_LANGUAGE_FACTS = (
    *("code", "name", "two_letter", "other_names", "script", "direction", "family", "branch", "region"),
    *("nllb", "speakers", "web_text_mb", "african"),
)


def list_tasks() -> list[dict[str, Any]]:
    """Each benchmark, group of benchmarks and kind: `name`, `kind`, `description`, `languages` and `prompts`."""
    known = benchmarks()
    rows: list[tuple[str, str | None, str, list[str]]] = []
    for group, members in groups().items():
        languages = sorted({code for member in members for code in known[member].languages})
        rows.append((group, None, f"All of {', '.join(members)}.", languages))
    rows += [(task.name, task.kind, task.description, sorted(task.languages)) for task in known.values()]
    rows += [(kind, kind, f"Your own file, with: {columns}.", []) for kind, columns in KINDS.items()]
    return [
        {"name": name, "kind": kind, "description": description, "languages": languages, "prompts": _prompts(kind)}
        for name, kind, description, languages in rows
    ]


def list_languages() -> list[dict[str, Any]]:
    """The language table."""
    return [{fact: getattr(language, fact) for fact in _LANGUAGE_FACTS} for language in all_languages()]


def _prompts(kind: str | None) -> dict[str, str]:
    if kind not in TASK_KINDS:
        return {}
    return {name: template.about for name, template in built_in_templates(kind).items()}
