"""Word problems, answered with a number."""

from jawabu.data.items import MathItem
from jawabu.tasks.base import Reply, TaskKind
from jawabu.tasks.templates import Template
from jawabu.text.lm_eval_rule import lm_eval_match
from jawabu.text.number_reader import read_number


class Math(TaskKind[MathItem]):
    name = "math"
    metrics = ("exact_match", "exact_match_lm_eval")
    field_names = ("question",)
    paper_shots = 8

    def fields(self, item: MathItem) -> dict[str, object]:
        return {"question": item.question}

    def shot_answer(self, item: MathItem, template: Template) -> str:
        return item.solution or (f"The answer is {item.gold}." if template.reasoning else item.gold)

    def parse(self, reply: Reply, item: MathItem, template: Template) -> str | None:
        number = read_number(reply.text, reply.language, cut_off=reply.cut_off)
        return None if number is None else f"{number.normalize() + 0:f}"  # adding zero turns -0 into 0

    def score(self, item: MathItem, prediction: str | None, reply: str) -> dict[str, float]:
        return {
            "exact_match": float(prediction == item.gold),
            "exact_match_lm_eval": float(lm_eval_match(reply, item.gold)),
        }
