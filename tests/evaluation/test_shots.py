import pytest
from commands import Saying, choice_file, write_csv

import jawabu


def openings(run, language):
    return {item.input.rpartition("\n\n")[0] for item in run.items if item.language == language}


def test_shots_are_the_same_for_every_item_and_follow_the_seed():
    def shots(seed):
        return openings(jawabu.evaluate("sample-nli", "baseline:random", shots=3, seed=seed), "swa")

    assert len(shots(0)) == 1
    assert next(iter(shots(0))).count("Answer:") == 3
    assert shots(0) == shots(0) != shots(1)


def test_the_paper_s_numbers_of_shots():
    run = jawabu.evaluate("sample", "baseline:random", shots="paper", languages="swa", limit=1)
    assert [result.shots for result in run.results] == [5, 5, 8]


def test_maths_shots_show_their_working(tmp_path):
    shots = write_csv(tmp_path / "s.csv", "question answer answer_number", [("2 na 3?", "2 + 3 = 5. Jibu ni 5.", 5)])
    data = write_csv(tmp_path / "t.csv", "question answer", [("4 na 4?", 8)])
    run = jawabu.evaluate("math", Saying("8"), data=data, shots=1, shots_from=shots)
    assert run.items[0].input == "Question: 2 na 3?\nAnswer: 2 + 3 = 5. Jibu ni 5.\n\nQuestion: 4 na 4?\nAnswer:"


def test_with_no_pool_the_ways_out_are_named(tmp_path):
    with pytest.raises(jawabu.UsageError, match=r"no dev or train split.*--shots-from.*--shots 0"):
        jawabu.evaluate("choice", "baseline:random", data=choice_file(tmp_path / "c.csv"), shots=3)


def test_a_scored_item_is_never_its_own_shot(tmp_path):
    data = choice_file(tmp_path / "swa/test.csv")
    with pytest.raises(jawabu.UsageError, match="would show its answer"):
        jawabu.evaluate("choice", "baseline:random", data=data, shots=3, shots_from=data)
    choice_file(tmp_path / "swa/dev.csv", "ABCABC")  # its first four rows are the test items
    (opening,) = openings(jawabu.evaluate("choice", "baseline:random", data=tmp_path, shots=2), "swa")
    assert "Swali 5?" in opening
    assert "Swali 6?" in opening
    with pytest.raises(jawabu.UsageError, match="has 2 rows that can be shots, not 3"):
        jawabu.evaluate("choice", "baseline:random", data=tmp_path, shots=3)


def test_several_seeds_give_a_cell_each_and_their_spread():
    run = jawabu.evaluate("sample-nli", "baseline:majority", languages="swa", shots=[0, 2], seed="1,2,3")
    assert [(result.shots, result.seed) for result in run.results] == [(0, None), (2, 1), (2, 2), (2, 3)]
    assert len({result.signature for result in run.results}) == 4
    assert [(spread.over, list(spread.values)) for spread in run.spreads] == [("seed", ["1", "2", "3"])]
