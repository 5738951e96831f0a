import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the cache, edits or settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MSNN_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("MSNN_DATA_DIR", str(home / "data"))
    monkeypatch.setattr("msnn_gui.models.weights.ask_first", False)  # whatever an earlier test's window set


@pytest.fixture(scope="session")
def themed(tmp_path_factory):
    """A clustered folder of 20 red apples, 20 green forests and 20 blue oceans, in that order. Do not change it."""
    from types import SimpleNamespace

    import numpy as np
    from PIL import Image

    from msnn_gui.clustering.result import Cluster, Clustering
    from msnn_gui.collection.cache import Cache
    from msnn_gui.collection.opening import open_collection
    from msnn_gui.explore.names import Namer
    from msnn_gui.pipeline import analyse, score
    from msnn_gui.progress import Progress
    from msnn_gui.project.arrangement import Arranger

    folder, random = tmp_path_factory.mktemp("themed"), np.random.default_rng(0)
    for theme, colour in {"apple": (205, 40, 40), "forest": (30, 150, 60), "ocean": (30, 70, 210)}.items():
        for number in range(20):
            blotches = (colour + random.normal(0, 22, (6, 8, 1)) + random.normal(0, 6, (6, 8, 3))).clip(0, 255)
            Image.fromarray(blotches.astype(np.uint8)).resize((64, 48)).save(folder / f"{theme[0]}{number:02}.png")
            (folder / f"{theme[0]}{number:02}.txt").write_text(f"The {theme} at {['dawn', 'dusk'][number % 2]}")
    cache = Cache(tmp_path_factory.mktemp("themed-cache"))
    collection = open_collection(folder, cache, Progress())
    *_, analysis = analyse(collection, cache, Progress(), ("hsv", "edges", "words"))
    scores = score(analysis, cache, Progress())
    # Fixed clusters, so that tests of what comes after do not change with the clusterer. Image 59 is in none.
    sets = [np.arange(start, min(start + 20, 59), dtype=np.int32) for start in (0, 20, 40)]
    labels = np.append(np.arange(59) // 20, -1).astype(np.int32)
    clustering = Clustering(tuple(Cluster(members, (0, 2), 30.0 - members[0] / 4) for members in sets), labels)
    arranger = Arranger(scores, Namer(analysis, cache))
    parts = {"collection": collection, "cache": cache, "analysis": analysis, "scores": scores}
    yield SimpleNamespace(**parts, clustering=clustering, arranger=arranger, arrangement=arranger.arrange(clustering))
    cache.close()


@pytest.fixture(scope="session")
def scene():
    """Makes a picture that, like a photo, has detail at every scale."""
    import numpy as np
    from PIL import Image

    def make(seed, size=(400, 300), tint=(0, 0, 0)):
        random = np.random.default_rng(seed)
        total = np.zeros((size[1], size[0], 3)) + random.uniform(100, 150, 3) + tint
        for cell, strength, channels in ((60, 32, 3), (20, 18, 1), (7, 13, 1), (2, 8, 1)):
            for channel in range(channels):
                noise = random.normal(0, strength, (size[1] // cell + 1, size[0] // cell + 1)).astype(np.float32)
                layer = np.asarray(Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC))
                total[..., channel::channels] += layer[..., None]
        return Image.fromarray(total.clip(0, 255).astype(np.uint8))

    return make


@pytest.fixture
def messy(scene, tmp_path):
    """Red and blue pictures in train and test, with one of each thing that a review finds."""
    from PIL import Image, ImageFilter, ImageOps

    folder, tints = tmp_path / "messy", {"red": (60, -70, -70), "blue": (-70, -70, 60)}

    def save(file, picture):
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        picture.save(folder / file, quality=92)

    for seed in range(32):
        label = ("red", "blue")[seed % 2]
        save(f"{'train' if seed < 24 else 'test'}/{label}/{seed:02}.jpg", scene(seed, (160, 120), tints[label]))
    save("train/red/stray.jpg", scene(40, (160, 120), tints["blue"]))
    save("train/red/00 small.jpg", Image.open(folder / "train/red/00.jpg").resize((120, 90)))
    save("test/blue/mirror.jpg", ImageOps.mirror(Image.open(folder / "train/blue/01.jpg")))
    save("train/red/soft.jpg", scene(41, (160, 120), tints["red"]).filter(ImageFilter.GaussianBlur(4)))
    for number in range(3):
        frame = scene(42, (180, 130), tints["red"]).crop((4 * number, 3 * number, 160 + 4 * number, 120 + 3 * number))
        save(f"train/red/frame {number}.jpg", frame.filter(ImageFilter.GaussianBlur(0 if number == 1 else 0.6)))
    return folder
