"""What the training loop needs of a kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch

from jawabu.training.record import Scores


class Objective(ABC):
    model: Any
    device: str
    lengths: Sequence[int]
    """One for each row to learn from. Rows of like length share a batch."""
    unknown_share: float
    """Of the training tokens, those that the vocabulary lacks."""
    threshold: float | None = None
    """A reader's, for no answer. `score` fits it, and `save` stores it."""

    @abstractmethod
    def parts(self, rows: Sequence[int], devices: int) -> list[dict[str, Any]]:
        """A batch, in parts that each fit in the devices' memory, and whose losses add up to the batch's mean loss."""

    @abstractmethod
    def loss(self, model: Any, part: dict[str, Any]) -> torch.Tensor:
        """`model` is `self.model`, or that spread over several GPUs."""

    @abstractmethod
    def score(self) -> Scores:
        """On the dev set, or nothing without one."""

    @abstractmethod
    def save(self, folder: Path) -> None: ...
