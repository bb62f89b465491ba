"""The fields and forms that both workflows build on."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.text import slugify
from django.utils.translation import gettext_lazy as _

from jawabu.core.errors import JawabuError
from jawabu.web.studio.limits import MAX_COMMENT_CHARACTERS, MAX_GUIDELINE_CHARACTERS
from jawabu.web.studio.models import Project


class Text(forms.CharField):
    """A field for text in any script. It undoes the CRLF as which browsers send every line end."""

    def __init__(self, *, rows: int = 2, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": rows, "dir": "auto"}), **options)

    def to_python(self, value: Any) -> str:
        return str(super().to_python(value)).replace("\r\n", "\n")


class VersionedForm(forms.Form):
    version = forms.IntegerField(min_value=1, widget=forms.HiddenInput)


class CommentForm(VersionedForm):
    comment = Text(label=_("Comment"), required=False, max_length=MAX_COMMENT_CHARACTERS)


class SettingsForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100, widget=forms.TextInput({"dir": "auto"}))
    guidelines = Text(
        label=_("Guidelines"),
        help_text=_("Shown beside the work."),
        rows=10,
        required=False,
        max_length=MAX_GUIDELINE_CHARACTERS,
    )
    licence = forms.CharField(
        label=_("Licence and credit"),
        help_text=_("For the data card: where the text comes from, and the terms on which you share the result."),
        widget=forms.TextInput({"dir": "auto"}),
        required=False,
        max_length=500,
    )


class FilesForm(forms.Form):
    """A workflow's form for importing files. Cleaning it reads them, so the slow part holds no lock on the database."""

    project: Project | None = None
    """The project that gets the files, unless it is a new one."""

    def clean(self) -> None:
        try:
            if not self.errors:
                self.read()
        except JawabuError as error:
            raise forms.ValidationError(str(error)) from error

    def read(self) -> None:
        raise NotImplementedError

    def store(self, project: Project, user: User) -> str:
        """Store what was read, and give a summary of it."""
        raise NotImplementedError


class ProjectForm(FilesForm, SettingsForm):
    """The form for a new project. A workflow combines it with its own form for importing files."""

    slug = forms.SlugField(
        label=_("Short name"),
        help_text=_(
            "For addresses and commands: Latin letters, digits and hyphens. By default it comes from the name."
        ),
        widget=forms.TextInput({"dir": "ltr"}),
        required=False,
        max_length=60,
    )

    def clean_slug(self) -> str:
        slug = (self.cleaned_data["slug"] or slugify(self.cleaned_data.get("name", ""))[:60]).lower()
        if not slug and "name" in self.cleaned_data:
            raise forms.ValidationError(_("The name has no Latin letters, so give a short name."))
        if Project.objects.filter(slug=slug).exists():
            raise forms.ValidationError(_("Another project has this short name."))
        return str(slug)
