"""Seeded samples that hold the same items in every language."""

from collections import Counter
from collections.abc import Sequence

from jawabu.core.hashing import seeded_number
from jawabu.data.items import Dataset, Item, NliItem


def sample_items(datasets: Sequence[Dataset], size: int, seed: int) -> list[tuple[Item, ...]]:
    """For each data set, `size` items in file order, spread evenly over their subjects, or over NLI's labels.

    Items that all the data sets have come first, so a file that lacks some rows still gets the same sample as the
    others. Only when those run out does each add items of its own. A sample is the start of one fixed order, so a
    larger one contains a smaller one.
    """
    if not datasets:
        return []
    shared = set.intersection(*({item.key for item in dataset.items} for dataset in datasets))
    shared_order = _drawing_order([item for item in datasets[0].items if item.key in shared], seed)
    samples = []
    for dataset in datasets:
        own_order = _drawing_order([item for item in dataset.items if item.key not in shared], seed)
        chosen = set((shared_order + own_order)[:size])
        samples.append(tuple(item for item in dataset.items if item.key in chosen))
    return samples


def _drawing_order(items: Sequence[Item], seed: int) -> list[str]:
    """Keys, shuffled and then dealt in rounds of one per group. Neither rows nor the groups' names affect it."""
    drawn: Counter[str] = Counter()
    rounds: dict[str, int] = {}
    for item in sorted(items, key=lambda item: seeded_number(seed, "sample", item.key)):
        # In a sample that is mostly one label, a model that always gives it would seem to beat chance.
        group = item.label if isinstance(item, NliItem) else item.group
        rounds[item.key] = drawn[group]
        drawn[group] += 1
    return sorted(rounds, key=rounds.__getitem__)
