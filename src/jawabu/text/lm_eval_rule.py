"""How lm-eval 0.4.13 scores AfriMGSM, faults included, for comparison with published scores."""

import re
import string

_NUMBER_LIKE = re.compile(r"-?(?:[0-9$.,]{2,}|[0-9])")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def lm_eval_match(reply: str, gold: str) -> bool:
    """Whether the last run of ASCII digits, "$", "." and "," equals `gold` once both lose their punctuation.

    So 1.8 and -18 pass for 18, and 18.00 does not.
    """
    runs = _NUMBER_LIKE.findall(reply)
    found = runs[-1] if runs else "invalid"
    return found.translate(_NO_PUNCTUATION) == gold.lower().translate(_NO_PUNCTUATION)
