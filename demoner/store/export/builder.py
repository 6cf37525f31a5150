"""Writing an ONNX graph one operator at a time."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import external_data_helper, helper, numpy_helper

# A name in the graph, or a constant.
Operand = str | np.ndarray | np.generic | int | list[int]
# The size of each axis, or a name for one that varies.
Shape = Sequence[int | str]

RUNTIME_DOMAIN = "com.microsoft"
_OPSET = 20
_SMALLEST_EXTERNAL = 256  # In bytes.


class Builder:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._outputs: list[onnx.ValueInfoProto] = []

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Add an operator, and give its output's name."""
        (output,) = self.several(1, operator, *operands, **attributes)
        return output

    def several(
        self, count: int, operator: str, *operands: Operand, **attributes: Any
    ) -> list[str]:
        """The same, for an operator with `count` outputs."""
        name = f"{operator}_{len(self._nodes)}"
        inputs = [self._name(operand) for operand in operands]
        outputs = [f"{name}.{index}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, name, **attributes))
        return outputs

    def input(self, name: str, dtype: type, shape: Shape) -> None:
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element_type, shape))

    def output(self, name: str, floats: Operand, shape: Shape) -> None:
        self._nodes.append(helper.make_node("Identity", [self._name(floats)], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape))

    def save(self, path: Path, data_file: str) -> None:
        """The weights go beside the graph, since one ONNX file holds at most 2 GB."""
        graph = helper.make_graph(self._nodes, "tagger", self._inputs, self._outputs)
        operator_sets = [helper.make_opsetid("", _OPSET)]
        if any(node.domain == RUNTIME_DOMAIN for node in self._nodes):
            operator_sets.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
        model = helper.make_model(
            graph, opset_imports=operator_sets, ir_version=9, producer_name="demoner"
        )
        model.graph.initializer.extend(self._constants)
        # onnx.save's own option for this refuses a name that exists in the working folder.
        for constant in model.graph.initializer:
            if constant.ByteSize() >= _SMALLEST_EXTERNAL:
                external_data_helper.set_external_data(constant, data_file)
        onnx.save(model, path)

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        dtype = np.int64 if isinstance(operand, int | list) else None
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(operand, dtype), name))
        return name
