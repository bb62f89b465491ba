"""Machine translation, scored by chrF, chrF++ and BLEU. A cell's language is a pair, such as eng-swa."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from jawabu.checks.findings import CHECKS, Finding, Hit
from jawabu.checks.item_text import words
from jawabu.checks.orthography import Orthography
from jawabu.core.errors import DataError, UsageError
from jawabu.data.columns.ids import read_ids
from jawabu.data.columns.spans import cell_structure
from jawabu.data.items import Dataset, Item
from jawabu.data.layout import SPLITS, UNNAMED, known_language
from jawabu.data.tables import Table
from jawabu.metrics.translation import Bleu, Chrf
from jawabu.models.base import Model
from jawabu.models.local.model import CheckpointModel
from jawabu.models.requests import AnyRequest, Origin, Output, cut_at_stop, worst_of
from jawabu.models.translation_styles import Style, style_of
from jawabu.tasks.base import Corpus, Judgement, Prompting, TaskKind
from jawabu.tasks.loading import Column, Loading, column_texts
from jawabu.tasks.options import Options
from jawabu.tasks.templates import Template
from jawabu.text.languages import Language, get_language, named_codes, resolve_code, wanted_codes
from jawabu.text.parsers.free_answer import parse_translation
from jawabu.text.refusals import is_refusal
from jawabu.text.sentences import split_sentences
from jawabu.text.thinking import final_answer

_SOURCE = Column("source", "src", "source_text")
_REFERENCE = Column("reference", "target", "tgt", "ref", "target_text", "translation")
_OBJECT = "translation"
_IN_OBJECT = f"{_OBJECT}."  # as pandas names the columns of such objects

_LANGUAGE_COLUMNS = (("src_lang", "source_lang", "source_language"), ("tgt_lang", "target_lang", "target_language"))
_NO_CODES = ("new", "old", "all", "raw", "set", "mt")
_CODE = r"[a-z]{2,3}(?:_[a-z]{4})?"
_PAIR = re.compile(rf"({_CODE})[-_]({_CODE})")
_WORDS_OF_A_SENTENCE = 6
_TOKEN_COUNTS = ("input_tokens", "output_tokens", "item_tokens", "unknown_tokens")
_SPARE_TOKENS, _TOKENS_PER_CHARACTER = 32, 3  # room for any real translation, and an end to a model that loops

_PROMPTS = (
    Template(
        "default",
        "Translate from {{ source_language }} into {{ target_language }}. Reply with the translation alone.\n"
        "{{ source_language }}: {{ source }}\n{{ target_language }}:",
        "An instruction, then the text under its language's name",
    ),
    Template(
        "bare",
        "{{ source_language }}: {{ source }}\n{{ target_language }}:",
        "The two languages' names alone, for a base model with shots",
    ),
    Template(
        "target-only",
        "Write this in {{ target_language }}, and nothing else.\nText: {{ source }}\n{{ target_language }}:",
        "Does not name the source's language",
    ),
)


def _copies_its_source(item: Item, language: Orthography) -> list[Finding]:
    """Tell whether a reference copies its source. A name or an address is too short to count."""
    source = words(item.fields["source"])
    if len(source) < _WORDS_OF_A_SENTENCE or source != words(item.gold):
        return []
    return [CHECKS["untranslated"].finding(Hit("The reference repeats the source.", [item], "answer"))]


@dataclass(frozen=True)
class Translation(TaskKind[Item]):
    name = "translation"
    layout = "source and reference, a column for each language, or the Hub's translation object"
    columns = (_SOURCE, _REFERENCE)
    checks = (_copies_its_source,)
    metrics = (Chrf("chrf"), Chrf("chrf_pp", word_order=2), Bleu("bleu"))
    prompts = _PROMPTS
    precedence = 70
    own_options = ("to",)
    template_fields = ("source", "source_language", "target_language")
    chats = True
    parallel = False
    untranslatable = ("a source and its reference cannot be translated", "Pass a file of one language.")

    pair: tuple[Language, Language] = field(default_factory=lambda: (get_language(UNNAMED), get_language(UNNAMED)))
    style: Style | None = None
    """How a model that was made to translate is asked. Any other gets a prompt."""
    continues: bool = False
    """Whether the model only continues text, so that its translation ends with its line."""
    verbatim: bool = False
    """Whether the outputs are translations as they stand, as those of a file are."""

    def fits(self, table: Table) -> bool:
        return super().fits(table) or _has_objects(table) or len(_by_language(table, ())) > 1

    def read(self, table: Table, loading: Loading) -> Dataset:
        as_saved = loading.applied_to(table)
        table, wanted = _spread(as_saved) if _has_objects(as_saved) else as_saved, _sides(loading.language)
        columns = _by_language(table, wanted)
        if len(columns) > 1 and not loading.columns.keys() & {*_SOURCE.names, *_REFERENCE.names}:
            # The order of a file's columns is chance, so it is the last thing to choose the direction.
            first = [*(_stated_pair(table, loading) or ()), "eng", "fra", *columns]
            pair = _direction(table, sorted(columns, key=first.index), wanted)
            names = [columns[code] for code in pair]
        else:
            names = [self.locate(column, table) or "" for column in self.columns]
            named = [code for name in names for code, column in columns.items() if column == name]
            own = named if len(named) == 2 else _stated_pair(table, loading) or wanted
            pair = _direction(table, own, wanted)
            names = names if pair == tuple(own) else names[::-1]
        sources, references = (column_texts(table, name) for name in names)
        items = [
            Item(id=id, row=row.number, key=id, fields={"source": source}, answers=(reference,))
            for row, id, source, reference in zip(table.rows, read_ids(table), sources, references, strict=True)
        ]
        return loading.dataset(self.name, as_saved, items, language=UNNAMED if UNNAMED in pair else "-".join(pair))

    def cell_languages(self, offered: Sequence[str] | None, options: Options) -> list[str]:
        """--lang chooses the sources and --to the targets. With neither, each pair goes the way that its files do."""
        sources, targets = wanted_codes(options.languages), wanted_codes(options.to)
        if pairs := [pair for name in sources if UNNAMED not in (pair := _sides(name))]:
            sources, targets = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        if offered is None:
            if sources[1:] or targets[1:]:
                raise UsageError("a single file is scored in one direction", "Give one code each to --lang and --to.")
            return [f"{next(iter(sources), UNNAMED)}-{next(iter(targets), UNNAMED)}"]
        stored = [pair for pair in map(_sides, offered) if UNNAMED not in pair]
        both_ways = [*stored, *(pair[::-1] for pair in stored)] if sources or targets else stored
        chosen = [
            f"{source}-{target}"
            for source, target in dict.fromkeys(both_ways)
            if source in (sources or [source]) and target in (targets or [target])
            if not pairs or (source, target) in pairs
        ]
        named = named_codes([*options.languages, *options.to])
        lacking = [code for code in named if not any(code in (pair, *_sides(pair)) for pair in chosen) and not pairs]
        if lacking or not chosen:
            raise UsageError(
                f"the data has no such pair of languages{f' with {lacking[0]}' if lacking else ''}",
                f"It has: {', '.join(map('-'.join, stored)) or 'no folder such as en-swa'}. "
                "Choose either direction with --lang and --to.",
            )
        return chosen

    def stored_as(self, language: str, stored: Collection[str]) -> str:
        """A pair's folder serves both directions."""
        pair = _sides(language)
        return next((name for sides in (pair, pair[::-1]) for name in stored if _sides(name) == sides), language)

    def for_data(self, dataset: Dataset, options: Options, corpus: Corpus) -> Self:
        source, target = map(get_language, _sides(dataset.language))
        return replace(self, pair=(source, target))

    def for_model(self, model: Model, options: Options) -> Self:
        if self.pair[0].code == UNNAMED and not model.made_elsewhere:
            raise UsageError("the file does not say which languages it has", "Name them with --lang and --to.")
        style = style_of(model.checkpoint) if isinstance(model, CheckpointModel) else None
        if style and (style.is_prompt or (style.takes_prompts and options.given_for_prompts)):
            style = None
        return replace(self, style=style, continues=not model.chats, verbatim=model.verbatim or bool(style))

    def model_notes(self, model: Model) -> list[str]:
        if self.style and not self.style.knows(*self.pair):
            return [f"{model.name} was not trained to translate {self.pair[0].code} to {self.pair[1].code}."]
        return []

    def takes_prompt(self, model: Model) -> bool:
        return self.style is None

    def fields(self, item: Item, template: Template) -> dict[str, object]:
        source, target = (language.english_name for language in self.pair)
        return {**item.fields, "language": source, "source_language": source, "target_language": target}

    def shot_answer(self, item: Item, template: Template) -> str:
        return item.answers[0]

    def max_tokens(self, item: Item, template: Template, model: Model) -> None:
        return None

    def requests(self, item: Item, prompting: Prompting, origin: Origin | None) -> list[AnyRequest]:
        source = item.fields["source"]
        if self.style is None:
            stop = prompting.template.stop or (("\n",) if self.continues and "\n" not in source.strip() else ())
            room = prompting.max_tokens or _SPARE_TOKENS + _TOKENS_PER_CHARACTER * len(source)
            own = replace(prompting, template=replace(prompting.template, stop=stop), max_tokens=room)
            return super().requests(item, own, origin)
        # Such a model was trained on sentences, and silently drops the rest of a longer text.
        asked = [self.style.ask(text.strip(), *self.pair) for text, _ in split_sentences(source) if text.strip()]
        return [
            replace(request, max_tokens=prompting.max_tokens or request.max_tokens, origin=None if place else origin)
            for place, request in enumerate(asked)
        ]

    def join(self, item: Item, outputs: Sequence[Output]) -> Output:
        if len(outputs) == 1:
            return outputs[0]
        worst = worst_of(outputs)
        counts: dict[str, Any] = {name: sum(getattr(output, name) for output in outputs) for name in _TOKEN_COUNTS}
        return replace(worst, text=" ".join((output.text or "").strip() for output in outputs), input=None, **counts)

    def judge(self, item: Item, output: Output, prompting: Prompting) -> Judgement:
        """A refusal counts as an empty translation. One that was cut off is scored as far as it goes."""
        if not self.verbatim and is_refusal(item.fields["source"], output.text or "", self.pair[1].code):
            output = replace(output, status="refused")
        judgement = replace(super().judge(item, output, prompting), details={"source": item.fields["source"]})
        return replace(judgement, outcome="truncated") if output.status == "cut-off" else judgement

    def predict(self, item: Item, output: Output, prompting: Prompting) -> str | None:
        text = "" if output.status == "refused" else output.text or ""
        if not self.verbatim:
            text = cut_at_stop(final_answer(text) or "", prompting.template.stop)
            text = parse_translation(text, item.fields["source"], self.pair[1])
        return text.strip() or None


