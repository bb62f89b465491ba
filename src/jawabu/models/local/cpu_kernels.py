"""Faster CPU kernels for the same float32 arithmetic. They change a model in place, so only jawabu's own get them."""

from typing import Any

import torch
from torch import nn

_TYPICAL_ROWS = 256


class _PackedLinear(nn.Module):
    """A plain linear layer lays its weights out anew in each call, which is half of the time when rows are few."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), _TYPICAL_ROWS)
        self.bias = None if bias is None else bias.detach()

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")


def tune_for_cpu(model: nn.Module) -> None:
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):  # type: ignore[no-untyped-call]
        return
    # By name, so that each old layer is freed before the next new one is made.
    for name in [name for name, _ in model.named_modules()]:
        if faster := _faster(model.get_submodule(name)):
            model.set_submodule(name, faster)


def _faster(module: Any) -> nn.Module | None:
    kind = type(module).__name__
    if any(module.children()):  # an adapter's wrapper, whose own layers get their turn
        return None
    if kind == "NewGELUActivation":
        return nn.GELU(approximate="tanh")
    # Quantised layers and weights are subclasses, and stay as they are.
    if kind in ("Linear", "Conv1D") and type(module.weight) is nn.Parameter and module.weight.dtype == torch.float32:
        return _PackedLinear(module.weight if kind == "Linear" else module.weight.T, module.bias)
    return None
