"""A decoder layer of Llama's kind as four matrix products, with little passing over memory between them."""

from typing import Any

import torch
from torch import Tensor, nn

from jawabu.models.local.attention import Layer, current_pass
from jawabu.models.local.cpu_kernels import PackedLinear, has_plain_weights, unit_rms

_LAYERS = {f"{family}DecoderLayer" for family in ("Llama", "Mistral", "Qwen2", "Qwen3", "SmolLM3")}


def can_fuse(layer: Any) -> bool:
    if type(layer).__name__ not in _LAYERS or layer.self_attn.config.hidden_act != "silu":
        return False
    attention, mlp = layer.self_attn, layer.mlp
    projections = (attention.q_proj, attention.k_proj, attention.v_proj, attention.o_proj)
    return has_plain_weights([*projections, mlp.gate_proj, mlp.up_proj, mlp.down_proj])


class FusedLayer(nn.Module):
    """Works only inside `attention.forward`.

    A norm's weights are multiplied into the linear layers that follow it. The two numbers that a position turns
    together are made neighbours in queries and keys alike, which changes no score and makes the turn one product.
    """

    def __init__(self, layer: Any) -> None:
        super().__init__()
        attention, mlp, config = layer.self_attn, layer.mlp, layer.self_attn.config
        self._heads = [config.num_attention_heads, config.num_key_value_heads, config.num_key_value_heads]
        self._epsilon = config.rms_norm_eps
        self._rotates = getattr(attention, "use_rope", True)
        self._is_last = attention.layer_idx == config.num_hidden_layers - 1
        holder = config if config.model_type == "mistral" else attention
        self._layer = Layer(attention.layer_idx, attention.scaling, getattr(holder, "sliding_window", None), None)

        paired = torch.arange(attention.head_dim).view(2, -1).T.flatten()

        def joined(part: str) -> Tensor:
            query, key, value = (getattr(getattr(attention, f"{name}_proj"), part) for name in "qkv")
            turned = (one.unflatten(0, (-1, len(paired)))[:, paired].flatten(0, 1) for one in (query, key))
            return torch.cat([*turned, value])

        bias = None if attention.q_proj.bias is None else joined("bias")
        self.projection = PackedLinear(joined("weight").mul_(layer.input_layernorm.weight), bias)
        self._head_norms: Tensor | None = None
        if hasattr(attention, "q_norm"):
            norms = torch.stack([attention.q_norm.weight, attention.k_norm.weight])[:, paired]
            self._head_norms = norms.repeat_interleave(torch.tensor(self._heads[:2]), dim=0)
        self.output = PackedLinear(attention.o_proj.weight, attention.o_proj.bias)
        norm = layer.post_attention_layernorm.weight
        self.gate = PackedLinear(mlp.gate_proj.weight * norm, mlp.gate_proj.bias)
        self.up = PackedLinear(mlp.up_proj.weight * norm, mlp.up_proj.bias)
        self.down = PackedLinear(mlp.down_proj.weight, mlp.down_proj.bias)

    def forward(self, hidden: Tensor, *, position_embeddings: tuple[Tensor, Tensor], **_: Any) -> Tensor:
        attention, wanted = current_pass()
        heads = self.projection(unit_rms(hidden, self._epsilon)).unflatten(-1, (sum(self._heads), -1))
        turned = heads[:, :, : -self._heads[2]]
        if self._head_norms is not None:
            torch.mul(unit_rms(turned, self._epsilon), self._head_norms, out=turned)
        if self._rotates:
            cos, sin = (part.chunk(2, -1)[0] for part in position_embeddings)
            torch.view_as_complex(turned.unflatten(-1, (-1, 2))).mul_(torch.complex(cos, sin)[:, :, None])
        mixed = attention(self._layer, *heads.transpose(1, 2).split(self._heads, 1)).flatten(2)
        if self._is_last and len(wanted) < hidden.shape[1]:  # nothing reads the other rows
            return hidden.index_copy_(1, wanted, self._finish(hidden[:, wanted], mixed[:, wanted]))
        return self._finish(hidden, mixed)

    def _finish(self, hidden: Tensor, mixed: Tensor) -> Tensor:
        hidden = self.output.combined(mixed, "add", hidden)
        normed = unit_rms(hidden, self._epsilon)
        gated = self.up.combined(normed, "mul", self.gate.activated(normed, "swish"))
        return self.down.combined(gated, "add", hidden)
