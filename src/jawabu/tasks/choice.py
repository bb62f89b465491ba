"""Multiple choice, answered with a letter."""

from jawabu.data.items import ChoiceItem
from jawabu.tasks.base import Reply, TaskKind
from jawabu.tasks.templates import Template
from jawabu.text.choice_reader import read_choice


class Choice(TaskKind[ChoiceItem]):
    name = "choice"
    field_names = ("question", "choices", "lettered", "subject")

    def fields(self, item: ChoiceItem) -> dict[str, object]:
        return {
            "question": item.question,
            "choices": item.choices,
            "lettered": tuple(zip(item.options, item.choices, strict=True)),
            "subject": item.subject.replace("_", " "),
        }

    def parse(self, reply: Reply, item: ChoiceItem, template: Template) -> str | None:
        index = read_choice(reply.text, item.choices, reply.language, cut_off=reply.cut_off)
        return None if index is None else item.options[index]
