"""Running the networks on many images or texts at once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from msnn_gui.models.dino import load_dino
from msnn_gui.models.minilm import load_minilm
from msnn_gui.models.runtime import load_once
from msnn_gui.models.siglip import ImageEncoder, TextEncoder
from msnn_gui.progress import CORES, Progress, parallel_map

BATCH = 16 * CORES  # enough to keep every core busy


def encode_images(model: str, images: Sequence[NDArray[np.uint8]], progress: Progress) -> NDArray[np.float32]:
    """A row for each RGB image, by the model "subject" or "concept". Raises `Unavailable`."""
    if model == "subject":
        dino = load_dino(progress)
        return np.array(list(parallel_map(lambda pixels: dino.encode(pixels)[0], images, progress)))
    return np.array(list(parallel_map(load_once(model, ImageEncoder, progress, True).encode, images, progress)))


def encode_patches(
    images: Sequence[NDArray[np.uint8]], progress: Progress
) -> list[tuple[NDArray[np.float32], NDArray[np.float32]]]:
    """For each image, its "subject" embedding and its patch vectors (rows × columns × 384). Raises `Unavailable`."""
    return list(parallel_map(load_dino(progress).encode, images, progress))


def encode_texts(model: str, texts: Sequence[str], progress: Progress) -> NDArray[np.float32]:
    """A row for each text, by the model "concept" or "meaning". Raises `Unavailable`."""
    encoder = load_minilm(progress) if model == "meaning" else load_once(model, TextEncoder, progress, True)
    return np.array(list(parallel_map(encoder.encode, texts, progress)))
