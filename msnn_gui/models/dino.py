"""DINOv2-small (Oquab et al., 2023) on onnxruntime, with 8-bit weights."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.models.runtime import Graph, load_once, read_tensors, standardised
from msnn_gui.progress import Progress

Floats = NDArray[np.float32]

PATCH = 14
WIDTH = 384
HEADS = 6
LAYERS = 12
PATCHES = 144  # for each image, whatever its shape
LONGEST_ASPECT = 2.0  # longer images are squeezed


def load_dino(progress: Progress) -> "Dino":
    return load_once("subject", Dino, progress)


class Dino:
    def __init__(self, content: bytes) -> None:
        weights = read_tensors(content)
        table = weights["embeddings.position_embeddings"][0]
        side = round((len(table) - 1) ** 0.5)
        self._position_table = table[1:].reshape(side, side, WIDTH)
        self._positions = lru_cache(maxsize=64)(self._resampled_positions)
        graph = Graph()
        self._session = graph.session(["patches", "positions"], _network(graph, weights))

    def encode(self, pixels: NDArray[np.uint8], patches: int = PATCHES) -> tuple[Floats, Floats]:
        """The image's embedding (384) and its patch vectors (rows × columns × 384). Safe from any thread."""
        aspect = np.clip(pixels.shape[1] / pixels.shape[0], 1 / LONGEST_ASPECT, LONGEST_ASPECT)
        rows = round((patches / aspect) ** 0.5)
        columns = round(patches / rows)
        shrinking = pixels.shape[0] > rows * PATCH
        resized = cv2.resize(
            pixels, (columns * PATCH, rows * PATCH), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
        )
        cut = standardised(resized).reshape(rows, PATCH, columns, PATCH * 3).swapaxes(1, 2)
        inputs = {"patches": cut.reshape(1, rows * columns, -1), "positions": self._positions(rows, columns)}
        tokens = self._session.run(None, inputs)[0][0]
        return tokens[0].copy(), tokens[1:].reshape(rows, columns, WIDTH)

    def _resampled_positions(self, rows: int, columns: int) -> Floats:
        planes = [
            cv2.resize(self._position_table[..., channel], (columns, rows), interpolation=cv2.INTER_CUBIC)
            for channel in range(WIDTH)
        ]
        return np.stack(planes, axis=-1).reshape(1, -1, WIDTH)


def _network(graph: Graph, weights: dict[str, Floats]) -> str:
    def pair(name: str) -> tuple[Floats, Floats]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def linear(x: str, weight: Floats, bias: Floats) -> str:
        step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(127)
        quantised = np.rint(weight.T / step).astype(np.int8)
        return graph.add("com.microsoft.DynamicQuantizeMatMul", x, quantised, step, "", bias)

    def normed_linears(x: str, norm: str, *names: str) -> list[str]:
        # The norm's gains differ a lot between channels. Sharing them with the weights spares the 8-bit activations.
        gain, shift = pair(norm)
        share = np.sqrt(np.abs(gain) / np.abs(gain).mean() + np.float32(1e-3))
        normed = graph.add("LayerNormalization", x, gain / share, np.zeros_like(shift), epsilon=1e-6)
        return [linear(normed, weight * share, bias + weight @ shift) for weight, bias in map(pair, names)]

    def scaled_linear(x: str, name: str, scale: str) -> str:
        weight, bias = pair(name)
        return linear(x, weight * weights[scale][:, None], bias * weights[scale])

    kernel, bias = pair("embeddings.patch_embeddings.projection")
    x = graph.add("Add", graph.add("MatMul", "patches", kernel.transpose(2, 3, 1, 0).reshape(-1, WIDTH)), bias)
    first = weights["embeddings.cls_token"] + weights["embeddings.position_embeddings"][:, :1]
    x = graph.add("Concat", first, graph.add("Add", x, "positions"), axis=1)
    for layer in (f"encoder.layer.{number}" for number in range(LAYERS)):
        roles = [f"{layer}.attention.attention.{role}" for role in ("query", "key", "value")]
        projections = normed_linears(x, f"{layer}.norm1", *roles)
        mixed = graph.add("com.microsoft.MultiHeadAttention", *projections, num_heads=HEADS)
        update = scaled_linear(mixed, f"{layer}.attention.output.dense", f"{layer}.layer_scale1.lambda1")
        x = graph.add("Add", x, update)
        hidden = graph.add("com.microsoft.Gelu", *normed_linears(x, f"{layer}.norm2", f"{layer}.mlp.fc1"))
        x = graph.add("Add", x, scaled_linear(hidden, f"{layer}.mlp.fc2", f"{layer}.layer_scale2.lambda1"))
    return graph.add("LayerNormalization", x, *pair("layernorm"), epsilon=1e-6)
