"""Carry out a retrieval plan: search, judge, and add to the run."""

from collections.abc import Iterator, Sequence

from jawabu.core.hashing import digest
from jawabu.core.progress import progress
from jawabu.data.items import RetrievalItem
from jawabu.data.questions.rows import some_of
from jawabu.evaluation.execute import Tally
from jawabu.evaluation.records import Cell, ItemRecord, Ranking, Result
from jawabu.evaluation.retrieval.plan import RetrievalCell, RetrievalPlan
from jawabu.evaluation.run import Run, RunWriter
from jawabu.evaluation.scoring import summarise
from jawabu.evaluation.settings import Settings
from jawabu.tasks.retrieval import Judgement


def execute_retrieval(plan: RetrievalPlan, settings: Settings, writer: RunWriter) -> Run:
    tally, warnings = Tally(writer), list(plan.warnings)
    languages = {one.cell.language for one in plan.cells}
    for one in plan.cells:
        cell = one.cell
        place = cell.task + f" {cell.language}" * (len(languages) > 1)
        records = _search(one, f"{place}, {cell.prompt}")
        result = summarise(cell, records, one.kind.metrics, one.conditions(), one.kind.name, one.questions.origin)
        tally.add(records, result)
        warnings += [f"{place}: {line}" for line in (*one.ranker.warnings(), *_doubts(result, records))]
    return tally.finish(plan.model, settings, list(dict.fromkeys(warnings)), {})


def _search(plan: RetrievalCell, label: str) -> list[ItemRecord]:
    items, cell = plan.questions.items, plan.cell
    records = {}
    with progress(label, len(items)) as advance:
        for item in plan.ranker.retrieve(items, plan.kind.top_k):
            records[item.id] = _record(cell, item, plan.kind.judge(item))
            advance(1)
    return [records[item.id] for item in items]


def _record(cell: Cell, item: RetrievalItem, judgement: Judgement) -> ItemRecord:
    best = item.passages[0] if item.passages else None
    return ItemRecord(
        **vars(cell),
        id=item.id,
        key=item.key,
        wording=digest(item.texts)[:8] if item.question and not item.translated_question else None,
        input=item.question,
        output="\n".join(filter(None, [best.title, best.text])) if best else "",
        prediction=best.id if best else None,
        gold=item.gold,
        outcome="correct" if judgement.correct else "wrong",
        scores=judgement.scores,
        groups=tuple(filter(None, [item.answer_type, item.difficulty])),
        ranking=Ranking(
            ids=tuple([passage.id for passage in item.passages]),
            scores=tuple([None if one.score is None else round(one.score, 4) for one in item.passages]),
            answer_ranks=judgement.answer_ranks,
            gold_ids=item.passage_ids if item.judged else None,
            gold_ranks=judgement.gold_ranks,
        ),
    )


def _doubts(result: Result, records: Sequence[ItemRecord]) -> Iterator[str]:
    rankings = {record.id: record.ranking for record in records if record.ranking}
    answered = sum(ranking.answer_ranks is not None for ranking in rankings.values())
    judged = sum(ranking.gold_ranks is not None for ranking in rankings.values())
    if result.counts:
        yield (
            f"of {result.n:,} questions, top-k accuracy is over the {answered:,} with answers, "
            f"and recall, MRR and nDCG are over the {judged:,} with gold passages."
        )
    empty = [id for id, ranking in rankings.items() if not ranking.ids]
    if empty and result.conditions["retriever"] != "file":
        yield f"{result.prompt} finds no passage for {len(empty):,} of {result.n:,} questions ({some_of(empty)})."
    if judged and not any(ranking.gold_ranks for ranking in rankings.values()):
        gold = [id for ranking in rankings.values() for id in ranking.gold_ids or ()]
        ranked = next((ranking.ids for ranking in rankings.values() if ranking.ids), ())
        if gold and ranked:
            yield f"no gold passage ({some_of(gold)}) is among those ranked ({some_of(ranked)})."
