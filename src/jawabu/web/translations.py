"""For contributors: keeps the apps' .po and .mo files in step with their code and templates.

    python -m jawabu.web.translations [APP_FOLDER...]

An app's texts are those under its folder, less those of the apps inside it.
"""

import re
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.apps import apps
from django.utils.translation.template import templatize

# As in Django's own catalogues. Babel's rules change between its versions.
_PLURALS = {
    "ar": "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;",
    "fr": "nplurals=2; plural=(n > 1);",
}
LANGUAGES = tuple(_PLURALS)

_KEYWORDS = {**DEFAULT_KEYWORDS, "gettext_noop": None} | {
    f"{name}_lazy": DEFAULT_KEYWORDS[name] for name in ("gettext", "ngettext", "pgettext", "npgettext")
}
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-+.\d]*[a-z%]?|\{\w*\}|</?\w+")
_CREDIT = "# These translations are model-written. No person has reviewed them."


def app_folders() -> list[Path]:
    return [Path(app.path) for app in apps.get_app_configs() if app.name.startswith("jawabu.")]


def update(folder: Path) -> None:
    """Adds new texts to the .po files, drops those that are gone, and compiles."""
    for language in LANGUAGES:
        catalog, path = _merged(folder, language), _po_path(folder, language)
        if len(catalog):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_po_bytes(catalog))
            path.with_suffix(".mo").write_bytes(_mo_bytes(catalog))


def problems(folder: Path) -> Iterator[str]:
    for language in LANGUAGES:
        catalog, path = _merged(folder, language), _po_path(folder, language)
        for message in catalog:
            if message.id and (fault := _fault(message)):
                yield f"{path}: {fault}: {message.id!r}"
        for file, content in ((path, _po_bytes(catalog)), (path.with_suffix(".mo"), _mo_bytes(catalog))):
            if (file.read_bytes() != content) if file.exists() else len(catalog):
                yield f"{file} is out of date. Run: make translations"


def _fault(message: Message) -> str | None:
    sources, targets = _forms(message.id), _forms(message.string or "")
    if not all(targets):
        return "not translated"
    wanted = set(_PLACEHOLDER.findall(" ".join(sources)))
    found = [set(_PLACEHOLDER.findall(target)) for target in targets]
    # A plural form may say "two" in a word, but the last one has every placeholder.
    return None if found[-1] == wanted and all(one <= wanted for one in found) else "other placeholders or tags"


def _forms(text: str | tuple[str, ...] | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else list(text)


def _merged(folder: Path, language: str) -> Catalog:
    path = _po_path(folder, language)
    old = read_po(BytesIO(path.read_bytes())) if path.exists() else Catalog()
    catalog = Catalog(locale=language)
    catalog.mime_headers = [("Plural-Forms", _PLURALS[language])]
    for text, context in _texts(folder):
        known = old.get(text, context)
        blank = "" if isinstance(text, str) else ("",) * catalog.num_plurals
        same = known is not None and _forms(known.id) == _forms(text) and not known.fuzzy
        catalog.add(text, known.string if known and same else blank, context=context)
    return catalog


def _texts(folder: Path) -> Iterator[tuple[str | tuple[str, ...], str | None]]:
    inner = [other for other in app_folders() if folder in other.parents]
    for path in sorted([*folder.rglob("*.py"), *folder.rglob("*.html")]):
        if not any(path.is_relative_to(other) for other in inner):
            source = path.read_text(encoding="utf-8")
            if path.suffix == ".html":
                source = re.sub(r"(?m)^[ \t]+", "", templatize(source))
            for _line, text, _comments, context in extract("python", BytesIO(source.encode()), _KEYWORDS):
                yield text, context


def _po_path(folder: Path, language: str) -> Path:
    return folder / "locale" / language / "LC_MESSAGES" / "django.po"


def _po_bytes(catalog: Catalog) -> bytes:
    """With a header that has no date in it, so that it changes only when a text does."""
    body = BytesIO()
    write_po(body, catalog, width=0, omit_header=True, no_location=True)
    header = "".join(f'"{line}\\n"\n' for line in _header(catalog))
    return f'{_CREDIT}\nmsgid ""\nmsgstr ""\n{header}\n'.encode() + body.getvalue().rstrip() + b"\n"


def _mo_bytes(catalog: Catalog) -> bytes:
    class Undated(Catalog):
        def __iter__(self) -> Iterator[Message]:
            yield Message("", "".join(f"{line}\n" for line in _header(catalog)))
            yield from (message for message in catalog if message.id and not _fault(message))

    compiled, undated = BytesIO(), Undated(locale=catalog.locale)
    undated.mime_headers = catalog.mime_headers
    write_mo(compiled, undated)
    return compiled.getvalue()


def _header(catalog: Catalog) -> list[str]:
    return [
        f"Language: {catalog.locale}",
        "Content-Type: text/plain; charset=UTF-8",
        f"Plural-Forms: {_PLURALS[str(catalog.locale)]}",
    ]


if __name__ == "__main__":
    import os

    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "jawabu.web.settings"
    django.setup()
    chosen = [Path(name).resolve() for name in sys.argv[1:]] or app_folders()
    for one in chosen:
        update(one)
    sys.exit("\n".join(problem for one in chosen for problem in problems(one)) or None)
