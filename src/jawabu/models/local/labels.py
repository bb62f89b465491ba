"""Which of a classifier's outputs stands for which label of natural language inference."""

from collections.abc import Sequence

from jawabu.core.errors import ModelError, UsageError
from jawabu.data.items import NLI_LABELS
from jawabu.models.local.checkpoint import Config

_OPENINGS = dict(zip(("entail", "neutr", "contra"), NLI_LABELS, strict=True))
_EXAMPLE = f"--labels {','.join(NLI_LABELS)}"


def classifier_labels(name: str, config: Config, given: Sequence[str]) -> tuple[str, ...]:
    """In the order of the outputs. Checkpoints differ in it, so it is never guessed."""
    by_number = {int(number): str(label) for number, label in (config.get("id2label") or {}).items()}
    stated = [by_number[number] for number in sorted(by_number)]
    named = _as_labels(stated)
    if given:
        if not (labels := _as_labels(given)):
            raise UsageError(f"--labels cannot be {','.join(given)}", f"Give the three in any order, as in {_EXAMPLE}.")
        if named and named != labels:
            raise UsageError(f"the config of {name} names its labels {', '.join(stated)}", "Leave out --labels.")
        return labels
    if named:
        return named
    if stated and len(stated) != len(NLI_LABELS):
        raise ModelError(
            f"{name} has {len(stated)} labels ({', '.join(stated[:5])})",
            f"Use a classifier with the three of NLI: {', '.join(NLI_LABELS)}.",
        )
    raise ModelError(
        f"{name} does not say which of its outputs is which label" + (f" ({', '.join(stated)})" if stated else ""),
        f"Name them in the order of its outputs, as in {_EXAMPLE}, or set id2label in its config.json.",
    )


def _as_labels(names: Sequence[str]) -> tuple[str, ...]:
    labels = tuple(
        label for name in names for opening, label in _OPENINGS.items() if name.strip().lower().startswith(opening)
    )
    return labels if len(names) == len(NLI_LABELS) and sorted(labels) == sorted(NLI_LABELS) else ()
