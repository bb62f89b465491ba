"""Natural language inference: does the premise entail the hypothesis, contradict it, or neither?"""

from jawabu.data.items import NLI_LABELS, NliItem
from jawabu.tasks.base import Reply, TaskKind
from jawabu.tasks.templates import Template
from jawabu.text.label_reader import read_label


class Nli(TaskKind[NliItem]):
    name = "nli"
    field_names = ("premise", "hypothesis")

    def fields(self, item: NliItem) -> dict[str, object]:
        return {"premise": item.premise, "hypothesis": item.hypothesis}

    def option_words(self, item: NliItem, template: Template) -> tuple[str, ...]:
        return template.labels

    def parse(self, reply: Reply, item: NliItem, template: Template) -> str | None:
        words = dict(zip(NLI_LABELS, template.labels, strict=True))
        return read_label(reply.text, words, reply.language, cut_off=reply.cut_off)
