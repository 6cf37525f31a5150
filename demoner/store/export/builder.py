"""Writing an ONNX graph one operator at a time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import external_data_helper, helper, numpy_helper

# A name in the graph, or a constant.
Operand = str | np.ndarray | np.generic | int | list[int]
# An element type, and sizes or their names.
Signature = tuple[type, Sequence[int | str]]

RUNTIME_DOMAIN = "com.microsoft"


class Builder:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __call__(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        (output,) = self.several(1, operator, *operands, **attributes)
        return output

    def several(
        self, count: int, operator: str, *operands: Operand, **attributes: Any
    ) -> list[str]:
        name = f"{operator}_{len(self._nodes)}"
        inputs = [self._name(operand) for operand in operands]
        outputs = [f"{name}.{index}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, name, **attributes))
        return outputs

    def output(self, name: str, value: Operand) -> None:
        self._nodes.append(helper.make_node("Identity", [self._name(value)], [name]))

    def save(
        self,
        path: Path,
        data_file: str,
        inputs: Mapping[str, Signature],
        outputs: Mapping[str, Signature],
    ) -> None:
        """The weights go beside the graph, since one ONNX file holds at most 2 GB."""
        graph = helper.make_graph(self._nodes, "tagger", _declared(inputs), _declared(outputs))
        operator_sets = [helper.make_opsetid("", 20)]
        if any(node.domain == RUNTIME_DOMAIN for node in self._nodes):
            operator_sets.append(helper.make_opsetid(RUNTIME_DOMAIN, 1))
        model = helper.make_model(
            graph, opset_imports=operator_sets, ir_version=9, producer_name="demoner"
        )
        model.graph.initializer.extend(self._constants)
        # onnx.save's own option for this refuses a name that exists in the working folder.
        for constant in model.graph.initializer:
            if constant.ByteSize() >= 256:
                external_data_helper.set_external_data(constant, data_file)
        onnx.save(model, path)

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = np.asarray(operand, np.int64 if isinstance(operand, int | list) else None)
        self._constants.append(numpy_helper.from_array(array, f"constant_{len(self._constants)}"))
        return self._constants[-1].name


def _declared(values: Mapping[str, Signature]) -> list[onnx.ValueInfoProto]:
    return [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), shape)
        for name, (kind, shape) in values.items()
    ]
