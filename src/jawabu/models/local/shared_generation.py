"""Greedy replies on the fast path: one copy of the shared prefix, and a new reply in each row that finishes."""

from collections import deque
from collections.abc import Sequence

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
        self._masks: dict[tuple[torch.device, int | None], tuple[Tensor, Tensor, Tensor]] = {}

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
        trie = Trie([reply.prompt + reply.tokens for reply in replies], tails=[1] * len(replies))
        last_nodes = np.array([nodes[0] for nodes in trie.tail_nodes])
        for step in self._walker.walk(trie, np.unique(last_nodes), known=self._shared if self._walker.stores else 0):
            for node, logits in zip(step.nodes.tolist(), step.logits, strict=True):
                slots = torch.as_tensor(self._walker.slots_on_path_to(node)[self._shared :])
                self._make_room(len(slots))
                for index in np.flatnonzero(last_nodes == node):
                    for layer, store in self._walker.stores.items():
                        own = store.index_select(2, slots.to(store.device))
                        self._rows[layer][:, len(self._active), :, : len(slots)] = own
                    self._active.append(replies[index])
                    self._choose([replies[index]], logits[None].clone())
            self._outbox.send(self._active)

    def _step(self) -> None:
        self._positions = np.array([len(reply.prompt) + len(reply.tokens) - 1 for reply in self._active])
        self._own_length = int(self._positions.max()) + 1 - self._shared
        self._make_room(self._own_length)
        self._masks = {}
        last_tokens = [reply.tokens[-1] for reply in self._active]
        logits = forward(self._network, self, last_tokens, self._positions, np.arange(len(self._active)))
        self._choose(self._active, logits.float())

    def __call__(self, layer: Layer, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        _, heads, count, width = query.shape
        key_heads = key.shape[1]
        rows, places, mask = self._layout(layer.window, query)
        own = self._rows[layer.index][:, :count, :, : self._own_length]
        own[0, rows, :, places], own[1, rows, :, places] = key[0].transpose(0, 1), value[0].transpose(0, 1)
        prefix = self._walker.stores[layer.index][:, :, : self._shared]

        def by_head(by_row: Tensor) -> Tensor:
            return by_row.transpose(0, 1).flatten(1, 2)

        def by_row(by_head: Tensor) -> Tensor:
            return by_head.unflatten(1, (count, -1)).transpose(0, 1)

        # All rows meet the prefix in one product, and share one softmax with their own positions.
        queries = query[0].transpose(0, 1).reshape(count, key_heads, -1, width)
        products = torch.cat([by_row(by_head(queries) @ prefix[0].mT), queries @ own[0].mT], -1)
        on_prefix, on_own = layer.weights(products, mask).split([self._shared, self._own_length], -1)
        mixed: Tensor = on_own @ own[1] + by_row(by_head(on_prefix) @ prefix[1])
        return mixed.reshape(1, count, heads, width)

    def _layout(self, window: int | None, like: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Where this step's keys go, and which positions each row can see."""
        if (like.device, window) not in self._masks:
            distances = self._positions[:, None] - np.arange(self._shared + self._own_length)
            visible = (distances >= 0) & (distances < (window or np.inf))
            self._masks[like.device, window] = (
                torch.arange(len(self._positions), device=like.device),
                torch.as_tensor(self._positions - self._shared, device=like.device),
                additive_mask(visible, like)[:, None, None],
            )
        return self._masks[like.device, window]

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
