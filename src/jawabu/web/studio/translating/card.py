"""A task's data card, with the header by which the Hub finds its files."""

import re
from collections.abc import Sequence

import yaml

from jawabu.data.benchmarks import benchmarks
from jawabu.text.languages import get_language
from jawabu.web.studio.models import Project, State
from jawabu.web.studio.translating.models import Target, Translation
from jawabu.web.studio.translating.selection import Selection

_COLUMNS = {
    "nli": "`premise`, `hypothesis` and `label` (0 entailment, 1 neutral, 2 contradiction)",
    "choice": "`subject`, `question`, `choices` (a list) and `answer` (a letter)",
    "math": "`question`, `answer` (the worked solution, if any), `answer_number` and `equation_solution`",
}
_HUB_SPLITS = {
    ("afrixnli", "dev"): "validation",
    ("afrimmlu", "val"): "validation",
    ("afrimgsm", "dev"): "train",
}
_MARKUP = re.compile(r"[\\`*_\[\]<>|&#]")


def card(project: Project, selections: Sequence[Selection], columns: Sequence[str], waivers: int) -> str:
    part = selections[0].part
    codes = list(dict.fromkeys(code for selection in selections for code in selection.languages))
    targets = {target.language: target for target in Target.objects.filter(project=project)}
    lines = [
        f"---\n{yaml.safe_dump(_header(codes, selections, columns), sort_keys=False, default_flow_style=None)}---\n",
        f"# {_plain(project.name)}: {part.task}\n",
        "A sample. Its items and translations are model-written, and no person has checked them.\n"
        if project.model_written
        else "Each translation made in this project was approved by a coordinator other than its translator.\n",
        f"A row is the same item in every language, with the same `id`. The other columns are {_COLUMNS[part.kind]}.\n",
        f"    jawabu eval {part.task if part.task in benchmarks() else part.kind} --data {part.task} --model SPEC\n",
        "| split | items | of the source's | languages |\n| --- | --- | --- | --- |",
        *(f"| {one.part.split} | {one.size} | {one.part.size} | {', '.join(one.languages)} |" for one in selections),
        "\n| code | language | made from |\n| --- | --- | --- |",
        *(
            f"| {code} | {_plain(targets[code].name) if code in targets else get_language(code).name} "
            f"| {_origin(project, part.task, code)} |"
            for code in codes
        ),
        "",
    ]
    if waivers:
        lines.append(f"Findings of the audit that were waived: {waivers}. `waivers.tsv` has each with its reason.\n")
    lines.append(f"## Licence and credit\n\n{_plain(project.licence) or 'Not stated.'}\n")
    return "\n".join(lines)


def _header(codes: Sequence[str], selections: Sequence[Selection], columns: Sequence[str]) -> dict[str, object]:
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
        return [{"name": name, "dtype": "int64" if name == "label" else "string"} for name in columns]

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


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
