"""Reading weights, building ONNX graphs from them, and running those. For the worker process."""

import hashlib
import json
import os
import threading
import timeit
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64

from msnn_gui.atomic import write_atomically
from msnn_gui.models.weights import prepared_folder
from msnn_gui.progress import CORES

Floats = NDArray[np.float32]
Inputs = dict[str, NDArray[Any]]

PREPARED = 2  # raise it whenever a graph changes
CPU = "CPUExecutionProvider"
REMOTE = "AzureExecutionProvider"


class Tensors:
    """The 32-bit arrays of a safetensors file whose names start with `prefix`, each read only when asked for."""

    def __init__(self, path: Path, prefix: str = "") -> None:
        self._path, self._prefix = path, prefix
        with path.open("rb") as file:
            self._entries = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()

    def __getitem__(self, name: str) -> Floats:
        shape, offset = self._place(name)
        return np.fromfile(self._path, "<f4", np.prod(shape), offset=offset).reshape(shape)

    def pair(self, name: str) -> tuple[Floats, Floats]:
        return self[f"{name}.weight"], self[f"{name}.bias"]

    def rows(self, name: str, rows: list[int]) -> Floats:
        """Some rows of a table that is too large to read."""
        (_, width), offset = self._place(name)
        found = np.empty((len(rows), width), "<f4")
        with self._path.open("rb", buffering=0) as file:
            for row, into in zip(rows, found, strict=True):
                file.seek(offset + into.nbytes * row)
                file.readinto(into.data)
        return found

    def _place(self, name: str) -> tuple[list[int], int]:
        entry = self._entries[self._prefix + name]
        return entry["shape"], self._start + entry["data_offsets"][0]


def open_tokenizer(path: Path, most: int) -> Callable[[str], list[int]]:
    """Gives a text's token ids, at most `most` of them, ending in the closing token."""
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(str(path))
    # tokenizers 1.0 has this step; transformers, if it shares the environment, holds it at an older release.
    tokenizer: Any = loaded.compile() if hasattr(loaded, "compile") else loaded

    def ids(text: str) -> list[int]:
        encoding = tokenizer.encode(text[: 50 * most].encode(errors="ignore").decode())
        found = [token for token, real in zip(encoding.ids, encoding.attention_mask, strict=True) if real]
        return found[:-1][: most - 1] + found[-1:]

    return ids


class Graph:
    """A network written as calls: each adds one operator and returns the name of its output."""

    def __init__(self, quantised: bool) -> None:
        from onnx import helper

        self.quantised = quantised
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        self._model = helper.make_model(helper.make_graph([], "network", [], []), ir_version=9, opset_imports=versions)

    def input(self, name: str) -> str:
        self._model.graph.input.add(name=name, type=_FLOATS)
        return name

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """`operator` may start with `com.microsoft.`; an array among the inputs becomes a constant."""
        from onnx import helper, numpy_helper

        graph, (domain, _, kind) = self._model.graph, operator.rpartition(".")
        output = f"value{len(graph.node)}"
        names = [value if isinstance(value, str) else f"{output}/{place}" for place, value in enumerate(inputs)]
        for name, value in zip(names, inputs, strict=True):
            if not isinstance(value, str):
                graph.initializer.append(numpy_helper.from_array(value, name))
        graph.node.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def finished(self, output: str) -> bytes:
        self._model.graph.output.add(name=output, type=_FLOATS)
        return self._model.SerializeToString()


_FLOATS: Any = {"tensor_type": {"elem_type": 1}}


class Session:
    """Gives a network's one output for its inputs. Safe from any thread."""

    def __init__(self, model: Path | bytes, provider: str = CPU, may_overflow: bool = False) -> None:
        """A file is better: the runtime holds on to bytes."""
        runtime = _onnxruntime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1  # one image on each core is faster than all cores on one image
        options.log_severity_level = 3
        options.enable_mem_pattern = provider == CPU
        # Processors without VNNI overflow when they multiply unsigned bytes by signed ones of the full range.
        options.add_session_config_entry("session.x64quantprecision", str(int(may_overflow)))
        self._session = runtime.InferenceSession(model, options, providers=[*dict.fromkeys([provider, CPU])])
        self._turns = threading.Semaphore(CORES + 1 if provider == CPU else 1)

    def __call__(self, inputs: Inputs) -> Floats:
        with self._turns:
            return self._session.run(None, inputs)[0][0]


def open_network(name: str, network: Callable[[Graph], str], trial: Inputs | None = None) -> Session:
    """The graph that `network` builds, with 8-bit weights, kept on disk under `name` so that it loads quickly.

    With a `trial` input, an accelerator runs it instead if that gives the same output sooner.
    """

    def built(quantised: bool) -> bytes:
        graph = Graph(quantised)
        return graph.finished(network(graph))

    session = Session(_kept(f"{name}-{PREPARED}.onnx", lambda: built(True)))
    for provider in accelerators() if trial else ():
        with suppress(Exception):  # a provider can be listed whose driver is missing, and each fails in its own way
            race = partial(_race, session, lambda: Session(built(False), provider), trial or {})  # noqa: B023
            verdict = _kept(f"{name}-{PREPARED}-{provider}-{_onnxruntime().__version__}", race)
            if (verdict.read_bytes() if isinstance(verdict, Path) else verdict) == b"faster":
                return Session(built(False), provider)
    return session


def accelerators() -> list[str]:
    """Those that the installed onnxruntime offers, best first, unless MSNN_CPU_ONLY is set."""
    offered = [] if os.environ.get("MSNN_CPU_ONLY") else _onnxruntime().get_available_providers()
    return [provider for provider in offered if provider not in (CPU, REMOTE)]


def _race(processor: Session, accelerator: Callable[[], Session], trial: Inputs) -> bytes:
    outputs, seconds = [], []
    for session in (processor, accelerator()):
        outputs.append(session(trial).ravel())
        seconds.append(min(timeit.repeat(partial(session, trial), number=1, repeat=3)))
    agrees = np.min(np.corrcoef(outputs)) > 0.9
    return b"faster" if agrees and seconds[1] < seconds[0] / CORES else b"no gain"


def _kept(name: str, make: Callable[[], bytes]) -> Path | bytes:
    """A file with that content, or the content itself if it cannot be saved."""
    path, checksum = prepared_folder() / name, prepared_folder() / f"{name}.xxh3"
    with suppress(OSError), path.open("rb") as file:
        if hashlib.file_digest(file, xxh3_64).digest() == checksum.read_bytes():
            return path
    content = make()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, content)
        write_atomically(checksum, xxh3_64(content).digest())
        return path
    return content


def _onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime
