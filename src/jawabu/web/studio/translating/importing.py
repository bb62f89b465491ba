"""Source files become audited pages, with a translation, imported or waiting, in each of the project's languages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from jawabu.core.errors import DataError
from jawabu.web.studio import limits
from jawabu.web.studio.errors import RefusedError
from jawabu.web.studio.models import Project, State
from jawabu.web.studio.translating import actions, faults, languages, source_fixes
from jawabu.web.studio.translating.alignment import AlignedItem, align, page_texts
from jawabu.web.studio.translating.faults import Fault
from jawabu.web.studio.translating.loading import LoadedFiles, SourceFile
from jawabu.web.studio.translating.models import Original, Part, Target, Translation
from jawabu.web.studio.translating.pages import Texts, paged, row_of
from jawabu.web.studio.translating.source_texts import SourceText


@dataclass
class Import:
    """An import that is read and audited but not yet saved, so that the slow part holds no lock on the database."""

    parts: list[Part] = field(default_factory=list)
    originals: list[Original] = field(default_factory=list)
    translations: list[Translation] = field(default_factory=list)
    targets: dict[str, Target] = field(default_factory=dict)


def prepare(found: LoadedFiles, project: Project | None = None) -> Import:
    """Make the pages of an import. The original is English, or else French, and other languages are translations."""
    prepared = Import()
    files = _by_place(found.files)
    originals = [
        file
        for (task, split, code), file in files.items()
        if code == "eng" or (code == "fra" and (task, split, "eng") not in files)
    ]
    _check_fits(originals, project)
    for task in dict.fromkeys(file.task for file in originals):
        # The test split comes first: it is what a team needs first.
        own = sorted((file for file in originals if file.task == task), key=lambda file: file.split != "test")
        parts = {
            file.split: Part(task=task, split=file.split, kind=file.kind, language=file.language, size=len(file.items))
            for file in own
        }
        pages = list(_pages(own, parts))
        _audit(pages, parts, project)
        parts[own[0].split].notes += [note for name, note in found.notes if name == task]
        for code in dict.fromkeys(code for name, _split, code in files if name == task):
            pairs = [(file, files[key]) for file in own if (key := (task, file.split, code)) in files]
            if pairs := [(source, file) for source, file in pairs if source is not file]:
                target = prepared.targets.setdefault(code, _target(project, code, pairs[0][0].language))
                matched = _matched(pairs, target, parts)
                prepared.translations += [_imported(*page, target) for page in page_texts(pages, matched)]
        prepared.parts += parts.values()
        prepared.originals += pages
    return prepared


def store(prepared: Import, project: Project, user: User) -> str:
    """Store an import, and give a summary of it."""
    languages.lock(project)
    if set(map(str, prepared.parts)).intersection(map(str, Part.objects.filter(project=project))):
        raise RefusedError(_("These files were imported a moment ago."))
    units: list[Part | Original | Translation] = [*prepared.parts, *prepared.originals, *prepared.translations]
    for unit in units:
        unit.project = project
    Part.objects.bulk_create(prepared.parts)
    Original.objects.bulk_create(prepared.originals, batch_size=500)
    Translation.objects.bulk_create(prepared.translations, batch_size=500)
    present = languages.names(project)
    for code in dict.fromkeys(translation.language for translation in prepared.translations):
        if code not in present:
            languages.add(project, prepared.targets[code], user)
    for target in Target.objects.filter(project=project):
        languages.open_translations(target)
    sizes = ", ".join(f"{part}: {part.size}" for part in prepared.parts)
    project.events.create(actor=user, action="imported", comment=sizes)
    said = _("Items imported: %(items)d. Errors that the audit finds: %(errors)d. The page Source has the details.")
    errors = sum(fault.blocks for page in prepared.originals for fault in faults.loaded(page))
    return said % {"items": sum(part.size for part in prepared.parts), "errors": errors}


def _by_place(files: Sequence[SourceFile]) -> dict[tuple[str, str, str], SourceFile]:
    found: dict[tuple[str, str, str], SourceFile] = {}
    kinds: dict[str, str] = {}
    for file in files:
        if found.setdefault((file.task, file.split, file.language), file) is not file:
            remedy = "Put the split and the language in each file's name, as in eng_dev.csv, or import them one by one."
            raise DataError(f"two files would both be {file.task}/{file.split} in {file.language}", remedy)
        if kinds.setdefault(file.task, file.kind) != file.kind:
            raise DataError(f"the files of {file.task} hold different kinds of item", "Import them one by one.")
    return found


def _check_fits(files: Sequence[SourceFile], project: Project | None) -> None:
    stored = list(Part.objects.filter(project=project)) if project else []
    for file in files:
        for part in stored:
            if part.task == file.task and (part.split == file.split or part.kind != file.kind):
                raise DataError(f"the project has {part} already", "Give this set another name or split.")
    if sum(part.size for part in stored) + sum(len(file.items) for file in files) > limits.MAX_ITEMS:
        raise DataError(f"a project can have up to {limits.MAX_ITEMS:,} items", "Import a sample, or fewer splits.")


def _pages(files: Sequence[SourceFile], parts: dict[str, Part]) -> Iterator[Original]:
    for language in dict.fromkeys(file.language for file in files):
        items = [
            (row_of(item, file.split, equation), item)
            for file in files
            if file.language == language
            for item, equation in zip(file.items, file.equations, strict=True)
        ]
        for rows, texts in paged(items):
            part = parts[rows[0]["split"]]
            name = f"{part}/{rows[0]['id']}"
            if len(rows) > limits.MAX_HYPOTHESES:
                raise DataError(f"the premise of {name} has over {limits.MAX_HYPOTHESES} hypotheses", "Keep fewer.")
            yield Original(part=part, name=name, language=language, rows=rows, texts=texts)


def _audit(pages: Sequence[Original], parts: dict[str, Part], project: Project | None) -> None:
    """Audit new pages beside the task's earlier splits, from which an item may have leaked."""
    earlier = Original.objects.filter(project=project, part__task=pages[0].part.task).select_related("part")
    found, notes = faults.source_faults([*pages, *earlier])
    for page, own in zip(pages, found, strict=False):
        page.faults, page.state = faults.dumped(own), source_fixes.state_of(page, own)
    for split, part in parts.items():
        part.notes = notes[split]


def _target(project: Project | None, code: str, source: str) -> Target:
    proposed = languages.proposed(code)
    proposed.source = source
    return Target.objects.filter(project=project, language=code).first() or proposed


def _matched(
    pairs: Sequence[tuple[SourceFile, SourceFile]], target: Target, parts: dict[str, Part]
) -> dict[tuple[str, int], AlignedItem]:
    """Give the aligned items by the source's split and row. Each part gets a note of the rows that have none."""
    matched: dict[tuple[str, int], AlignedItem] = {}
    for source, file in pairs:
        found = align(source, file, target.writing)
        matched |= {(source.split, row): aligned for row, aligned in found.items()}
        if len(found) < max(len(source.items), len(file.items)):
            note = _(
                "%(language)s: rows of the source with no sure counterpart, which wait for a translator: %(source)d. "
                "Rows that were not imported: %(own)d."
            )
            counts = {"source": len(source.items) - len(found), "own": len(file.items) - len(found)}
            parts[source.split].notes.append(note % {"language": target.name, **counts})
    return matched


def _imported(page: Original, texts: Texts, of_the_file: Sequence[Fault], target: Target) -> Translation:
    """Approved, unless it is flagged or lacks a text. It has no author, and so counts as nobody's work.

    It then waits for a translator, but French with only an error on its page goes straight to its coordinator.
    """
    source, is_whole = SourceText(page.language, page.texts), texts.keys() == page.texts.keys()
    translation = Translation(original=page, language=target.language, texts=texts, size=page.size)
    found = faults.joined([*(faults.text_faults(page, texts, source, target) if is_whole else ()), *of_the_file])
    if is_whole and not of_the_file and not any(fault.blocks for fault in found):
        translation.state = State.ACCEPTED
    elif is_whole and not of_the_file and target.language == "fra":
        translation.state = State.SUBMITTED
    fields = actions.derived(translation, source, found) if is_whole else faults.stored_fields(found)
    for name, value in fields.items():
        setattr(translation, name, value)
    return translation
