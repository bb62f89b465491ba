import pytest

import jawabu


def test_the_keys_of_a_dict_are_not_scored_as_replies(tmp_path):
    (tmp_path / "items.csv").write_text("question,answer\n2+2?,4\n")
    with pytest.raises(jawabu.JawabuError, match="returned a dict"):
        jawabu.evaluate("math", data=tmp_path / "items.csv", model=dict.fromkeys, out=tmp_path / "run")
