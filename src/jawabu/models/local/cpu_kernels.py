"""Faster CPU kernels for the same float32 arithmetic. They change a model in place, so only jawabu's own get them."""

from typing import Any

import torch
from torch import nn

_TYPICAL_ROWS = 256
# Classes of these families that compute the same thing.
_GATED = {f"{family}MLP" for family in ("Cohere", "Granite", "Llama", "Mistral", "Qwen2", "Qwen3", "SmolLM3")}
_NORMS = {f"{family}RMSNorm" for family in ("Granite", "Llama", "Mistral", "Qwen2", "Qwen3", "SmolLM3")}


class _PackedLinear(nn.Module):
    """A plain linear layer lays its weights out anew in each call, which is half of the time when rows are few."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(weight.detach().contiguous(), _TYPICAL_ROWS)
        self.bias = None if bias is None else bias.detach()

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self.weight, self.bias, "none", [], "")


class _FusedGate(nn.Module):
    """The activation and the product are done while each block of the result is still in the cache."""

    def __init__(self, gate: _PackedLinear, up: _PackedLinear, down: nn.Module) -> None:
        super().__init__()
        self.gate, self.up, self.down = gate, up, down

    def forward(self, inputs: torch.Tensor) -> Any:
        linear = torch.ops.mkldnn._linear_pointwise
        gate = linear(inputs, self.gate.weight, self.gate.bias, "swish", [], "")
        return self.down(linear.binary(inputs, gate, self.up.weight, self.up.bias, "mul"))


class _RmsNorm(nn.Module):
    """With one new tensor of the input's size, where transformers makes three."""

    def __init__(self, weight: nn.Parameter, epsilon: float) -> None:
        super().__init__()
        self.weight = weight
        self._epsilon = epsilon

    def forward(self, inputs: torch.Tensor) -> Any:
        mean_square = torch.linalg.vector_norm(inputs, dim=-1, keepdim=True).square_().div_(inputs.shape[-1])
        return (inputs * mean_square.add_(self._epsilon).rsqrt_()).mul_(self.weight)


def tune_for_cpu(model: nn.Module) -> None:
    if not torch.backends.mkldnn.is_available() or torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"):  # type: ignore[no-untyped-call]
        return
    # By name, so that each old layer is freed before the next new one is made. Parts come before their whole.
    for name in reversed([name for name, _ in model.named_modules()]):
        if faster := _faster(model.get_submodule(name)):
            model.set_submodule(name, faster)


def _faster(module: Any) -> nn.Module | None:
    kind = type(module).__name__
    if kind in _GATED and type(module.act_fn).__name__ in ("SiLU", "SiLUActivation"):
        packed = isinstance(module.gate_proj, _PackedLinear) and isinstance(module.up_proj, _PackedLinear)
        return _FusedGate(module.gate_proj, module.up_proj, module.down_proj) if packed else None
    if any(module.children()):  # an adapter's wrapper, whose own layers get their turn
        return None
    if kind == "NewGELUActivation":
        return nn.GELU(approximate="tanh")
    if kind in _NORMS and module.weight.dtype == torch.float32:
        return _RmsNorm(module.weight, module.variance_epsilon)
    # Quantised layers and weights are subclasses, and stay as they are.
    if kind in ("Linear", "Conv1D") and type(module.weight) is nn.Parameter and module.weight.dtype == torch.float32:
        return _PackedLinear(module.weight if kind == "Linear" else module.weight.T, module.bias)
    return None
