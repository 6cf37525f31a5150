"""The tagger as ONNX operators.

A traced encoder would multiply its padding and its demonstration again for every batch. Here the
matrices see one packed row, only attention sees padded windows, and the last layer does only the
subwords that get a tag.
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

INPUTS = INPUT_IDS, IS_SUBWORD, IS_WORD_START


@dataclass(frozen=True)
class _Packing:
    """Indices between a row of chosen subwords and the (windows, length) grid that they are from.

    Those that also split or join the heads spare the graph its transpositions.
    """

    cells: str  # (chosen,) places in the flattened grid
    slots: str  # (windows, length) places in the row; any place, for a cell that was not chosen
    head_cells: str  # (chosen, heads) places in a flattened (heads, windows, length)
    head_slots: str  # (heads, windows, length) places in a flattened (chosen, heads)


def write_graph(weights: Weights, folder: Path, *, int8: bool) -> None:
    op = Builder()
    op.output(EMISSIONS, _Graph(op, weights, int8).emissions())
    crf = weights.transitions.start, weights.transitions.step, weights.transitions.end
    for name, scores in zip(CRF_OUTPUTS, crf, strict=True):
        op.output(name, scores.astype(np.float32))
    kinds = np.int64, np.bool_, np.bool_
    inputs = {name: (kind, ["windows", "length"]) for name, kind in zip(INPUTS, kinds, strict=True)}
    outputs = {
        EMISSIONS: (np.float32, ["words", len(weights.transitions.start)]),
        **{name: (np.float32, item.shape) for name, item in zip(CRF_OUTPUTS, crf, strict=True)},
    }
    op.save(folder / GRAPH_FILE, GRAPH_DATA_FILE, inputs, outputs)


class _Graph:
    def __init__(self, op: Builder, weights: Weights, int8: bool) -> None:
        self._op, self._weights = op, weights
        self._matrices = Int8(op) if int8 else Fp32(op)
        self._head_size = len(weights.layers[0].query.bias) // weights.attention_heads
        self._ids, is_subword, is_word_start = INPUTS
        self._subwords, self._words = self._packing(is_subword), self._packing(is_word_start)
        self._length = op("Shape", self._ids, start=1)
        penalty = op("Where", is_subword, np.float32(0), np.float32(-1e30))
        self._padding = op("Unsqueeze", penalty, [1])
        self._grid_of_heads = op(
            "Concat", [weights.attention_heads], op("Shape", self._ids), [-1], axis=0
        )

    def emissions(self) -> str:
        op, weights = self._op, self._weights
        states = self._embedded()
        for layer in weights.layers[:-1]:
            states = self._layer(layer, states, states, self._subwords)
        places = op("Gather", op("Reshape", self._subwords.slots, [-1]), self._words.cells)
        states = self._layer(weights.layers[-1], states, op("Gather", states, places), self._words)
        return weights.head.export(op, states)

    def _packing(self, is_chosen: str) -> _Packing:
        op, heads = self._op, np.arange(self._weights.attention_heads, dtype=np.int64)
        flat = op("Reshape", is_chosen, [-1])
        cells = op("Reshape", op("NonZero", flat), [-1])
        count = op("CumSum", op("Cast", flat, to=TensorProto.INT64), 0)
        slots = op("Reshape", op("Sub", count, 1), op("Shape", is_chosen))
        head_cells = op("Add", op("Unsqueeze", cells, [1]), op("Mul", op("Size", flat), heads))
        head_slots = op("Add", op("Mul", slots, len(heads)), heads[:, None, None])
        return _Packing(cells, slots, head_cells, head_slots)

    def _embedded(self) -> str:
        op, weights, cells = self._op, self._weights, self._subwords.cells
        ids = op("Gather", op("Reshape", self._ids, [-1]), cells)
        positions = op("Gather", weights.positions, op("Mod", cells, self._length))
        subwords = self._matrices.look_up(weights.subwords, ids)
        states = self._norm(subwords, positions, weights.embedding_norm)
        return Fp32(op).linear(states, weights.projection) if weights.projection else states

    def _layer(self, layer: Layer, states: str, wanted: str, packing: _Packing) -> str:
        """The next states of the `wanted` rows of `states`."""
        linear = self._matrices.linear
        attended = linear(self._attention(layer, states, wanted, packing), layer.merge)
        states = self._norm(attended, wanted, layer.attention_norm)
        expanded = self._op("Gelu", linear(states, layer.expand))
        return self._norm(linear(expanded, layer.contract), states, layer.output_norm)

    def _attention(self, layer: Layer, states: str, wanted: str, packing: _Packing) -> str:
        op, linear, scale = self._op, self._matrices.linear, self._head_size**-0.5
        query = Linear(layer.query.weight * scale, layer.query.bias * scale)
        queries = self._pick(linear(wanted, query), packing.head_slots)
        keys = self._pick(linear(states, layer.key), self._subwords.head_slots)
        values = self._pick(linear(states, layer.value), self._subwords.head_slots)
        products = op("MatMul", queries, op("Transpose", keys, perm=[0, 1, 3, 2]))
        scores = op("Add", products, self._padding)
        if layer.demo is None:
            mixed = op("MatMul", op("Softmax", scores), values)
        else:
            demo_keys, demo_values = layer.demo
            on_demo = self._for_all_windows(queries, demo_keys.transpose(0, 2, 1))
            shares = op("Softmax", op("Concat", scores, on_demo, axis=3))
            sizes = op("Concat", self._length, [demo_keys.shape[1]], axis=0)
            own, demo = op.several(2, "Split", shares, sizes, axis=3)
            mixed = op("Add", op("MatMul", own, values), self._for_all_windows(demo, demo_values))
        return op("Reshape", self._pick(mixed, packing.head_cells), [0, -1])

    def _pick(self, states: str, places: str) -> str:
        """Cut `states` into vectors of one head's size, and take those at `places`."""
        return self._op("Gather", self._op("Reshape", states, [-1, self._head_size]), places)

    def _for_all_windows(self, grid: str, matrices: np.ndarray) -> str:
        """(heads, windows, length, m) times (heads, m, n), as one product for each head."""
        op, (heads, inner, _) = self._op, matrices.shape
        product = op("MatMul", op("Reshape", grid, [heads, -1, inner]), matrices)
        return op("Reshape", product, self._grid_of_heads)

    def _norm(self, rows: str, residual: str, norm: Norm) -> str:
        total = self._op("Add", rows, residual)
        return self._op("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.epsilon)
