import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the cache, edits or settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MSNN_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("MSNN_DATA_DIR", str(home / "data"))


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
