"""`jawabu.report`."""

from collections.abc import Callable, Iterable
from pathlib import Path

from jawabu.core.errors import UsageError
from jawabu.core.options import PathName
from jawabu.core.outputs import OutputFile
from jawabu.core.version import __version__
from jawabu.evaluation.afrobench.definition import TITLE as AFROBENCH_TITLE
from jawabu.reporting.document import Document
from jawabu.reporting.folders import RunOrPath, listed, open_runs, paths_of
from jawabu.reporting.formats.csv import to_csv
from jawabu.reporting.formats.html import to_html
from jawabu.reporting.formats.latex import to_latex
from jawabu.reporting.formats.markdown import to_markdown
from jawabu.reporting.items import ItemColumns, items_widget
from jawabu.reporting.labels import counted, counted_languages
from jawabu.reporting.paper import irokobench
from jawabu.reporting.results.report_data import ReportData
from jawabu.reporting.sections import arabicaqa, breakdowns, provenance, questions, sensitivity
from jawabu.reporting.sections.afrobench import afrobench
from jawabu.reporting.sections.checkpoints import checkpoints
from jawabu.reporting.sections.confusion import confusion
from jawabu.reporting.sections.gaps import gaps
from jawabu.reporting.sections.irokobench import paper_notes, published_faults
from jawabu.reporting.sections.languages import by_language
from jawabu.reporting.sections.leaderboard import leaderboard
from jawabu.reporting.sections.outcomes import outcomes
from jawabu.reporting.sections.tokens import tokens

_SECTIONS = (
    afrobench,
    leaderboard,
    provenance.warnings,
    checkpoints,
    arabicaqa.retrievers,
    arabicaqa.readers,
    questions.precision_curves,
    questions.misses,
    questions.kinds_of_question,
    by_language,
    gaps,
    sensitivity.translate_test,
    sensitivity.shots,
    sensitivity.prompts,
    sensitivity.seeds,
    breakdowns.subjects,
    breakdowns.regions,
    breakdowns.web_text,
    confusion,
    outcomes,
    tokens,
    published_faults,
    paper_notes,
    provenance.signatures,
)
_WRITERS: dict[str, Callable[[Document], str]] = {
    ".html": to_html,
    ".htm": to_html,
    ".md": to_markdown,
    ".tex": to_latex,
    ".csv": to_csv,
}
_NAMED_TASKS = 3
_CREDITS = (
    (set(irokobench.TASKS), "IrokoBench is the work of Masakhane, under CC BY-SA 4.0."),
    ({"afrixnli"}, "AfriXNLI is built on XNLI, which is for non-commercial use only (CC BY-NC 4.0)."),
)


def report(
    runs: RunOrPath | Iterable[RunOrPath],
    out: PathName,
    *,
    items: bool = True,
    published: bool = True,
    overwrite: bool = False,
) -> Path:
    """Write a report of one or more runs, and return its path.

    Args:
        runs: Runs or their folders. A folder stands for all the runs in it and in its subfolders.
        out: The file to write. Its suffix chooses the format: .html, .md, .tex or .csv.
        items: Put every prompt and reply in the file. Only HTML can hold them.
        published: Show the papers' results beside those of the runs.
        overwrite: Replace a file that this call did not write from the same runs.
    """
    path = Path(out).expanduser()
    suffix = path.suffix.lower()
    if suffix not in _WRITERS:
        raise UsageError(f"cannot tell a format from the name {path}", "End it with .html, .md, .tex or .csv.")
    given = listed(runs)
    output = OutputFile(path, "report", paths_of(given), overwrite=overwrite)
    columns = ItemColumns() if items and _WRITERS[suffix] is to_html else None
    data = ReportData(open_runs(given), with_published=published, on_records=columns.add if columns else None)
    document = run_document(data)
    output.write_text(to_html(document, items_widget(data, columns)) if columns else _WRITERS[suffix](document))
    return path


def run_document(data: ReportData) -> Document:
    results = data.results
    failed = sum(result.outcomes["failed"] for result in results)
    causes = {"failed": failed, "did not fit the model": sum(result.asked - result.n for result in results) - failed}
    left_out = " and ".join(f"{counted(number, 'item')} {cause}" for cause, number in causes.items() if number)
    incomplete = [model.name for model in data.models if any(run.incomplete for run in model.runs)]
    models = data.models[0].name if len(data.models) == 1 else counted(len(data.models), "model")
    sizes = [
        counted(len(data.runs), "run"),
        counted_languages({result.language for result in results}),
        counted(sum(result.n for result in results), "scored answer"),
    ]
    return Document(
        title=f"{models} on {_tasks_name(data)}",
        summary=f"{', '.join(sizes)}. Last run on {max(run.created for run in data.runs)[:10]}.",
        alert=(
            f"Incomplete: {left_out}, in runs of {', '.join(incomplete)}. They are left out, and "
            "every number that this touches is marked with an exclamation mark."
            if incomplete
            else ""
        ),
        sections=[section for build in _SECTIONS if (section := build(data)).parts],
        footer=" ".join(
            [f"Made with jawabu {__version__}.", *(text for tasks, text in _CREDITS if tasks & set(data.tasks))]
        ),
    )


def _tasks_name(data: ReportData) -> str:
    if all(run.afrobench for run in data.runs):
        return AFROBENCH_TITLE
    if set(data.tasks) == set(irokobench.TASKS):
        return "IrokoBench"
    *first, last = data.tasks
    if len(data.tasks) > _NAMED_TASKS:
        return counted(len(data.tasks), "task")
    return f"{', '.join(first)} and {last}" if first else last
