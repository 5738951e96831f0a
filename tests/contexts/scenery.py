"""Small landscapes whose regions are known: every scene has the same sky, over its own ground and thing."""

import cv2
import numpy as np
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.models.dino import WIDTH
from msnn_gui.models.weights import Unavailable
from msnn_gui.progress import Progress

SKY = (120, 170, 240)
SCENES = {
    "beach": ((225, 200, 130), (220, 30, 40)),
    "meadow": ((40, 140, 50), (245, 245, 245)),
    "street": ((70, 70, 75), (250, 150, 0)),
}
EACH = 12


def landscape(scene, seed):
    """The pixels, and which are sky (0), ground (1) and the thing (2)."""
    random = np.random.default_rng([seed, list(SCENES).index(scene)])
    parts = np.zeros((72, 96), np.uint8)
    parts[random.integers(22, 30) :] = 1
    cv2.circle(parts, (int(random.integers(25, 70)), 52), 14, 2, -1)
    pixels = np.array([SKY, *SCENES[scene]])[parts] + random.normal(0, 2, (72, 96, 3))
    return pixels.clip(0, 255).astype(np.uint8), parts


def make_folder(folder, subfolders=False):
    for scene in SCENES:
        for seed in range(EACH):
            path = folder / f"{scene}{'/' if subfolders else '-'}{seed:02}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(landscape(scene, seed)[0]).save(path)
    return folder


def opened(folder):
    cache = Cache()
    return open_collection(folder, cache, Progress()), cache


def truth(collection):
    return [picture.file.replace("/", "-").split("-")[0] for picture in collection.pictures]


def some_labels(collection):
    return [label if image % 4 == 0 else "" for image, label in enumerate(truth(collection))]


class FakeDino:
    """Its patch vectors are random waves of the patch's colour."""

    waves = np.random.default_rng(0).normal(0, 0.012, (3, WIDTH)).astype(np.float32)

    def encode(self, pixels):
        patches = np.sin(cv2.resize(pixels, (12, 9), interpolation=cv2.INTER_AREA) @ self.waves)
        return patches.mean(axis=(0, 1)), patches


def use_model(monkeypatch, available=True):
    def load(progress):
        if not available:
            raise Unavailable("offline")
        return FakeDino()

    monkeypatch.setattr("msnn_gui.contexts.store.load_dino", load)
    monkeypatch.setattr("msnn_gui.contexts.store.is_ready", lambda name: available)


def count_segmentations(monkeypatch):
    from msnn_gui.contexts import store

    calls, segment = [], store.segment
    monkeypatch.setattr(store, "segment", lambda pixels: calls.append(1) or segment(pixels))
    return calls
