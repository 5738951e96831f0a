"""Building ONNX graphs from bare weights, and running them."""

import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from msnn_gui.models.weights import fetch
from msnn_gui.progress import Progress

Model = TypeVar("Model")

IMAGENET_MEAN = np.float32([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = np.float32([0.229, 0.224, 0.225])

_loaded: dict[str, Any] = {}
_loading = threading.Lock()


def load_once(name: str, build: Callable[..., Model], progress: Progress) -> Model:
    """The model that `build` makes from the contents of its files, kept for the life of the process."""
    if name not in _loaded:
        contents = fetch(name, progress)
        with _loading:
            if name not in _loaded:
                _loaded[name] = build(*contents)
    return _loaded[name]


def standardised(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    return (pixels * (1 / (255 * IMAGENET_DEVIATION)) - IMAGENET_MEAN / IMAGENET_DEVIATION).astype(np.float32)


def open_session(model: bytes, constants: dict[str, NDArray[Any]] | None = None) -> Any:
    """A single-threaded session: one image on each core is faster than all cores on one image."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    # Processors without VNNI overflow when they multiply unsigned by signed bytes.
    options.add_session_config_entry("session.x64quantprecision", "1")
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (constants or {}).values()]
    if constants:
        options.add_external_initializers(list(constants), values)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class Graph:
    """A network written as calls: each adds one operator and returns the name of its output."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: dict[str, NDArray[Any]] = {}

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """`operator` may start with `com.microsoft.`; an array among the inputs becomes a constant."""
        from onnx import helper

        domain, _, kind = operator.rpartition(".")
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def session(self, inputs: list[str], output: str) -> Any:
        from onnx import TensorProto, helper

        # The arrays go straight to the runtime: serialising them would hold the GIL long enough to stall the window.
        placeholders = []
        for name, array in self._constants.items():
            tensor = TensorProto(name=name, dims=array.shape, data_type=helper.np_dtype_to_tensor_dtype(array.dtype))
            tensor.data_location = TensorProto.EXTERNAL
            tensor.external_data.add(key="location", value=name)
            placeholders.append(tensor)
        ends = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in (*inputs, output)]
        graph = helper.make_graph(self._nodes, "network", ends[:-1], ends[-1:], placeholders)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        return open_session(model.SerializeToString(), self._constants)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants[name] = np.ascontiguousarray(array)
        return name
