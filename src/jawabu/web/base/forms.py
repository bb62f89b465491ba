"""How `{{ form }}` looks."""

from django.forms.renderers import DjangoTemplates


class Renderer(DjangoTemplates):
    form_template_name = "base/form.html"
    field_template_name = "base/field.html"
