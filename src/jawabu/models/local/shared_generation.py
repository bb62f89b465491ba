"""Greedy replies on the fast path: one copy of the shared prefix, and a new reply in each row that finishes."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from jawabu.models.local.attention import Layer, additive_mask, forward, own_attention
from jawabu.models.local.jobs import Outbox, Reply
from jawabu.models.local.memory import Budget
from jawabu.models.local.network import Network
from jawabu.models.local.trie import Trie, common_length
from jawabu.models.local.walk import Walker

_GROWTH = 64  # positions added to the rows at a time, since most replies end far below their limit


def generate_causal(network: Network, budget: Budget, replies: Sequence[Reply], outbox: Outbox) -> None:
    with own_attention(network):
        # After running out of memory, each reply goes on from the tokens that it has.
        while unfinished := [reply for reply in replies if not reply.finished]:
            with budget.shrinking():
                _Generation(network, budget, unfinished, outbox).run()
    outbox.send(replies)


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where one step's keys go, and which positions each row can see."""

    rows: Tensor
    places: Tensor
    mask: Tensor
    bands: list[tuple[slice, int]]
    """Neighbouring rows with their greatest length, so that short rows do not pay for long ones."""


class _Generation:
    def __init__(self, network: Network, budget: Budget, replies: list[Reply], outbox: Outbox) -> None:
        self._network = network
        self._outbox = outbox
        self._waiting = deque(sorted(replies, key=lambda reply: -len(reply.prompt) - len(reply.tokens)))
        prompts = [reply.prompt for reply in replies]
        # Each prompt keeps a token of its own, whose logits start the reply.
        self._shared = min(common_length(min(prompts), max(prompts)), min(map(len, prompts)) - 1)
        longest = max(len(reply.prompt) + reply.limit for reply in replies)
        self._row_count = min(len(replies), budget.replies_that_fit(longest - self._shared))
        self._walker = Walker(network, budget, longest)
        self._penalty = network.core.generation_config.repetition_penalty or 1.0
        self._active: list[Reply] = []
        self._rows: dict[int, Tensor] = {}
        """For each layer, the keys and values past the shared prefix: (2, rows, key heads, positions, width)."""
        self._layouts: dict[tuple[torch.device, int | None], _Layout] = {}
        self._band = budget.attention_rows

    def run(self) -> None:
        while self._waiting or self._active:
            free = self._row_count - len(self._active)
            # Prompts are read several at a time, because each pass reads all the weights.
            if self._waiting and free >= min(len(self._waiting), max(1, self._row_count // 8)):
                self._start([self._waiting.popleft() for _ in range(min(free, len(self._waiting)))])
            else:
                self._step()
            self._outbox.send(self._active)
            self._drop_finished()

    def _start(self, replies: list[Reply]) -> None:
        """`replies` are longest first, and take their rows in that order."""
        trie = Trie([reply.prompt + reply.tokens for reply in replies], tails=[1] * len(replies))
        last_nodes = np.array([nodes[0] for nodes in trie.tail_nodes])
        longest = len(replies[0].prompt) + len(replies[0].tokens) - self._shared
        for step in self._walker.walk(trie, np.unique(last_nodes), known=self._shared if self._walker.stores else 0):
            self._make_room(longest)
            for node, logits in zip(step.nodes.tolist(), step.logits, strict=True):
                slots = torch.as_tensor(self._walker.slots_on_path_to(node)[self._shared :])
                for index in np.flatnonzero(last_nodes == node):
                    for layer, store in self._walker.stores.items():
                        own = store.index_select(2, slots.to(store.device))
                        self._rows[layer][:, len(self._active) + index, :, : len(slots)] = own
                    self._choose([replies[index]], logits[None].clone())
            self._outbox.send(replies)
        self._active += replies

    def _step(self) -> None:
        self._positions = np.array([len(reply.prompt) + len(reply.tokens) - 1 for reply in self._active])
        self._make_room(int(self._positions.max()) + 1 - self._shared)
        self._layouts = {}
        last_tokens = [reply.tokens[-1] for reply in self._active]
        logits = forward(self._network, self, last_tokens, self._positions, np.arange(len(self._active)))
        self._choose(self._active, logits.float())

    def __call__(self, layer: Layer, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        _, heads, count, width = query.shape
        layout = self._layout(layer.window, query)
        own, prefix = self._rows[layer.index], self._walker.stores[layer.index][:, :, : self._shared]
        own[0, layout.rows, :, layout.places] = key[0].transpose(0, 1)
        own[1, layout.rows, :, layout.places] = value[0].transpose(0, 1)

        def by_head(by_row: Tensor) -> Tensor:
            return by_row.transpose(0, 1).flatten(1, 2)

        def by_row(by_head: Tensor) -> Tensor:
            return by_head.unflatten(1, (count, -1)).transpose(0, 1)

        # All rows meet the prefix in one product, and share one softmax with their own positions.
        queries = query[0].transpose(0, 1).reshape(count, key.shape[1], -1, width)
        products = queries.new_zeros(*queries.shape[:3], layout.mask.shape[-1])
        products[..., : self._shared] = by_row(by_head(queries) @ prefix[0].mT)
        for rows, length in layout.bands:
            products[rows, ..., self._shared : self._shared + length] = queries[rows] @ own[0, rows, :, :length].mT
        weights = layer.weights(products, layout.mask)
        on_own = weights[..., self._shared :]
        mixed = torch.cat([on_own[rows, ..., :length] @ own[1, rows, :, :length] for rows, length in layout.bands])
        mixed += by_row(by_head(weights[..., : self._shared]) @ prefix[1])
        return mixed.reshape(1, count, heads, width)

    def _layout(self, window: int | None, like: Tensor) -> _Layout:
        if (like.device, window) not in self._layouts:
            places = self._positions - self._shared
            distances = self._positions[:, None] - np.arange(self._positions.max() + 1)
            bands = [slice(row, min(row + self._band, len(places))) for row in range(0, len(places), self._band)]
            self._layouts[like.device, window] = _Layout(
                rows=torch.arange(len(places), device=like.device),
                places=torch.as_tensor(places, device=like.device),
                mask=additive_mask((distances >= 0) & (distances < (window or np.inf)), like)[:, None, None],
                bands=[(rows, int(places[rows].max()) + 1) for rows in bands],
            )
        return self._layouts[like.device, window]

    def _choose(self, replies: list[Reply], logits: Tensor) -> None:
        if self._penalty != 1:
            for reply, row in zip(replies, logits, strict=True):
                used = torch.as_tensor(reply.prompt + reply.tokens, device=row.device)
                row[used] = torch.where(row[used] < 0, row[used] * self._penalty, row[used] / self._penalty)
        best = logits.max(-1)
        for reply, token, broken in zip(replies, best.indices.tolist(), best.values.isnan().tolist(), strict=True):
            if broken:
                reply.fail()
            else:
                reply.add(token)

    def _make_room(self, length: int) -> None:
        for layer, store in self._walker.stores.items():
            if layer not in self._rows:
                self._rows[layer] = store.new_zeros(
                    2, self._row_count, store.shape[1], length + _GROWTH, store.shape[3]
                )
            elif (lacking := length - self._rows[layer].shape[3]) > 0:
                self._rows[layer] = functional.pad(self._rows[layer], (0, 0, 0, lacking + _GROWTH))

    def _drop_finished(self) -> None:
        """The last row fills each gap, so that the rows in use stay together."""
        for row in reversed(range(len(self._active))):
            if self._active[row].finished:
                last = self._active.pop()
                if row < len(self._active):
                    self._active[row] = last
                    used = len(last.prompt) + len(last.tokens) - self._shared
                    for rows in self._rows.values():
                        rows[:, row, :, :used] = rows[:, len(self._active), :, :used]
