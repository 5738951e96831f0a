"""What a picture shows, as DINOv2 sees it."""

import numpy as np

from msnn_gui.clustering.view import Floats
from msnn_gui.models.dino import Dino, load_dino
from msnn_gui.sources.measure import ItemMeasure, Pixels


def embedding(dino: Dino, pixels: Pixels) -> Floats:
    whole, patches = dino.encode(pixels)
    return np.concatenate([whole, patches.mean(axis=(0, 1))])


MEASURE = ItemMeasure("subject", 0, embedding, model="subject", load=load_dino)
