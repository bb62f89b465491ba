"""The forms of a project of questions."""

from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from jawabu.data.qa_labels import ANSWER_TYPES
from jawabu.text.languages import resolve_code
from jawabu.web.studio import limits
from jawabu.web.studio.files import Files, on_disk, without_folders
from jawabu.web.studio.forms import CommentForm, FilesForm, ProjectForm, Text, VersionedForm
from jawabu.web.studio.limits import MAX_COMMENT_CHARACTERS
from jawabu.web.studio.models import Project
from jawabu.web.studio.questions.importing import DEFAULT_ARTICLES, Sample, draw_articles, store
from jawabu.web.studio.questions.models import CRITERIA, SCORES, Setup

GUIDELINES = _(
    "Ask for a fact or an explanation that the paragraph gives.\n\n"
    'Name what you ask about, so that the question is clear without the paragraph: not "he" or "this city".\n\n'
    "Use your own words, as if you were asking a person. Do not copy the paragraph's.\n\n"
    "Select the shortest complete answer: a name, a date or a number where that is enough, and at most eight "
    "sentences.\n\n"
    "Now and then, ask something on the same subject that the paragraph does not answer, and mark it as unanswerable."
)
_LARGEST_NUMBER = 2**31 - 1


class ImportForm(FilesForm):
    corpus = Files(
        label=_("Articles"),
        help_text=_(
            "Text, Word, PDF, HTML, a table with a column named text, SQuAD, Wikipedia, or an archive of these."
        ),
    )
    articles = forms.IntegerField(
        label=_("Articles to draw at random"),
        help_text=_("If the files have fewer, all are taken."),
        initial=DEFAULT_ARTICLES,
        min_value=1,
        max_value=limits.MAX_IMPORT_ARTICLES,
    )
    per_article = forms.IntegerField(
        label=_("Most paragraphs from one article"),
        help_text=_("Leave it empty for all that have 20 to 500 words."),
        required=False,
        min_value=1,
    )
    seed = forms.IntegerField(
        label=_("Seed"), help_text=_("The same seed draws the same articles."), initial=0, required=False
    )
    encoding = forms.CharField(
        label=_("Encoding"),
        help_text=_("Only for files that are not UTF-8, such as cp1256."),
        widget=forms.TextInput({"dir": "ltr"}),
        required=False,
        max_length=30,
    )

    sample: Sample

    def read(self) -> None:
        setup = self.project.setup if self.project else None
        options = {name: self.cleaned_data[name] for name in ("articles", "per_article", "seed", "encoding")}
        given = {name: value for name, value in options.items() if value}
        with on_disk(self.cleaned_data["corpus"]) as paths:
            language = setup.language if setup else self.cleaned_data["language"]
            self.sample = draw_articles(paths, language, setup=setup, **given) if paths else Sample([], 0, [])
        self.sample.notes[:] = [without_folders(note, paths) for note in self.sample.notes]

    def store(self, project: Project, user: User) -> str:
        return store(self.sample, project.setup, user, [file.name for file in self.cleaned_data["corpus"]])


class QuestionsProjectForm(ImportForm, ProjectForm):
    language = forms.CharField(
        label=_("Language of the articles"),
        help_text=_("Its English name or its code, such as Arabic, swa or tiv."),
        widget=forms.TextInput({"dir": "ltr"}),
        initial="Arabic",
        max_length=60,
    )
    field_order = ("name", "slug", "language", "corpus", "articles", "per_article", "seed", "encoding")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["guidelines"].initial = GUIDELINES
        self.fields["corpus"].required = False

    def clean_language(self) -> str:
        code = resolve_code(self.cleaned_data["language"])
        if not (code.isascii() and code.isalpha() and len(code) in (2, 3)):
            raise forms.ValidationError(gettext("jawabu does not know this name. Give the language's ISO 639-3 code."))
        return code

    def store(self, project: Project, user: User) -> str:
        Setup.objects.create(project=project, language=self.cleaned_data["language"])
        return super().store(project, user) if self.sample.articles else ""


class SetupForm(forms.Form):
    aim = forms.IntegerField(
        label=_("Questions for each paragraph"),
        help_text=_("After this many, the next paragraph opens. A writer may write more or fewer."),
        min_value=1,
        max_value=limits.MAX_QUESTIONS_PER_PARAGRAPH,
    )
    waits_for_selector = forms.BooleanField(
        label=_("Writers get only paragraphs that a selector has kept"), required=False
    )


class DraftForm(forms.Form):
    text = Text(label=_("Question"), required=False, max_length=limits.MAX_QUESTION_CHARACTERS)
    answer = Text(label=_("Answer"), required=False, max_length=limits.MAX_PARAGRAPH_CHARACTERS)
    start = forms.IntegerField(required=False, min_value=0, widget=forms.HiddenInput)
    unanswerable = forms.BooleanField(required=False)


class ScreenForm(VersionedForm):
    decision = forms.ChoiceField(choices=[("keep", ""), ("reject", "")], widget=forms.HiddenInput)
    comment = Text(label=_("Reason"), required=False, max_length=MAX_COMMENT_CHARACTERS)


class CheckedForm(CommentForm):
    how_checked = Text(label=_("How it was checked"), required=False, max_length=MAX_COMMENT_CHARACTERS)


class LabelForm(CheckedForm):
    answer_type = forms.ChoiceField(label=_("Type of answer"), choices=[(name, name) for name in ANSWER_TYPES])
    open_domain = forms.TypedChoiceField(
        label=_("Stands alone"), choices=[("yes", ""), ("no", "")], coerce=lambda choice: choice == "yes"
    )


class RatingForm(forms.Form):
    edition = forms.IntegerField(min_value=1, max_value=_LARGEST_NUMBER, widget=forms.HiddenInput)
    version = forms.IntegerField(min_value=0, max_value=_LARGEST_NUMBER, widget=forms.HiddenInput)

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        for name, (label, _meaning) in CRITERIA.items():
            self.fields[name] = forms.IntegerField(label=label, min_value=SCORES[0], max_value=SCORES[-1])


class SampleForm(forms.Form):
    size = forms.IntegerField(
        label=_("Size of the sample"),
        help_text=_("Drawn from the accepted questions that have an answer. A larger size later adds to it."),
        min_value=1,
        max_value=limits.MAX_RATED_QUESTIONS,
    )
