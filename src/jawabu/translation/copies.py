"""`jawabu.translate`: a translated copy of a data set, with the same columns."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from jawabu.core.cluster import running_on
from jawabu.core.errors import DataError, UsageError
from jawabu.core.options import PathName, check_positive, words
from jawabu.core.outputs import OutputFile
from jawabu.core.progress import progress_shown
from jawabu.core.records import JsonRecord
from jawabu.data.files.formats import COMPRESSED_SUFFIXES
from jawabu.data.items import Dataset, Item
from jawabu.data.layout import ANY_LANGUAGE, Folder, language_in_name
from jawabu.data.tables.writing import check_writable, write_table
from jawabu.models.cache import Cache
from jawabu.models.fingerprint import fingerprint
from jawabu.models.options import ModelOptions
from jawabu.models.serving import Server
from jawabu.tasks.benchmarks import loading_for
from jawabu.tasks.kinds import find_kind, is_stray, read_translatable
from jawabu.tasks.loading import Loading, given_loading
from jawabu.tasks.options import Pairs, check_cache_options
from jawabu.text.languages import resolve_code
from jawabu.translation.items import problem_lines, sources_of, translated
from jawabu.translation.translator import DEFAULT_TRANSLATOR, Translator

_log = logging.getLogger("jawabu")


@dataclass(frozen=True)
class TranslatedCopy(JsonRecord):
    files: tuple[Path, ...]
    """Those that were written. A file with a failed item is not, so that none holds half a translation."""
    items: int
    failed: int
    warnings: tuple[str, ...]
    usage: dict[str, int]


class _Place(NamedTuple):
    language: str
    source: Path
    copy: Path


def translate(
    path: PathName,
    model: Any = DEFAULT_TRANSLATOR,
    *,
    to: str,
    out: PathName,
    languages: str | Iterable[str] | None = None,
    column: Pairs = None,
    encoding: str | None = None,
    limit: int | None = None,
    dtype: str | None = None,
    device: str | None = None,
    trust_remote_code: bool = False,
    base_url: str | None = None,
    api_key_env: str | None = None,
    concurrency: int | None = None,
    requests_per_minute: float | None = None,
    cluster: Any = None,
    cache: bool = True,
    refresh_cache: bool = False,
    overwrite: bool = False,
    progress: bool = True,
) -> TranslatedCopy:
    """Write a translated copy of a file, or of a folder of LANG/SPLIT.ext. The same call again resumes it.

    Args:
        path: A file, or one task's folder of LANG/SPLIT.ext.
        model: A translation or chat model, as a spec such as "hf:NAME" or as a function from prompts to replies.
        to: The language to translate into.
        out: The copy: a file, whose ending gives the format, or a folder.
        languages: The language of the file, or those of the folder's languages to translate.
        column: Your file's names for the columns, as in {"text": "headline"}.
        encoding: The encoding of text files, such as cp1256. By default it is detected.
        limit: Translate only the first rows of each file.
        dtype: The number type of the weights. The default is float32 on a CPU, and else the checkpoint's.
        device: cpu, cuda, cuda:N or mps. The default is the best that there is.
        trust_remote_code: Run code that comes with the model.
        base_url: The address of a compatible server, for a hosted model.
        api_key_env: The environment variable that holds a hosted model's key.
        concurrency: The number of requests that a hosted model gets at a time.
        requests_per_minute: Never send requests faster than this.
        cluster: local:N for N workers on this machine, a Dask scheduler's address, or a Dask cluster.
        cache: Keep the translations, and reuse them.
        refresh_cache: Ask the model again, and replace its translations in the cache.
        overwrite: Replace a file that another job wrote, or that was edited since.
        progress: Show progress on standard error.
    """
    check_positive(limit=limit, concurrency=concurrency, requests_per_minute=requests_per_minute)
    check_cache_options(cache=cache, refresh_cache=refresh_cache)
    target, loading = resolve_code(to), given_loading(column, encoding=encoding)
    places, warnings = _places(Path(path).expanduser(), Path(out).expanduser(), words(languages), target, loading)
    job = f"translate to {target} with {model if isinstance(model, str) else fingerprint(model)}"
    outputs = [OutputFile(place.copy, job, [place.source], overwrite=overwrite) for place in places]
    files = [_read(place, loading, limit) for place in places]
    options = ModelOptions(
        dtype=dtype,
        device=device,
        trust_remote_code=trust_remote_code,
        base_url=base_url,
        api_key_env=api_key_env,
        concurrency=concurrency,
        requests_per_minute=requests_per_minute,
    )
    with ExitStack() as stack:
        stack.enter_context(progress_shown(progress))
        stack.enter_context(running_on(cluster))
        translator = stack.enter_context(closing(Translator(model, options)))
        server = Server(stack.enter_context(closing(Cache())) if cache else None, refresh=refresh_cache)
        sources = (source for file in files for source in sources_of(file.items, file.language))
        translations = translator.translate(sources, target, server)
        warnings += translator.warnings()
    done = [[translated(item, file.language, translations) for item in file.items] for file in files]
    written = []
    for file, output, items in zip(files, outputs, done, strict=True):
        if errors := [item.error for item in items if item.error]:
            warnings.append(
                f"{output.path} is not written: {len(errors):,} of {len(items):,} items failed ({errors[0]}). "
                "The same command asks again where no reply came. "
                "What a model has refused needs --refresh-cache, or another --model."
            )
        else:
            with output.writing() as copy:
                write_table(copy, _rows(file, [item.item for item in items]))
            written.append(copy)
    everything = [item for items in done for item in items]
    warnings += problem_lines(item for item in everything if not item.error)
    for warning in warnings:
        _log.warning(warning)
    failed = sum(bool(item.error) for item in everything)
    return TranslatedCopy(tuple(written), len(everything), failed, tuple(warnings), dict(server.usage))


def _read(place: _Place, loading: Loading, limit: int | None) -> Dataset:
    data = read_translatable(place.source, replace(loading_for(place.source, loading), language=place.language))
    return replace(data, items=data.items[:limit])


def _rows(file: Dataset, items: Sequence[Item]) -> list[dict[str, object]]:
    """Give the file's rows again, with the texts of `items` and everything else as it was."""
    table, kind = file.table, find_kind(file.kind)
    return [
        {name: table.rows[item.row - 1].cells.get(name) for name in table.columns.values()}
        | kind.changed_cells(table, original, item)
        for original, item in zip(file.items, items, strict=True)
    ]


