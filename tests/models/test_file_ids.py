import pytest

import jawabu


def evaluate(folder, data):
    (folder / "items.csv").write_text(data)
    (folder / "outputs.csv").write_text("id,output\n0,4\n1,6\n")
    model = f"file:{folder / 'outputs.csv'}"
    return jawabu.evaluate("math", data=folder / "items.csv", model=model, out=folder / "run", progress=False)


def test_outputs_that_count_from_zero_are_not_shifted_onto_other_items(tmp_path):
    with pytest.raises(jawabu.JawabuError, match=r"line 2: the ids count from 0"):
        evaluate(tmp_path, "question,answer\n2+2?,4\n3+3?,6\n")


def test_items_may_count_from_zero_too(tmp_path):
    run = evaluate(tmp_path, "id,question,answer\n0,2+2?,4\n1,3+3?,6\n")
    assert run.results[0].metrics["exact_match"].value == 100
