"""The graph's large matrices, in fp32 or in int8."""

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from demoner.model.decoding import Array
from demoner.store.export.builder import RUNTIME_DOMAIN, Builder
from demoner.store.export.weights import Linear

# Weights get seven bits, since eight would overflow the 16-bit sums of x86 processors without VNNI.
_LARGEST_WEIGHT = 63
_SMALLEST_RANGE = np.float32(1e-12)


class Fp32:
    def __init__(self, op: Builder) -> None:
        self._op = op

    def look_up(self, table: Array, ids: str) -> str:
        return self._op("Gather", table, ids)

    def linear(self, rows: str, layer: Linear) -> str:
        return self._op("Gemm", rows, layer.weight, layer.bias)


class Int8:
    """Weights have a scale for each output, and states one for each subword.

    With one scale for a whole batch, the few huge states of separators would drown the others,
    and a sentence's tags would depend on its neighbours.
    """

    def __init__(self, op: Builder) -> None:
        self._op = op
        self._quantised: dict[str, tuple[str, str]] = {}

    def look_up(self, table: Array, ids: str) -> str:
        op, (integers, scales) = self._op, _rounded(table, 1, 127)
        rows = op("Cast", op("Gather", integers, ids), to=TensorProto.FLOAT)
        return op("Mul", rows, op("Gather", scales, ids))

    def linear(self, rows: str, layer: Linear) -> str:
        if rows not in self._quantised:
            self._quantised[rows] = self._quantise(rows)
        op, (states, state_scales) = self._op, self._quantised[rows]
        weights, scales = _rounded(layer.weight, 0, _LARGEST_WEIGHT)
        operands = states, weights, np.float32(1), scales[0], np.uint8(128)
        product = op("MatMulIntegerToFloat", *operands, domain=RUNTIME_DOMAIN)
        return op("Add", op("Mul", product, state_scales), layer.bias)

    def _quantise(self, rows: str) -> tuple[str, str]:
        op = self._op
        lowest, highest = op("ReduceMin", rows, [1]), op("ReduceMax", rows, [1])
        scales = op("Div", op("Max", op("Neg", lowest), highest, _SMALLEST_RANGE), np.float32(127))
        zeros = op("Expand", np.uint8(128), op("Shape", rows, end=1))
        return op("QuantizeLinear", rows, op("Reshape", scales, [-1]), zeros, axis=0), scales


def _rounded(matrix: Array, axis: int, largest: int) -> tuple[NDArray[np.int8], Array]:
    scales = np.maximum(np.abs(matrix).max(axis, keepdims=True), _SMALLEST_RANGE) / largest
    return np.rint(matrix / scales).astype(np.int8), scales