def _places(
    path: Path, out: Path, languages: tuple[str, ...], target: str, loading: Loading
) -> tuple[list[_Place], list[str]]:
    """Give the files to translate, and warnings of what is left out."""
    codes = [resolve_code(name) for name in languages if name != "all"]
    if path.is_dir():
        places, strays = _in_folder(path, out, codes, target, loading)
    else:
        places, strays = [_Place(ANY_LANGUAGE, path, out / _plain_name(path.name) if out.is_dir() else out)], []
    files = []
    for code, source, copy in places:
        if code == ANY_LANGUAGE and len(codes) != 1:
            raise UsageError(f"the language of {source} is not known", "Name it with --lang.")
        language = code or codes[0]
        if language == target:
            raise UsageError(f"{source} is already in {target}", "Choose another language with --to.")
        check_writable(copy)
        files.append(_Place(language, source, copy))
    if not files:
        raise UsageError(f"all of {path} is already in {target}", "Choose another language with --to.")
    return files, [f"{stray} is left out: it is not a table of any kind of task." for stray in strays]


def _in_folder(
    root: Path, out: Path, codes: list[str], target: str, loading: Loading
) -> tuple[list[_Place], list[Path]]:
    """Give the files to translate, and those that hold no data."""
    folder = Folder(root)
    found = [_Place(code, folder.fetch(name), out / _plain_name(name)) for code, name in folder.files()]
    strays = [place.source for place in found if is_stray(place.source, loading)]
    found = [place for place in found if place.source not in strays]
    if not found:
        raise DataError.at(root, "there is no data here", "Pass a file, or one task's folder of LANG/SPLIT.ext.")
    named = [place._replace(language=place.language or language_in_name(place.source)) for place in found]
    if len({place.language for place in named} - {ANY_LANGUAGE}) > 1:  # as in eng.jsonl and swa.jsonl
        found = named
    present = sorted({place.language for place in found})
    if ANY_LANGUAGE not in present and (missing := set(codes) - set(present)):
        raise UsageError(f"{root} has no {min(missing)}", f"Choose with --lang from: {', '.join(present)}.")
    wanted = {ANY_LANGUAGE, *(codes or set(present) - {target})}
    places = [place for place in found if place.language in wanted]
    if target != "eng" and len({place.language for place in places} - {ANY_LANGUAGE}) == 1:
        # A new language of the benchmark. English copies keep their source's code, as the authors' do.
        places = [place._replace(copy=out / target / place.copy.name) for place in places]
    return places, strays


def _plain_name(name: str) -> Path:
    """Drop the suffix of a compressed file, since a copy is not compressed."""
    path = Path(name)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path
