import re

import pytest
from commands import write_csv

import jawabu
from jawabu.reporting.paper import irokobench
from jawabu.text.languages import african_codes


def test_every_row_of_cells_is_as_the_paper_prints_it(shared):
    printed, table = [], 0
    for line in (shared / "papers" / "irokobench.txt").read_text(encoding="utf-8").splitlines():
        table = int(found[1]) if (found := re.match(r"Table (\d+):", line)) else table
        cells = line.split("\t")
        if len(cells) == 20 and cells[0] != "Model":
            printed.append((table, [float(cell) for cell in cells[1:] if cell]))
    ours = [(row.table, [*row.cells.values(), row.average]) for row in irokobench.printed_rows() if row.table != 2]
    assert ours == printed


def test_averages_that_their_cells_do_not_give():
    found = {(one.model, one.task, one.setting): one for one in irokobench.disagreements() if one.task}
    slip = found["GPT-4 Turbo", "afrimmlu", "in-language"]
    assert (slip.printed, slip.printed_in, round(slip.computed, 1)) == (50.9, (2, 3, 9), 46.8)
    between_tables = found["GPT-3.5 Turbo", "afrimgsm", "translate-test"]
    assert (between_tables.printed, between_tables.printed_in) == (19.3, (2,))
    assert not any(task == "afrixnli" for _, task, _ in found)


def test_table_11_repeats_a_row_for_seven_models():
    rows = irokobench.repeated_rows()
    assert {(row.table, row.setting, row.cells["fra"]) for row in rows} == {(11, "in-language", 22.0)}
    assert len(rows) == 7


def test_prompts_and_methods():
    main = [row for row in irokobench.experiments() if row.table == 10]
    how = {row.model: (row.prompt, row.method) for row in main}
    assert how["GPT-4o"] == how["Claude Opus"] == ("lai", "generate")
    assert how["Aya-101"] == ("anli", "loglikelihood")
    assert how["AfroXLMR-76L"] == ("", "fine-tuned")


def test_published_rows_are_averaged_over_the_users_languages(shop):
    lines = shop.lines(shop.from_the_hub(shop.run({"eng": 9, "swa": 7, "yor": 3}, task="afrimmlu")))
    theirs = lines.where(section="Leaderboard", table="Mean of swa, yor", row="GPT-4o", source="paper")
    assert theirs.value(column="accuracy") == pytest.approx((67.4 + 50.8) / 2)
    assert theirs[0]["detail"] == "table 9 · default prompt · generate"
    assert lines.value(row="GPT-4o", column="to English") == pytest.approx(78.6 - 59.1)
    assert "AfroXLMR-76L" not in lines.distinct("row")


def test_a_disputed_average_is_recomputed_marked_and_explained(shop):
    lines = shop.lines(shop.from_the_hub(shop.run(dict.fromkeys(african_codes(), 1), task="afrimmlu", items=2)))
    average = lines.one(section="Leaderboard", row="GPT-4 Turbo", column="accuracy")
    assert (average["value"], average["marks"]) == ("46.8", "faulty data, disputed")
    assert lines.one(section="Leaderboard", row="Aya-101", column="accuracy")["marks"] == "faulty data"
    assert "50.9" in lines.where(row="GPT-4 Turbo", column="printed").distinct("value")


def test_no_published_mean_over_a_language_or_split_that_the_paper_lacks(shop):
    lines = shop.lines(shop.from_the_hub(shop.run({"swa": 7, "vai": 3}, task="afrimmlu")))
    assert lines.where(section="Leaderboard").distinct("source") == ["run"]
    assert lines.value(section="Languages", row="GPT-4o", column="swa") == 67.4
    run = shop.from_the_hub(shop.run({"swa": 7}, task="afrimmlu"))
    run.options["split"] = "dev"
    assert shop.lines(run).distinct("source") == ["run"]


def test_the_three_tasks_side_by_side(shop):
    runs = [shop.run({"swa": 7}, task="afrimmlu")]
    for task, header, row in [
        ("afrixnli", "premise,hypothesis,label", "a,b,0"),
        ("afrimgsm", "question,answer", "1+1?,2"),
    ]:
        (shop.folder / f"{task}.csv").write_text(f"{header}\n{row}\n")
        runs.append(
            jawabu.evaluate(
                task, lambda prompts: ["?"] * len(prompts), model_name="model", data=f"{task}.csv", languages="swa"
            )
        )
    means = shop.lines(*map(shop.from_the_hub, runs)).where(
        section="Leaderboard", group="mean of 3 tasks", column="in-language"
    )
    assert means.value(row="model") == pytest.approx(70 / 3, abs=0.001)
    assert means.value(row="GPT-4o") == pytest.approx((72.5 + 67.4 + 44.8) / 3, abs=0.001)
    assert means.one(row="GPT-4o")["detail"] == "tables 9–11 · lai for afrixnli · generate"
    assert means.one(row="Aya-101")["detail"] == "tables 9–11 · anli for afrixnli · loglikelihood"
    assert not means.where(row="AfroXLMR-76L")


def test_the_papers_afrixnli_is_marked_and_ranked_again_without_lingala(shop):
    data = write_csv(shop.folder / "pairs.csv", "premise hypothesis label", [("Anakula.", "Analala.", "neutral")])
    lines = shop.lines(shop.from_the_hub(jawabu.evaluate("afrixnli", "baseline:random", data=data, languages="swa")))
    assert lines.where(section="Languages", row="GPT-4o", column="swa")[0]["marks"] == ""
    own = lines.where(section="What the faults cost", row="GPT-4o")
    lingala, average = own.value(column="Lingala"), own.value(column="average with it")
    assert lingala < 37 < average
    assert own.value(column="without it") == pytest.approx((16 * average - lingala) / 15, abs=0.01)
    ranks = lines.where(section="What the faults cost", column="rank without it")
    assert ranks[0]["value"] == "1"


def test_a_folder_of_runs_without_the_published_rows(shop):
    shop.run({"swa": 7}, task="afrimmlu", limit=5)
    data = write_csv(shop.folder / "pairs.csv", "premise hypothesis label", [("Anakula.", "Analala.", "neutral")])
    jawabu.evaluate("afrixnli", "baseline:random", data=data, languages="swa", out=shop.folder / "nli")
    assert "GPT-4o" in shop.text(shop.folder, ".md")
    own = shop.text(shop.folder, ".md", published=False)
    assert "GPT-4o" not in own
    assert "2 runs" in own
    assert "XNLI, which is for non-commercial use only" in own


def test_the_papers_spread_over_prompts_has_the_marks_of_its_scores(shop):
    data = write_csv(shop.folder / "pairs.csv", "premise hypothesis label", [("Alei.", "Alali.", "neutral")])
    run = jawabu.evaluate("afrixnli", "baseline:random", data=data, languages="lin", prompt=["anli", "lai"])
    spread = shop.lines(shop.from_the_hub(run)).one(section="Prompts", row="GPT-4o", column="spread")
    assert (spread["value"], spread["marks"]) == ("2.0", "faulty data")
