"""The network, written once for numpy and for the trainer's tensors.

Each layer lets a note hear a short message from its neighbours in the graph, and the strongest
messages in its groups. Midway the notes are summed up in cells, one for each voice and two seconds,
where voices are compared over a longer reach at a fraction of the cost.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from particella.core.analysis.melody.graph import Graph, Link, twice
from particella.core.support.arrays import Ints
from particella.core.support.layers import Array, Layers

WIDTH, HIDDEN, MESSAGE = 48, 64, 16
BLOCK_ROWS = 1024  # a layer's inputs for this many notes stay in the processor's cache


class Pooling(NamedTuple):
    combine: Callable[[Array, Ints], Array]
    group: Ints  # the one that each row sends its message to
    heard: tuple[Ints, ...]  # those that it listens to


class Network(Layers):
    def weight(self, name: str, shape: tuple[int, ...]) -> Array:
        """Inputs that a model was trained without come last, and have no effect."""
        stored = self.weights[name]
        return stored if stored.shape == shape else np.pad(stored, ((0, shape[0] - len(stored)), (0, 0)))

    def logits(self, table: Array, graph: Graph) -> Array:
        """Two log-odds for each row: that it is melody, and that it is melody or doubles it."""
        now = graph.moment
        around = Pooling(self.greatest, now, (np.maximum(now - 1, 0), now, np.minimum(now + 1, now.max())))
        doubling, line, rhythm = (
            Pooling(self.greatest, group, (group,)) for group in (graph.doubling, graph.line, graph.rhythm)
        )
        register, figure = (Pooling(self.mean, group, (group,)) for group in (graph.register, graph.figure))
        near2, top2 = twice(graph.near), twice(graph.top)
        state = self.dense("input", table, WIDTH)
        state = self.layer("notes1", state, (graph.near, graph.row), ())
        state = self.layer("notes2", state, (near2, graph.top), (around, line, rhythm))
        state = self.with_cells(state, graph)
        state = self.layer("notes3", state, (graph.near, graph.echo), (doubling, register, figure))
        state = self.layer("notes4", state, (twice(near2), top2), (around, line, rhythm))
        state = self.layer("notes5", state, (graph.near, graph.echo), (around, doubling, figure))
        return self.dense("output", state, 2)

    def with_cells(self, state: Array, graph: Graph) -> Array:
        summary = self.rectified(self.dense("summary", state, WIDTH))
        cells = self.dense("cells", self.mean(summary, graph.cell), WIDTH)
        link, voices = graph.cell_row, Pooling(self.greatest, graph.cell_span, (graph.cell_span,))
        whole_voice = Pooling(self.mean, graph.cell_voice, (graph.cell_voice,))
        for number in range(3):
            cells = self.layer(f"cells{number}", cells, (link, twice(link)), (voices, whole_voice))
            link = twice(twice(link))
        return state + self.rows(cells, graph.cell)

    def layer(self, name: str, state: Array, links: Sequence[Link], pools: Sequence[Pooling]) -> Array:
        message = self.product(f"{name}.message", state, MESSAGE)
        sources, heard, offset = [message], [other for link in links for other in link], len(message)
        for pool in pools:
            sources.append(pool.combine(message, pool.group))
            heard += [group + offset for group in pool.heard]
            offset += len(sources[-1])
        return self.updated(name, state, self.joined(sources), np.stack(heard, axis=1))

    def change(self, name: str, state: Array, messages: Array, heard: Ints) -> Array:
        hidden = self.dense(f"{name}.own", state, HIDDEN)
        hidden += self.product(
            f"{name}.heard", self.rows(messages, heard.ravel()).reshape(len(heard), -1), HIDDEN
        )
        return self.product(f"{name}.change", self.rectified(hidden), WIDTH)

    # The trainer replaces the methods below.

    def updated(self, name: str, state: Array, messages: Array, heard: Ints) -> Array:
        for start in range(0, len(state), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            state[block] += self.change(name, state[block], messages, heard[block])
        return state

    def joined(self, parts: list[Array]) -> Array:
        return np.concatenate(parts)

    def greatest(self, values: Array, group: Ints) -> Array:
        return pooled(np.maximum, values, group)

    def mean(self, values: Array, group: Ints) -> Array:
        return pooled(np.add, values, group) / np.bincount(group).astype(np.float32)[:, None]


def pooled(combine: np.ufunc, values: Array, group: Ints) -> Array:
    """Each group's rows combined into one. Groups are numbered from 0 and none is empty.

    `reduceat` is slow on many short runs of rows, so this takes the first row of every group, then the
    second of those that have one, and so on.
    """
    sizes = np.bincount(group)
    members = np.argsort(group.astype(np.min_scalar_type(len(sizes))), kind="stable")
    by_size = np.argsort((sizes.max() - sizes).astype(np.min_scalar_type(sizes.max())), kind="stable")
    firsts = (np.cumsum(sizes) - sizes)[by_size]
    result = values.take(members[firsts], axis=0)
    for place, count in enumerate((len(sizes) - np.cumsum(np.bincount(sizes)))[1:-1].tolist(), 1):
        combine(result[:count], values.take(members[firsts[:count] + place], axis=0), out=result[:count])
    back = np.empty_like(by_size)
    back[by_size] = np.arange(len(sizes))
    return result.take(back, axis=0)