def _sides(name: str) -> tuple[str, str]:
    """Give the two codes in a name such as en-swa. A name with one code gives the source."""
    if pair := _PAIR.fullmatch(name.lower()):
        return _code(pair[1]), _code(pair[2])
    return known_language([name]) or UNNAMED, UNNAMED


def _stated_pair(table: Table, loading: Loading) -> tuple[str, str] | None:
    """The direction in which a file goes, by its columns of languages, its name, its folder's or its benchmark's."""
    columns = [table.find(*names) for names in _LANGUAGE_COLUMNS]
    if all(columns):
        source, target = ({row.optional_text(column).strip() for row in table.rows} for column in columns)
        if len(source) > 1 or len(target) > 1:
            raise table.error("its rows are of several pairs of languages", "Save each pair in a file of its own.")
        return _code(source.pop()), _code(target.pop())
    path = table.path.absolute()
    for name in (*path.name.split("."), path.parent.name, *(loading.listed if len(loading.listed) == 1 else ())):
        pair = _sides(name)
        if UNNAMED not in pair and known_language(pair) and not {*pair} & {*SPLITS, *_NO_CODES}:
            return pair
    return None


def _code(name: str) -> str:
    """Give the language that a column is named for, also in FLORES's form, such as sentence_swh_Latn."""
    code = resolve_code(name.lower().removeprefix("sentence_"))
    return code.partition("_")[0] if re.fullmatch(_CODE, code) else code


