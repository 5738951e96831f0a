"""Building ONNX graphs from bare weights, and running them."""

import json
import os
import runpy
import threading
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from msnn_gui.models.weights import Unavailable, fetch, is_skipped, locate
from msnn_gui.progress import Progress

Model = TypeVar("Model")

IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], dtype=np.float32)

_loaded: dict[str, Any] = {}
_loading = threading.Lock()


def load_once(name: str, build: Callable[..., Model], progress: Progress, paths: bool = False) -> Model:
    """The model that `build` makes from the contents of its files, kept for the life of the process."""
    if is_skipped(name):
        raise Unavailable("MSNN_SKIP_MODELS says to do without it")
    key = f"{name}/{build.__name__}" if paths else name
    if key not in _loaded:
        contents = locate(name, progress) if paths else fetch(name, progress)
        with _loading:
            if key not in _loaded:
                _loaded[key] = build(*contents)
    return _loaded[key]


def standardised(pixels: NDArray[Any]) -> NDArray[np.float32]:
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
    options.add_session_config_entry("session.x64quantprecision", "0" if constants else "1")
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in (constants or {}).values()]
    if constants:
        options.add_external_initializers(list(constants), values)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def read_tensors(content: bytes) -> dict[str, NDArray[np.float32]]:
    """The 32-bit arrays of a safetensors file, in place. Its own library copies them while holding the GIL."""
    start = 8 + int.from_bytes(content[:8], "little")
    return {
        name: np.ndarray(entry["shape"], "<f4", content, start + entry["data_offsets"][0])
        for name, entry in json.loads(content[8:start]).items()
        if entry.get("dtype") == "F32"
    }


class Tensors:
    """The 32-bit arrays of a safetensors file whose names start with `prefix`, each read only when asked for."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self._path, self._prefix = path, prefix
        with path.open("rb") as file:
            self._entries = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        shape, offset = self._place(name)
        return np.fromfile(self._path, "<f4", np.prod(shape), offset=offset).reshape(shape)

    def pair(self, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def rows(self, name: str, rows: list[int]) -> NDArray[np.float32]:
        """Some rows of a table that is too large to read."""
        (_, width), offset = self._place(name)
        return np.array([np.fromfile(self._path, "<f4", width, offset=offset + 4 * width * row) for row in rows])

    def _place(self, name: str) -> tuple[list[int], int]:
        entry = self._entries[self._prefix + name]
        return entry["shape"], self._start + entry["data_offsets"][0]


def open_tokenizer(path: Path) -> Callable[[str, int], list[int]]:
    """Gives a text's token ids, at most as many as asked for and ending in the closing token."""
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(str(path))
    # tokenizers 1.0 has this step; transformers, if it shares the environment, holds it at an older release.
    tokenizer: Any = loaded.compile() if hasattr(loaded, "compile") else loaded

    def ids(text: str, most: int) -> list[int]:
        encoding = tokenizer.encode(text[: 50 * most].encode(errors="ignore").decode())
        found = [token for token, real in zip(encoding.ids, encoding.attention_mask, strict=True) if real]
        return found[:-1][: most - 1] + found[-1:]

    return ids


@cache
def _messages() -> Any:
    """ONNX's protobuf classes alone. Importing the whole package would freeze the window for half a second."""
    return SimpleNamespace(**runpy.run_path(str(distribution("onnx").locate_file("onnx/onnx_ml_pb2.py"))))


class Graph:
    """A network written as calls: each adds one operator and returns the name of its output."""

    def __init__(self) -> None:
        versions = [{"domain": "", "version": 20}, {"domain": "com.microsoft", "version": 1}]
        self._model = _messages().ModelProto(ir_version=9, opset_import=versions, graph={"name": "network"})
        self._constants: dict[str, NDArray[Any]] = {}

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: int | float | list[int]) -> str:
        """`operator` may start with `com.microsoft.`; an array among the inputs becomes a constant."""
        domain, _, kind = operator.rpartition(".")
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"value{len(self._model.graph.node)}"
        node = self._model.graph.node.add(op_type=kind, domain=domain, input=names, output=[output])
        for name, value in attributes.items():
            field, code = {int: ("i", "INT"), float: ("f", "FLOAT"), list: ("ints", "INTS")}[type(value)]
            node.attribute.add(name=name, type=code, **{field: value})
        return output

    def session(self, inputs: list[str], output: str) -> Any:
        floats = {"tensor_type": {"elem_type": _messages().TensorProto.FLOAT}}
        for name in inputs:
            self._model.graph.input.add(name=name, type=floats)
        self._model.graph.output.add(name=output, type=floats)
        return open_session(self._model.SerializeToString(), self._constants)

    def _constant(self, array: NDArray[Any]) -> str:
        """Arrays go straight to the runtime: serialising them would hold the GIL and stall the window."""
        name, types = f"constant{len(self._constants)}", _messages().TensorProto
        if array.dtype == np.int64:  # shapes and axes, which the runtime needs before it looks at external data
            self._model.graph.initializer.add(
                name=(name := f"index{len(self._model.graph.initializer)}"),
                dims=array.shape,
                data_type=types.INT64,
                raw_data=array.tobytes(),
            )
            return name
        self._constants[name] = np.require(array, requirements=["C", "A"])
        self._model.graph.initializer.add(
            name=name,
            dims=array.shape,
            data_type={"float32": types.FLOAT, "int8": types.INT8}[array.dtype.name],
            data_location=types.EXTERNAL,
            external_data=[{"key": "location", "value": name}],
        )
        return name
