"""The files that the data commands are given, each with its kind, language and split."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from os.path import commonpath
from pathlib import Path

import regex

from jawabu.core.errors import DataError, UsageError
from jawabu.core.options import PathName
from jawabu.data.items import Dataset
from jawabu.data.layout import SPLITS, UNNAMED, DataFile, Folder
from jawabu.data.squad import nested_articles
from jawabu.tasks.benchmarks import Benchmark, benchmarks, is_benchmark_file, read_benchmark
from jawabu.tasks.kinds import find_kind, kind_of, open_qa, open_table, require_kind
from jawabu.tasks.loading import Loading
from jawabu.tasks.locating import open_source, repository_copy
from jawabu.text.languages import named_codes, wanted_codes


def resolve_data(path: PathName, given: Loading) -> tuple[Path, Loading]:
    """Give a path and how to read it. A benchmark's file stands for its data, which is fetched if on the Hub."""
    path = Path(path).expanduser()
    if not is_benchmark_file(path):
        return path, given
    benchmark = read_benchmark(path)
    return benchmark.data_path or _downloaded(benchmark), benchmark.loading(given)


def _downloaded(benchmark: Benchmark) -> Path:
    files = [fetch() for _, _, fetch in open_source(benchmark).files()]
    return Path(commonpath([file.parent for file in files]))


def reported(warnings: Iterable[str]) -> tuple[str, ...]:
    """Log each distinct warning, and give them for the command's result."""
    distinct = tuple(dict.fromkeys(warnings))
    for warning in distinct:
        logging.getLogger("jawabu").warning(warning)
    return distinct


def read_data_file(path: Path, loading: Loading) -> Dataset:
    """Read a file of any kind. The values of its numbers are not used, so either decimal mark will do."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder", "Name one file.")
    table, loading = open_table(path, loading), replace(loading, decimal=".")
    holds_queries = not kind_of(table, loading) and table.find("_id") and table.find("text")  # as BEIR's do
    kind = open_qa.KIND if holds_queries else require_kind(table, loading)
    try:
        return kind.read(table, loading)
    except DataError:
        if loading.kind or not kind.otherwise:
            raise
        return find_kind(kind.otherwise).read(table, loading)


def article_numbers(file: Dataset) -> list[int]:
    """Give, for each question of a nested file, the index of its article, which need not have a title."""
    return [
        number
        for number, article in enumerate(nested_articles(file.table))
        for paragraph in article["paragraphs"]
        for _ in paragraph["qas"]
    ]


def language_of(file: Dataset) -> str:
    """Give a file's language, which is Arabic for unnamed text in its alphabet. Persian and Urdu have more letters."""
    if file.language != UNNAMED:
        return file.language
    text = " ".join(item.texts[-1] for item in file.items[:200])
    letters, of_script = (len(regex.findall(kind, text)) for kind in (r"\p{L}", r"(?=\p{L})\p{Arabic}"))
    return "ara" if 2 * of_script > letters and len(regex.findall("[ء-ي]", text)) > 0.93 * of_script else UNNAMED


def find_files(paths: Iterable[Path], languages: Sequence[str]) -> tuple[list[DataFile], list[str]]:
    """Give the files at these paths, and notes of any left out. `languages` chooses, or names a lone file's."""
    codes = named_codes(languages)
    places: list[DataFile] = []
    notes: list[str] = []
    for path in paths:
        if str(path) in benchmarks() and not path.exists():
            places += _of_benchmark(str(path), languages)
            continue
        if not path.is_dir():
            places.append(DataFile.named(path, codes[0] if len(codes) == 1 else ""))
            continue
        found = _in_folder(path)
        if len(codes) == 1 and all(place.language == UNNAMED for place in found):
            found = [DataFile(place.path, codes[0], place.split) for place in found]
        wanted = chosen_languages(str(path), languages, {place.language for place in found})
        found = [place for place in found if place.language in wanted]
        kept = (
            [place for place in found if place.split in SPLITS]
            or [place for place in found if place.path.suffix.lower() != ".txt"]  # a licence, or notes
            or found
        )
        if others := dict.fromkeys(place.path.name for place in found if place not in kept):
            notes.append(f"{path}: left out, since their names are not a split's: {', '.join(others)}.")
        places += kept
    if not places:
        raise UsageError("no data is named", "Pass a file or a folder.")
    return list({place.path.resolve(): place for place in places}.values()), notes


def _of_benchmark(name: str, languages: Sequence[str]) -> list[DataFile]:
    """Give a benchmark's files, and download only the languages that are wanted."""
    files = open_source(benchmarks()[name]).files()
    wanted = chosen_languages(name, languages, {language for language, _, _ in files})
    return [DataFile(fetch(), language, split) for language, split, fetch in files if language in wanted]


def chosen_languages(name: str, languages: Sequence[str], present: set[str]) -> set[str]:
    """Give those of a data set's languages that --lang chooses. One that it names must be there."""
    chosen = present if not languages or "all" in languages else present.intersection(wanted_codes(languages))
    missing = sorted(set(named_codes(languages)) - present)
    if missing or (present and not chosen):
        lacking = missing[0] if missing else "African language"
        raise UsageError(f"{name} has no {lacking}", f"Choose with --lang from: {', '.join(sorted(present))}.")
    return chosen


def _in_folder(root: Path) -> list[DataFile]:
    for benchmark in benchmarks().values():
        if copy := repository_copy(benchmark, root):
            language = benchmark.languages[0]
            return [DataFile(copy.fetch(files[0]), language, split) for split, files in copy.index[language].items()]
    folder = Folder(root)
    places = [DataFile.named(folder.fetch(name), language) for language, name in folder.files()]
    if not places:
        raise DataError.at(
            root, "this is not one task's folder", "Pass files, or a folder of SPLIT.ext or LANG/SPLIT.ext."
        )
    return places
