from django.utils.translation import gettext_lazy as _

from jawabu.web.studio.workflows import Role

SELECTOR = Role("selector", _("Selector"), _("Keeps or rejects paragraphs."))
WRITER = Role("writer", _("Writer"), _("Writes questions, and selects their answers."))
REVIEWER = Role("reviewer", _("Reviewer"), _("Accepts, corrects, rejects or returns questions."))
EXPERT = Role("expert", _("Expert"), _("Labels accepted questions: the type of answer, and whether they stand alone."))
RATER = Role(
    "rater", _("Rater"), _("Scores a random sample, without seeing the others' scores."), includes_managers=False
)
