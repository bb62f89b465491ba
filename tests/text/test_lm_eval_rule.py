"""Expected values are those of lm-eval 0.4.13's own filter and metric."""

import pytest

from jawabu.text.lm_eval_rule import lm_eval_match


@pytest.mark.parametrize("reply", ["18", "$18.", "1.8", "-18", "3 times 6 is 18, I think", "angu-18"])
def test_accepted_for_18(reply):
    assert lm_eval_match(reply, "18")


@pytest.mark.parametrize("reply", ["", "18.00", "١٨", "፲፰", "18, from 3 baskets", "18 and so on...", "$$18$$ or $$"])
def test_rejected_for_18(reply):
    assert not lm_eval_match(reply, "18")


def test_separators():
    assert lm_eval_match("2125", "2,125")
    assert lm_eval_match("70,000", "70000")
    assert not lm_eval_match("70 000", "70000")
