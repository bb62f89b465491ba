from collections import Counter
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from jawabu.data.items import ChoiceItem, Dataset
from jawabu.data.sampling import sample_items


def dataset(subjects="abc", per_subject=10, without=()):
    keys = [(subject, f"{subject}/{place}") for subject in subjects for place in range(per_subject)]
    items = tuple(
        ChoiceItem(id=str(row), row=row, key=key, question="q", choices=("x", "y"), answer="A", subject=subject)
        for row, (subject, key) in enumerate(keys, 1)
        if key not in without
    )
    return Dataset(kind="choice", language="und", split="test", items=items, path=Path(), origin="")


def keys(items):
    return {item.key for item in items}


@given(size=st.integers(1, 35), seed=st.integers(0, 1000))
def test_a_sample_is_even_ordered_nested_and_the_same_in_every_language(size, seed):
    first, second = sample_items([dataset("abc"), dataset("cab")], size, seed)
    assert len(first) == min(size, 30)
    assert [item.row for item in second] == sorted(item.row for item in second)
    assert keys(first) == keys(second) == keys(sample_items([dataset("bca")], size, seed)[0])
    assert keys(first) <= keys(sample_items([dataset()], size + 1, seed)[0])
    counts = Counter(item.group for item in first)
    assert max(counts.values()) - min(counts[subject] for subject in "abc") <= 1


def test_the_seed_changes_the_sample():
    assert sample_items([dataset()], 6, 0) != sample_items([dataset()], 6, 1)


def test_items_that_one_language_lacks_are_avoided():
    lacking = keys(sample_items([dataset()], 3, 0)[0])
    full, partial = sample_items([dataset(), dataset(without=lacking)], 9, 0)
    assert keys(full) == keys(partial)
    assert len(full) == 9


def test_unrelated_files_each_get_a_full_sample():
    assert [len(items) for items in sample_items([dataset("ab"), dataset("xy")], 4, 0)] == [4, 4]
