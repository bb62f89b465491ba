"""The forms for importing a source, describing a language, and typing a page."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext_lazy as _

from jawabu.checks.item_text import nfc
from jawabu.text.languages import get_language, resolve_code
from jawabu.web.studio import limits
from jawabu.web.studio.errors import cleaned
from jawabu.web.studio.files import Files, on_disk
from jawabu.web.studio.forms import FilesForm, ProjectForm, Text
from jawabu.web.studio.limits import MAX_COMMENT_CHARACTERS
from jawabu.web.studio.models import Project
from jawabu.web.studio.translating import importing, languages, loading, scripts
from jawabu.web.studio.translating.models import SOURCE_LANGUAGES, Page
from jawabu.web.studio.translating.pages import stored_text

_CODE = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{2,8})?")
_LONGEST_LETTER = 8  # code points: a digraph with its marks
_LATIN_INPUT = {"dir": "ltr", "autocapitalize": "none", "autocomplete": "off"}


class ImportForm(FilesForm):
    sources = Files(
        label=_("Source files"),
        help_text=_("NLI, choice or maths tables, or a zip file of folders such as eng/test.tsv, or of IrokoBench."),
        required=False,
    )
    hub = forms.BooleanField(label=_("Or download all of IrokoBench from the Hugging Face Hub"), required=False)
    task = forms.SlugField(
        label=_("Name of the set"),
        help_text=_("This and the next two are only needed where the names of the files do not tell."),
        widget=forms.TextInput(_LATIN_INPUT),
        required=False,
        max_length=60,
    )
    split = forms.ChoiceField(
        label=_("Split"), choices=[(name, name) for name in ("", "test", "dev", "val", "train")], required=False
    )
    language = forms.ChoiceField(label=_("Source language"), choices={"": ""} | SOURCE_LANGUAGES, required=False)

    prepared: importing.Import

    def read(self) -> None:
        values = self.cleaned_data
        if bool(values["sources"]) == values["hub"]:
            raise forms.ValidationError(_("Choose either files or the download."))
        naming = loading.Naming(values["task"].lower(), values["split"], values["language"])
        with on_disk(values["sources"]) as paths:
            found = loading.read_uploads(paths, naming) if paths else loading.read_hub()
        self.prepared = importing.prepare(found, self.project)

    def store(self, project: Project, user: User) -> str:
        return importing.store(self.prepared, project, user)


class NewProjectForm(ImportForm, ProjectForm):
    field_order = ("name", "slug", *ImportForm.base_fields)


class LanguageForm(forms.Form):
    name = forms.CharField(label=_("Name"), widget=forms.TextInput({"dir": "auto"}), max_length=60)
    source = forms.ChoiceField(
        label=_("Source language"), help_text=_("Translators see the other one beneath it."), choices=SOURCE_LANGUAGES
    )
    script = forms.ChoiceField(label=_("Script"), choices=scripts.SCRIPTS, required=False)
    letters = forms.CharField(
        label=_("Special letters"),
        help_text=_("Letters, tone marks and signs that a keyboard may lack, with spaces between them: ɖ ɛ ɔ"),
        widget=forms.TextInput({"dir": "auto", "autocapitalize": "none"}),
        required=False,
        max_length=limits.MAX_LETTERS * _LONGEST_LETTER,
    )
    decimal = forms.ChoiceField(label=_("Decimal mark"), choices=scripts.DECIMAL_MARKS, required=False)
    thousands = forms.ChoiceField(label=_("Thousands separator"), choices=scripts.THOUSANDS_SEPARATORS, required=False)

    def __init__(self, project: Project, code: str = "", *values: Any, **options: Any) -> None:
        super().__init__(*values, **options)
        self.project, self.code = project, code

    def clean_letters(self) -> str:
        typed = self.cleaned_data["letters"].replace("◌", " ").replace(",", " ").split()
        letters = dict.fromkeys(map(nfc, typed))
        if len(letters) > limits.MAX_LETTERS or any(len(letter) > _LONGEST_LETTER for letter in letters):
            message = _("Give up to %(count)d letters, with spaces between them.")
            raise forms.ValidationError(message % {"count": limits.MAX_LETTERS})
        return " ".join(letters)

    def clean(self) -> None:
        values = self.cleaned_data
        if values.get("decimal") and values["decimal"] == values.get("thousands"):
            self.add_error("thousands", _("It has to differ from the decimal mark."))
        if values.get("source") == values.get("language", self.code) and "source" in values:
            self.add_error("source", _("A language cannot be its own source."))
        elif values.get("source") in SOURCE_LANGUAGES.keys() - languages.source_languages(self.project):
            self.add_error("source", _("The project has no text in this language. Add it as a language first."))


class NewLanguageForm(LanguageForm):
    language = forms.CharField(
        label=_("Language"),
        help_text=_("Its English name or its ISO 639-3 code, such as Yoruba or fon. The code names its folder."),
        widget=forms.TextInput(_LATIN_INPUT | {"list": "known-languages", "autofocus": True}),
        max_length=60,
    )
    field_order = ("language",)

    def clean_language(self) -> str:
        code = resolve_code(self.cleaned_data["language"])
        if not _CODE.fullmatch(code) or code == "und":
            raise forms.ValidationError(_("Give two or three Latin letters. A variety may follow, as in hau-arab."))
        return get_language(code).code


class FlagForm(forms.Form):
    source = forms.ChoiceField(choices=SOURCE_LANGUAGES, widget=forms.HiddenInput)
    fault = Text(label=_("What is wrong"), max_length=MAX_COMMENT_CHARACTERS)


class SheetForm(forms.Form):
    pages = forms.IntegerField(
        label=_("Pages"),
        help_text=_("A page is one item, or a premise with its hypotheses."),
        min_value=0,
        max_value=limits.MAX_SHEET_PAGES,
    )


class UploadForm(forms.Form):
    sheet = Files(label=_("Your filled spreadsheet"), max_bytes=limits.MAX_SHEET_BYTES)


def typed_texts(
    posted: Mapping[str, Any],
    keys: Iterable[str],
    *,
    required: bool = True,
    longest: int = limits.MAX_TRANSLATION_CHARACTERS,
) -> dict[str, str]:
    """Give the posted texts of a page. Nothing else is read, so no form can change a label, an id or an order."""
    form = forms.Form(posted)
    form.fields = {
        f"text:{key}": Text(label=Page.key_label(key), required=required, max_length=longest) for key in keys
    }
    return {name.removeprefix("text:"): stored_text(text) for name, text in cleaned(form).items()}


def typed_waivers(posted: Mapping[str, Any]) -> dict[str, str]:
    form = forms.Form(posted)
    form.fields = {
        name: Text(label=_("Reason"), required=False, max_length=MAX_COMMENT_CHARACTERS)
        for name in posted
        if name.startswith("waive:")
    }
    return cleaned(form)
