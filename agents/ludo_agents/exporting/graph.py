"""Writing an ONNX graph as a series of function calls."""

from typing import Any, TypeAlias

import numpy as np
import onnx
from onnx import helper, numpy_helper

OPSET = 17  # of 2022, so that older runtimes read the file too

Value: TypeAlias = str  # the name of a tensor in the graph


class Graph:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, *shape: int) -> Value:
        """Of int64, with any number of rows before `shape`."""
        kind = onnx.TensorProto.INT64
        self._inputs.append(helper.make_tensor_value_info(name, kind, ["rows", *shape]))
        return name

    def constant(self, values: Any) -> Value:
        """An array keeps its type. Python's own integers become int64."""
        array = np.asarray(values, np.int64 if isinstance(values, int | list) else None)
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """Add a standard operator. Each input is a `Value`, or else becomes a constant."""
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        output = f"{operator}_{len(self._nodes)}"
        # ONNX Runtime 1.20 names fused nodes after ours, and refuses two of one name.
        self._nodes.append(helper.make_node(operator, names, [output], name=output, **attributes))
        return output

    def cast(self, value: Any, dtype: type) -> Value:
        return self("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def count(self, flags: Value, axis: int) -> Value:
        """How many are true along an axis, which stays, with a length of 1."""
        return self("ReduceSum", self.cast(flags, np.int64), [axis])

    def model(self, output: Value, name: str, width: int, metadata: dict[str, str]) -> bytes:
        """The file, whose one output is float32 (rows, width)."""
        nodes = [*self._nodes, helper.make_node("Identity", [output], [name], name=name)]
        result = helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["rows", width])
        graph = helper.make_graph(nodes, "ludo", self._inputs, [result], self._constants)
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model_gen_version(graph, opset_imports=opsets, producer_name="ludo-env")
        helper.set_model_props(model, metadata)
        data: bytes = model.SerializeToString()
        return data
