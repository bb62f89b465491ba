"""A task's data card, with the header by which the Hub finds its files."""

from collections.abc import Iterator, Mapping, Sequence

import yaml

from jawabu.reporting.formats.markdown import escape
from jawabu.tasks.benchmarks import benchmarks
from jawabu.text.languages import get_language
from jawabu.web.studio import cards
from jawabu.web.studio.models import Project, State
from jawabu.web.studio.translating import languages
from jawabu.web.studio.translating.models import Translation
from jawabu.web.studio.translating.selection import Selection

_HUB_SPLITS = {
    ("afrixnli", "dev"): "validation",
    ("afrimmlu", "val"): "validation",
    ("afrimgsm", "dev"): "train",
}


def card(
    project: Project, selections: Sequence[Selection], row: Mapping[str, object], waivers: int, held_back: Sequence[str]
) -> Iterator[str]:
    """Give the card's blocks. `row` is any exported row, which gives the columns and their types."""
    part = selections[0].part
    codes = list(dict.fromkeys(code for selection in selections for code in selection.languages))
    named = languages.names(project)
    splits = [(one.part.split, ", ".join(one.languages), one.size, one.part.size) for one in selections]
    origins = [
        (code, escape(named.get(code) or get_language(code).name), _origin(project, part.task, code)) for code in codes
    ]
    columns = ", ".join(f"`{name}`" for name in row if name != "id")
    yield f"---\n{yaml.safe_dump(_header(codes, selections, row), sort_keys=False, default_flow_style=None)}---"
    yield f"# {escape(project.name)}: {part.task}"
    if project.model_written:
        yield "A sample. Its items and translations are model-written, and no person has checked them."
    else:
        yield "Each translation made in this project was approved by a coordinator other than its translator."
    legend = f"The other columns are {columns}. {part.task_kind.row_legend}".strip()
    yield f"A row is the same item in every language, with the same `id`. {legend}"
    yield f"    jawabu eval {part.task if part.task in benchmarks() else part.kind} --data {part.task} --model SPEC"
    yield cards.table(["split", "languages", "items", "of the source's"], splits, texts=2)
    yield cards.table(["code", "language", "made from"], origins, texts=3)
    if waivers:
        yield f"Findings of the audit that were waived: {waivers}. `waivers.tsv` has each with its reason."
    if held_back:
        yield f"Approved pages that are left out, since they fail the audit: {escape('; '.join(held_back))}."


def _header(codes: Sequence[str], selections: Sequence[Selection], row: Mapping[str, object]) -> dict[str, object]:
    def files(code: str) -> list[dict[str, str]]:
        parts = [one.part for one in selections if code in one.languages]
        taken = {part.split for part in parts}
        names = [_HUB_SPLITS.get((part.task, part.split), "") for part in parts]
        return [
            {
                "split": name if name and name not in taken else part.split.replace("-", "_"),
                "path": f"data/{code}/{part.split}.tsv",
            }
            for name, part in zip(names, parts, strict=True)
        ]

    def features() -> list[dict[str, str]]:
        return [{"name": name, "dtype": "int64" if isinstance(cell, int) else "string"} for name, cell in row.items()]

    return {
        "language": list(dict.fromkeys(code.partition("-")[0] for code in codes)),
        # Or a column that is empty in one split, as the worked solution is, gets two types and cannot be loaded.
        "dataset_info": [{"config_name": code, "features": features()} for code in codes],
        "configs": [{"config_name": code, "data_files": files(code)} for code in codes],
    }


def _origin(project: Project, task: str, code: str) -> str:
    approved = Translation.objects.filter(
        project=project, language=code, original__part__task=task, state=State.ACCEPTED
    )
    bases = approved.exclude(author=None).order_by().values_list("basis_language", flat=True).distinct()
    origins = [get_language(basis).name for basis in sorted(bases)]
    if approved.filter(author=None).exists():
        origins.append("an imported translation")
    return ", ".join(origins) or "the source"
