"""The layers of a transformer encoder as an ONNX graph with 8-bit arithmetic: one builder for every network here."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from msnn_gui.models.runtime import Floats, Graph

Pair = tuple[Floats, Floats]  # a weight and its bias

# Processors without VNNI add pairs of byte products in 16 bits. Weights up to this size cannot overflow that.
LARGEST_WEIGHT = 64


@dataclass(frozen=True)
class Layer:
    attention_norm: Pair
    projections: list[Pair]  # query, key and value
    mixing: Pair
    mlp_norm: Pair
    widening: Pair
    narrowing: Pair


def trial_patches(count: int, side: int) -> Floats:
    return np.random.default_rng(0).uniform(-1, 1, (1, count, 3 * side**2)).astype(np.float32)


def encoder(graph: Graph, x: str, layers: Iterable[Layer], heads: int, activation: str) -> str:
    """Layers that normalise first, as in a vision transformer. `x` is 1 × tokens × width."""
    for layer in layers:
        projections = _normed_linears(graph, x, layer.attention_norm, layer.projections)
        mixed = graph.add("com.microsoft.MultiHeadAttention", *projections, num_heads=heads)
        x = graph.add("Add", x, linear(graph, mixed, *layer.mixing))
        hidden = graph.add(activation, *_normed_linears(graph, x, layer.mlp_norm, [layer.widening]))
        x = graph.add("Add", x, linear_by_token(graph, hidden, *layer.narrowing))
    return x


def norm(graph: Graph, x: str, gain: Floats, shift: Floats) -> str:
    return graph.add("LayerNormalization", x, gain, shift, epsilon=1e-6)


def linear(graph: Graph, x: str, weight: Floats, *bias: Floats) -> str:
    if not graph.quantised:
        product = graph.add("MatMul", x, weight.T)
        return graph.add("Add", product, *bias) if bias else product
    step = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(LARGEST_WEIGHT)
    quantised, zero = np.rint(weight.T / step).astype(np.int8), np.zeros(len(step), np.int8)
    return graph.add("com.microsoft.DynamicQuantizeMatMul", x, quantised, step, zero, *bias)


def linear_by_token(graph: Graph, x: str, weight: Floats, bias: Floats) -> str:
    """For after an activation, where a few tokens are so large that on one scale the others would round to zero."""
    largest = graph.add("Max", graph.add("ReduceMax", x, np.array([-1], np.int64)), np.array([0.2], np.float32))
    return graph.add("Add", graph.add("Mul", linear(graph, graph.add("Div", x, largest), weight), largest), bias)


def cut_into_patches(pixels: Floats, side: int) -> Floats:
    """1 × patches × values, row by row."""
    rows, columns = pixels.shape[0] // side, pixels.shape[1] // side
    return pixels.reshape(rows, side, columns, -1).swapaxes(1, 2).reshape(1, rows * columns, -1)


def embed_patches(graph: Graph, kernel: Floats, bias: Floats) -> str:
    matrix = kernel.transpose(2, 3, 1, 0).reshape(-1, len(kernel))
    return graph.add("Add", graph.add("MatMul", graph.input("patches"), matrix), bias)


def _normed_linears(graph: Graph, x: str, normalisation: Pair, linears: list[Pair]) -> list[str]:
    # The norm's gains differ a lot between channels. Sharing them with the weights spares the 8-bit activations.
    gain, shift = normalisation
    share = np.sqrt(np.abs(gain) / np.abs(gain).mean() + np.float32(1e-3))
    normed = norm(graph, x, gain / share, np.zeros_like(shift))
    return [linear(graph, normed, weight * share, bias + weight @ shift) for weight, bias in linears]
