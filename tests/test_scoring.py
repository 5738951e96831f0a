import csv
import shutil

import numpy as np
from sklearn.metrics import adjusted_rand_score

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress
from msnn_gui.resources import sample_folder


def scored(collection, cache, sources, vector_files=()):
    *_, analysis = analyse(collection, cache, Progress(), sources, vector_files)
    return score(analysis, cache, Progress())


def test_the_sample_falls_into_its_themes_without_any_model():
    with (sample_folder() / "captions.csv").open(encoding="utf-8", newline="") as table:
        themes = {row["file"]: "/".join(row["source"].split("/")[1:3]) for row in csv.DictReader(table)}
    cache = Cache()
    collection = open_collection(sample_folder(), cache, Progress())
    scores = scored(collection, cache, ["hsv", "edges", "words"])
    truth = [themes[picture.file] for picture in collection.pictures]
    assert adjusted_rand_score(truth, scores.select(scores.defaults).labels) > 0.85


def test_a_source_of_ones_own_counts_or_says_why_not(themed, tmp_path):
    random = np.random.default_rng(0)
    for name, groups in {"agrees": np.arange(60) // 20, "differs": np.arange(60) % 3}.items():
        np.save(tmp_path / f"{name}.npy", random.normal(size=(60, 8)) + 6 * random.normal(size=(3, 8))[groups])
    scores = scored(themed.collection, Cache(), ["hsv"], [tmp_path / "agrees.npy"])
    assert not scores.note
    assert all(1 in cluster.sources for cluster in scores.select(scores.defaults).clusters)
    assert "“differs” was left out" in scored(themed.collection, Cache(), ["hsv"], [tmp_path / "differs.npy"]).note


def test_a_field_alone_gives_a_cluster_for_each_value(themed, tmp_path):
    folder = shutil.copytree(themed.collection.folder, tmp_path / "photos")
    makers = ["Ada"] * 30 + ["Bo"] * 6 + [f"Maker {number}" for number in range(24)]
    rows = (f"{picture.file},{maker}" for picture, maker in zip(themed.collection.pictures, makers, strict=True))
    (folder / "makers.csv").write_text("\n".join(["file,creator", *rows]))
    cache = Cache()
    scores = scored(open_collection(folder, cache, Progress()), cache, ["field:creator"])
    assert sorted(len(cluster.members) for cluster in scores.select(scores.defaults).clusters) == [6, 30]
