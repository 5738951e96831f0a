"""SigLIP 2 (Tschannen et al., 2025): images, and text in many languages, in one space."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from msnn_gui.models.runtime import Floats, Graph, Tensors, open_network, open_tokenizer
from msnn_gui.models.transformer import Layer, cut_into_patches, embed_patches, encoder, norm, trial_patches

WIDTH = 768
HEADS = 12
PATCH = 16
GRID = 10  # patches a side, where it was trained with 14: half the work
TOKENS = 64
ACTIVATION = "com.microsoft.FastGelu"

# The model's own odds that a text describes an image are exp(LOGIT_SCALE × cosine + LOGIT_BIAS).
LOGIT_SCALE = 112.67
LOGIT_BIAS = -16.77


class ImageEncoder:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        network = partial(_image_network, tensors=Tensors(weights, "vision_model."))
        self._session = open_network("siglip2-images", network, {"patches": trial_patches(GRID**2, PATCH)})

    def encode(self, pixels: NDArray[np.uint8]) -> Floats:
        """Of unit length."""
        square = Image.fromarray(pixels).resize((GRID * PATCH,) * 2, Image.Resampling.BILINEAR)
        scaled = np.asarray(square, np.float32) / np.float32(127.5) - np.float32(1)
        return self._session({"patches": cut_into_patches(scaled, PATCH)})


class TextEncoder:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        self._tensors, self._tokens = Tensors(weights, "text_model."), open_tokenizer(tokenizer, TOKENS)
        self._session = open_network("siglip2-texts", partial(_text_network, tensors=self._tensors))

    def encode(self, text: str) -> Floats:
        """Of unit length. It was trained on lower case, padded to a fixed length."""
        ids = self._tokens(" ".join(text.lower().split()))
        tokens = self._tensors.rows("embeddings.token_embedding.weight", ids + [0] * (TOKENS - len(ids)))
        return self._session({"tokens": tokens[None]})


def _layers(tensors: Tensors) -> Iterator[Layer]:
    for layer in (f"encoder.layers.{number}" for number in range(12)):
        yield Layer(
            tensors.pair(f"{layer}.layer_norm1"),
            [tensors.pair(f"{layer}.self_attn.{role}_proj") for role in "qkv"],
            tensors.pair(f"{layer}.self_attn.out_proj"),
            tensors.pair(f"{layer}.layer_norm2"),
            tensors.pair(f"{layer}.mlp.fc1"),
            tensors.pair(f"{layer}.mlp.fc2"),
        )


def _image_network(graph: Graph, tensors: Tensors) -> str:
    from scipy.ndimage import zoom

    # `zoom` keeps the corners in place, which stays closer to the full-size model than resizing as an image does.
    positions = zoom(tensors["embeddings.position_embedding.weight"].reshape(14, 14, -1), (GRID / 14, GRID / 14, 1))
    kernel, bias = tensors.pair("embeddings.patch_embedding")
    x = embed_patches(graph, kernel, bias + positions.reshape(-1, WIDTH))
    x = norm(graph, encoder(graph, x, _layers(tensors), HEADS, ACTIVATION), *tensors.pair("post_layernorm"))

    # Attention with one fixed query, so the keys and values of single tokens need never be formed.
    query, key, value = tensors["head.attention.in_proj_weight"].reshape(3, HEADS, -1, WIDTH)
    query_bias, _, value_bias = tensors["head.attention.in_proj_bias"].reshape(3, HEADS, 1, -1)
    probes = ((query @ tensors["head.probe"].ravel())[:, None] + query_bias) @ key / (WIDTH // HEADS) ** 0.5
    attention = graph.add("Softmax", graph.add("MatMul", probes, graph.add("Transpose", x, perm=[0, 2, 1])))
    values = graph.add("Add", graph.add("MatMul", graph.add("MatMul", attention, x), value.swapaxes(1, 2)), value_bias)
    x = graph.add("Gemm", graph.add("Flatten", values, axis=0), *tensors.pair("head.attention.out_proj"), transB=1)
    normed = norm(graph, x, *tensors.pair("head.layernorm"))
    hidden = graph.add(ACTIVATION, graph.add("Gemm", normed, *tensors.pair("head.mlp.fc1"), transB=1))
    x = graph.add("Add", x, graph.add("Gemm", hidden, *tensors.pair("head.mlp.fc2"), transB=1))
    return graph.add("LpNormalization", x)


def _text_network(graph: Graph, tensors: Tensors) -> str:
    x = graph.add("Add", graph.input("tokens"), tensors["embeddings.position_embedding.weight"])
    x = norm(graph, encoder(graph, x, _layers(tensors), HEADS, ACTIVATION), *tensors.pair("final_layer_norm"))
    last = graph.add("Gather", x, np.array(TOKENS - 1, np.int64), axis=1)
    return graph.add("LpNormalization", graph.add("Gemm", last, *tensors.pair("head"), transB=1))
