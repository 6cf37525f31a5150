"""The graph's large matrices, in fp32 or in int8."""

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto

from demoner.model.decoding import Array
from demoner.store.export.builder import RUNTIME_DOMAIN, Builder
from demoner.store.export.weights import Linear

# Weights get seven bits, since eight would overflow the 16-bit sums of x86 processors without VNNI.
_LARGEST_WEIGHT = 63
_LARGEST_INT8 = 127
_ZERO_POINT = np.uint8(128)  # States are stored without a sign.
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
        op = self._op
        integers, scales = _rounded(table, axis=1, largest=_LARGEST_INT8)
        rows = op("Cast", op("Gather", integers, ids), to=TensorProto.FLOAT)
        return op("Mul", rows, op("Gather", scales, ids))

    def linear(self, rows: str, layer: Linear) -> str:
        op = self._op
        if rows not in self._quantised:  # The query, key and value layers share their input.
            self._quantised[rows] = self._quantise(rows)
        states, state_scales = self._quantised[rows]
        weights, weight_scales = _rounded(layer.weight, axis=0, largest=_LARGEST_WEIGHT)
        # This operator takes one scale for all states, so it gets 1 and we scale its result.
        operands = states, weights, np.float32(1), weight_scales[0], _ZERO_POINT
        product = op("MatMulIntegerToFloat", *operands, domain=RUNTIME_DOMAIN)
        return op("Add", op("Mul", product, state_scales), layer.bias)

    def _quantise(self, rows: str) -> tuple[str, str]:
        """From (subwords, hidden) to integers of that shape, and scales of (subwords, 1)."""
        op = self._op
        lowest = op("ReduceMin", rows, [1])
        highest = op("ReduceMax", rows, [1])
        magnitudes = op("Max", op("Neg", lowest), highest, _SMALLEST_RANGE)
        scales = op("Div", magnitudes, np.float32(_LARGEST_INT8))
        zero_points = op("Expand", _ZERO_POINT, op("Shape", rows, end=1))
        flat_scales = op("Reshape", scales, [-1])
        return op("QuantizeLinear", rows, flat_scales, zero_points, axis=0), scales


def _rounded(matrix: Array, axis: int, largest: int) -> tuple[NDArray[np.int8], Array]:
    """Integers up to `largest`, and the scales that the values along `axis` share."""
    magnitudes = np.abs(matrix).max(axis, keepdims=True)
    scales = np.maximum(magnitudes, _SMALLEST_RANGE) / largest
    return np.rint(matrix / scales).astype(np.int8), scales
