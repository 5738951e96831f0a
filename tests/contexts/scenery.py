"""Small landscapes whose regions are known: every scene has the same sky, over its own ground and thing."""

import cv2
import numpy as np
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.vocabulary import stored_vectors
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


WAVES = np.random.default_rng(0).normal(0, 0.012, (3, WIDTH)).astype(np.float32)
WORDS = {"beach": ("sand", "umbrella"), "meadow": ("grass", "sheep"), "street": ("road", "car")}


def fake_patches(images, progress):
    """Random waves of each patch's colour."""
    grids = [np.sin(cv2.resize(pixels, (12, 9), interpolation=cv2.INTER_AREA) @ WAVES) for pixels in images]
    return [(patches.mean(axis=(0, 1)), patches) for patches in grids]


def fake_concept(model, crops, progress):
    """The text vector of the thing that has the crop's colour."""
    words = ["sky", *(word for pair in WORDS.values() for word in pair)]
    colours = np.array([SKY, *(colour for pair in SCENES.values() for colour in pair)])
    seen = [np.median(crop[(crop != 128).any(axis=2)], axis=0) for crop in crops]
    vectors = stored_vectors()
    return np.array([0.3 * vectors[words[np.abs(colours - colour).sum(axis=1).argmin()]] for colour in seen])


def use_model(monkeypatch, available=True):
    def offline(*arguments):
        raise Unavailable("offline")

    monkeypatch.setattr("msnn_gui.contexts.store.encode_patches", fake_patches if available else offline)
    monkeypatch.setattr("msnn_gui.explore.parts.naming.encode_images", fake_concept if available else offline)
    for module in ("contexts.store", "context_pipeline"):
        monkeypatch.setattr(f"msnn_gui.{module}.is_ready", lambda name: available)


def add_stray(folder):
    """A meadow with a car in it, in place of its sheep."""
    pixels, parts = landscape("meadow", 77)
    pixels[parts == 2] = SCENES["street"][1]
    Image.fromarray(pixels).save(folder / "stray.png")


def count_segmentations(monkeypatch):
    from msnn_gui.contexts import store

    calls, segment = [], store.segment
    monkeypatch.setattr(store, "segment", lambda pixels: calls.append(1) or segment(pixels))
    return calls
