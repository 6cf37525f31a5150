"""The tagger as ONNX operators.

A traced encoder would compute its padding and its demonstration again for every batch. Here the
linear layers get one packed row, only attention gets padded windows, and the top layer computes
only the subwords that are tagged. `benchmarks/onnx_graph.py` compares the two.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from onnx import TensorProto

from demoner.store.export.builder import Builder
from demoner.store.export.names import CRF_OUTPUTS, EMISSIONS, INPUT_IDS, IS_SUBWORD, IS_WORD_START
from demoner.store.export.precision import Fp32, Int8
from demoner.store.export.weights import Layer, Linear, Norm, Weights
from demoner.store.files import GRAPH_DATA_FILE, GRAPH_FILE

_MASKED = np.float32(-1e30)


@dataclass(frozen=True)
class _Packing:
    """Indices between a packed row of chosen subwords and the padded (windows, length) grid.

    The last two also split or join the attention heads, which saves transposing.
    """

    to_row: str  # (chosen,) places in the flattened grid
    to_grid: str  # (windows, length) places in the row; any place, for what was not chosen
    heads_to_row: str  # (chosen, heads) places in a flattened (heads, windows, length)
    heads_to_grid: str  # (heads, windows, length) places in a flattened (chosen, heads)


def write_graph(weights: Weights, folder: Path, *, int8: bool) -> None:
    op = Builder()
    op.input(INPUT_IDS, np.int64, ["windows", "length"])
    op.input(IS_SUBWORD, np.bool_, ["windows", "length"])
    op.input(IS_WORD_START, np.bool_, ["windows", "length"])
    crf = weights.transitions
    emissions = _Graph(op, weights, int8).emissions()
    op.output(EMISSIONS, emissions, ["words", len(crf.start)])
    for name, scores in zip(CRF_OUTPUTS, (crf.start, crf.step, crf.end), strict=True):
        op.output(name, scores.astype(np.float32), scores.shape)
    op.save(folder / GRAPH_FILE, GRAPH_DATA_FILE)


class _Graph:
    """Each `str` here is the name of a tensor in the graph."""

    def __init__(self, op: Builder, weights: Weights, int8: bool) -> None:
        self._op = op
        self._weights = weights
        self._matrices = Int8(op) if int8 else Fp32(op)
        self._head_size = len(weights.layers[0].query.bias) // weights.attention_heads
        self._all_subwords = self._packing(IS_SUBWORD)
        self._tagged_subwords = self._packing(IS_WORD_START)
        self._length = op("Shape", INPUT_IDS, start=1)
        mask = op("Where", IS_SUBWORD, np.float32(0), _MASKED)
        self._attention_mask = op("Unsqueeze", mask, [1])  # (windows, 1, length)
        grid_shape = op("Shape", INPUT_IDS)
        self._shape_by_head = op("Concat", [weights.attention_heads], grid_shape, [-1], axis=0)

    def emissions(self) -> str:
        """(tagged subwords, tags)"""
        op = self._op
        *lower_layers, top_layer = self._weights.layers
        states = self._embeddings()
        for layer in lower_layers:
            states = self._layer(layer, states, states, self._all_subwords)
        places_in_row = op("Reshape", self._all_subwords.to_grid, [-1])
        tagged_places = op("Gather", places_in_row, self._tagged_subwords.to_row)
        tagged_states = op("Gather", states, tagged_places)
        states = self._layer(top_layer, states, tagged_states, self._tagged_subwords)
        return self._weights.head.export(op, states)

    def _packing(self, is_chosen: str) -> _Packing:
        """`is_chosen` is (windows, length)."""
        op = self._op
        heads = np.arange(self._weights.attention_heads, dtype=np.int64)
        flat = op("Reshape", is_chosen, [-1])
        to_row = op("Reshape", op("NonZero", flat), [-1])
        chosen_so_far = op("CumSum", op("Cast", flat, to=TensorProto.INT64), 0)
        to_grid = op("Reshape", op("Sub", chosen_so_far, 1), op("Shape", is_chosen))
        head_starts = op("Mul", op("Size", flat), heads)
        heads_to_row = op("Add", op("Unsqueeze", to_row, [1]), head_starts)
        heads_to_grid = op("Add", op("Mul", to_grid, len(heads)), heads[:, None, None])
        return _Packing(to_row, to_grid, heads_to_row, heads_to_grid)

    def _embeddings(self) -> str:
        """(subwords, hidden)"""
        op = self._op
        weights = self._weights
        places = self._all_subwords.to_row
        ids = op("Gather", op("Reshape", INPUT_IDS, [-1]), places)
        position_ids = op("Mod", places, self._length)
        positions = op("Gather", weights.positions, position_ids)
        subwords = self._matrices.look_up(weights.subwords, ids)
        states = self._add_and_norm(subwords, positions, weights.embedding_norm)
        if weights.projection:
            return Fp32(op).linear(states, weights.projection)
        return states

    def _layer(self, layer: Layer, states: str, wanted: str, packing: _Packing) -> str:
        """The next states of `wanted`, which are those rows of `states` that `packing` chose."""
        linear = self._matrices.linear
        attended = self._attention(layer, states, wanted, packing)
        projected = linear(attended, layer.attention_output)
        states = self._add_and_norm(projected, wanted, layer.attention_norm)
        intermediate = self._op("Gelu", linear(states, layer.intermediate))
        output = linear(intermediate, layer.output)
        return self._add_and_norm(output, states, layer.output_norm)

    def _attention(self, layer: Layer, states: str, wanted: str, packing: _Packing) -> str:
        """(wanted, hidden). In between, all is (heads, windows, length, ...)."""
        op = self._op
        linear = self._matrices.linear
        scale = self._head_size**-0.5
        scaled_query = Linear(layer.query.weight * scale, layer.query.bias * scale)
        queries = self._gather(linear(wanted, scaled_query), packing.heads_to_grid)
        keys = self._gather(linear(states, layer.key), self._all_subwords.heads_to_grid)
        values = self._gather(linear(states, layer.value), self._all_subwords.heads_to_grid)
        products = op("MatMul", queries, op("Transpose", keys, perm=[0, 1, 3, 2]))
        scores = op("Add", products, self._attention_mask)
        if layer.demo is None:
            attended = op("MatMul", op("Softmax", scores), values)
        else:
            attended = self._attend_with_demo(queries, scores, values, *layer.demo)
        by_head = self._gather(attended, packing.heads_to_row)  # (wanted, heads, head size)
        return op("Reshape", by_head, [0, -1])

    def _attend_with_demo(
        self, queries: str, scores: str, values: str, demo_keys: np.ndarray, demo_values: np.ndarray
    ) -> str:
        """One softmax over a window's own subwords and the demonstration's."""
        op = self._op
        demo_scores = self._for_all_windows(queries, demo_keys.transpose(0, 2, 1))
        probabilities = op("Softmax", op("Concat", scores, demo_scores, axis=3))
        sizes = op("Concat", self._length, [demo_keys.shape[1]], axis=0)
        on_window, on_demo = op.several(2, "Split", probabilities, sizes, axis=3)
        from_window = op("MatMul", on_window, values)
        return op("Add", from_window, self._for_all_windows(on_demo, demo_values))

    def _gather(self, states: str, places: str) -> str:
        """Cut `states` into vectors of one head's size, and take those at `places`."""
        vectors = self._op("Reshape", states, [-1, self._head_size])
        return self._op("Gather", vectors, places)

    def _for_all_windows(self, grid: str, matrices: np.ndarray) -> str:
        """(heads, windows, length, m) times (heads, m, n), as one product for each head."""
        heads, inner, _ = matrices.shape
        rows = self._op("Reshape", grid, [heads, -1, inner])
        product = self._op("MatMul", rows, matrices)
        return self._op("Reshape", product, self._shape_by_head)

    def _add_and_norm(self, states: str, residual: str, norm: Norm) -> str:
        total = self._op("Add", states, residual)
        return self._op("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.epsilon)
