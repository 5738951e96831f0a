"""An ImageNet classifier (ResNet-50), for naming clusters that have no captions."""

import json

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from msnn_gui.models.runtime import Graph, load_once, read_tensors, standardised
from msnn_gui.progress import Progress

SIDE = 176  # the size that these weights were trained at


def load_classifier(progress: Progress) -> "Classifier":
    return load_once("names", Classifier, progress)


class Classifier:
    def __init__(self, content: bytes, configuration: bytes) -> None:
        settings = json.loads(configuration)
        self.labels: list[str] = [settings["id2label"][str(number)].split(",")[0] for number in range(1000)]
        graph = Graph()
        self._session = graph.session(["image"], _network(graph, read_tensors(content), settings["depths"]))

    def probabilities(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        """One for each of `labels`. Safe from any thread."""
        square = np.asarray(Image.fromarray(pixels).resize((SIDE, SIDE), Image.Resampling.BICUBIC))
        return self._session.run(None, {"image": standardised(square).transpose(2, 0, 1)[None]})[0][0]


def _network(graph: Graph, weights: dict[str, NDArray[np.float32]], depths: list[int]) -> str:
    def convolve(x: str, name: str, stride: int = 1) -> str:
        gain, shift, mean, variance = (
            weights[f"{name}.normalization.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + np.float32(1e-5))
        kernel = weights[f"{name}.convolution.weight"] * scale[:, None, None, None]
        margin = kernel.shape[-1] // 2
        return graph.add("Conv", x, kernel, shift - mean * scale, strides=[stride] * 2, pads=[margin] * 4)

    x = graph.add("Relu", convolve("image", "resnet.embedder.embedder", 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for stage, depth in enumerate(depths):
        for number in range(depth):
            block = f"resnet.encoder.stages.{stage}.layers.{number}"
            stride = 2 if stage and not number else 1
            inner = graph.add("Relu", convolve(x, f"{block}.layer.0"))
            inner = graph.add("Relu", convolve(inner, f"{block}.layer.1", stride))
            shortcut = x if number else convolve(x, f"{block}.shortcut", stride)
            x = graph.add("Relu", graph.add("Add", convolve(inner, f"{block}.layer.2"), shortcut))
    pooled = graph.add("Flatten", graph.add("GlobalAveragePool", x))
    scores = graph.add("Gemm", pooled, weights["classifier.1.weight"], weights["classifier.1.bias"], transB=1)
    return graph.add("Softmax", scores)
