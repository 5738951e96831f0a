"""DINOv2-small (Oquab et al., 2023) on onnxruntime, with 8-bit weights."""

from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.models.runtime import Floats, Graph, Tensors, open_network
from msnn_gui.models.transformer import Layer, Pair, cut_into_patches, embed_patches, encoder, norm, trial_patches

PATCH = 14
WIDTH = 384
HEADS = 6
LAYERS = 12
PATCHES = 144  # for each image, whatever its shape
LONGEST_ASPECT = 2.0  # longer images are squeezed
MEAN = np.array([0.485, 0.456, 0.406], dtype=np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], dtype=np.float32)


def standardised(pixels: np.ndarray) -> Floats:
    return (pixels * (1 / (255 * DEVIATION)) - MEAN / DEVIATION).astype(np.float32)


class Dino:
    def __init__(self, path: Path) -> None:
        weights = Tensors(path)
        table = weights["embeddings.position_embeddings"][0]
        side = round((len(table) - 1) ** 0.5)
        self._position_table = table[1:].reshape(side, side, WIDTH)
        self._positions = lru_cache(maxsize=64)(self._resampled_positions)
        trial = {"patches": trial_patches(PATCHES, PATCH), "positions": table[None, :PATCHES]}
        self._session = open_network("dinov2-small", partial(_network, tensors=weights), trial)

    def encode(self, pixels: NDArray[np.uint8]) -> Floats:
        return self.encode_with_patches(pixels)[0]

    def encode_with_patches(self, pixels: NDArray[np.uint8]) -> tuple[Floats, Floats]:
        """The image's embedding (384) and its patch vectors (rows × columns × 384)."""
        aspect = np.clip(pixels.shape[1] / pixels.shape[0], 1 / LONGEST_ASPECT, LONGEST_ASPECT)
        rows = round((PATCHES / aspect) ** 0.5)
        columns = round(PATCHES / rows)
        shrinking = pixels.shape[0] > rows * PATCH
        resized = cv2.resize(
            pixels, (columns * PATCH, rows * PATCH), interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_CUBIC
        )
        cut = cut_into_patches(standardised(resized), PATCH)
        tokens = self._session({"patches": cut, "positions": self._positions(rows, columns)})
        return tokens[0].copy(), tokens[1:].reshape(rows, columns, WIDTH)

    def _resampled_positions(self, rows: int, columns: int) -> Floats:
        planes = [
            cv2.resize(self._position_table[..., channel], (columns, rows), interpolation=cv2.INTER_CUBIC)
            for channel in range(WIDTH)
        ]
        return np.stack(planes, axis=-1).reshape(1, -1, WIDTH)


def _network(graph: Graph, tensors: Tensors) -> str:
    def scaled(name: str, scale: str) -> Pair:
        weight, bias = tensors.pair(name)
        return weight * tensors[scale][:, None], bias * tensors[scale]

    layers = (
        Layer(
            tensors.pair(f"{layer}.norm1"),
            [tensors.pair(f"{layer}.attention.attention.{role}") for role in ("query", "key", "value")],
            scaled(f"{layer}.attention.output.dense", f"{layer}.layer_scale1.lambda1"),
            tensors.pair(f"{layer}.norm2"),
            tensors.pair(f"{layer}.mlp.fc1"),
            scaled(f"{layer}.mlp.fc2", f"{layer}.layer_scale2.lambda1"),
        )
        for layer in (f"encoder.layer.{number}" for number in range(LAYERS))
    )
    x = embed_patches(graph, *tensors.pair("embeddings.patch_embeddings.projection"))
    first = tensors["embeddings.cls_token"] + tensors["embeddings.position_embeddings"][:, :1]
    x = graph.add("Concat", first, graph.add("Add", x, graph.input("positions")), axis=1)
    return norm(graph, encoder(graph, x, layers, HEADS, "com.microsoft.Gelu"), *tensors.pair("layernorm"))