def _has_objects(table: Table) -> bool:
    column = table.find(_OBJECT)
    return column is not None and isinstance(cell_structure(table.rows[0].cells.get(column)), dict)


def _spread(table: Table) -> Table:
    """The table with a column for each language of its translation objects."""
    column, rows, names = table.require(_OBJECT), [], dict[str, str]()
    for row in table.rows:
        texts = cell_structure(row.cells.get(column))
        if not isinstance(texts, dict):
            raise row.error(f"{column!r} is not an object of two languages", 'Write {"en": "...", "swa": "..."}.')
        names |= {_IN_OBJECT + name: _IN_OBJECT + name for name in texts}
        rows.append(replace(row, cells={**row.cells, **{_IN_OBJECT + name: text for name, text in texts.items()}}))
    return replace(table, rows=tuple(rows), columns={**table.columns, **names})


def _by_language(table: Table, wanted: Sequence[str]) -> dict[str, str]:
    """Give the columns that are named for a language, by its code."""
    inner = [name for name in table.columns.values() if name.startswith(_IN_OBJECT)]
    columns: dict[str, str] = {}
    for name in inner or table.columns.values():
        code = _code(name.removeprefix(_IN_OBJECT))
        is_language = known_language([code]) or code in wanted or (inner and re.fullmatch(_CODE, code))
        if is_language and columns.setdefault(code, name) != name:
            raise table.error(f"{columns[code]!r} and {name!r} are both in {code}", "Remove or rename one of them.")
    return columns


def _direction(table: Table, present: Sequence[str], wanted: Sequence[str]) -> tuple[str, str]:
    """Give the source and target languages. One that the user does not name is the file's other language."""
    if tuple(present) == tuple(wanted):
        return wanted[0], wanted[1]
    named = [code for code in wanted if code != UNNAMED]
    others = [code for code in present if code not in named]
    if not set(named) <= set(present) or len(set(named)) < len(named) or (len(named) < 2 < len(present)):
        raise DataError.at(table.path, f"it has {', '.join(present)}", "Choose two of them with --lang and --to.")
    source, target = (others.pop(0) if code == UNNAMED else code for code in wanted)
    return source, target


KIND = Translation()
