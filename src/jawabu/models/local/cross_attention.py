"""T5's attention from decoder to encoder, without making keys and values of the encoder's states."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from jawabu.models.local.cpu_kernels import has_plain_weights

_MOST_HEADS = 16  # each head reads the whole of the states, so with more a long reply would lose what the prompt gains


def can_fold(module: Any) -> bool:
    if type(module).__name__ not in ("T5LayerCrossAttention", "MT5LayerCrossAttention"):
        return False
    attention = module.EncDecAttention
    return attention.n_heads <= _MOST_HEADS and has_plain_weights([attention.k, attention.v])


class FoldedCrossAttention(nn.Module):
    """A reply has far fewer tokens than its prompt, so the key and value weights are applied on the reply's side.

    For states s, the score q·(Ks) is (Kᵀq)·s, and a weighted sum of the values Vs is V times that sum of the states.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__()
        attention = layer.EncDecAttention
        self.norm, self.query, self.output = layer.layer_norm, attention.q, attention.o
        self._keys, self._values = (
            linear.weight.detach().unflatten(0, (attention.n_heads, -1)) for linear in (attention.k, attention.v)
        )

    def forward(
        self, hidden: Tensor, key_value_states: Tensor, attention_mask: Tensor | None = None, **_: Any
    ) -> tuple[Tensor, None, None]:
        queries = self.query(self.norm(hidden)).unflatten(-1, self._keys.shape[:2])
        folded = torch.einsum("bthw,hws->bths", queries, self._keys)
        states = key_value_states[:, None]
        mask = None if attention_mask is None else attention_mask[:, :, :1]  # all of a row's tokens see the same
        mixed = functional.scaled_dot_product_attention(folded.flatten(1, 2)[:, None], states, states, mask, scale=1.0)
        values = torch.einsum("bths,hws->bthw", mixed.reshape(folded.shape), self._values)
        return hidden + self.output(values.flatten(2)), None, None
