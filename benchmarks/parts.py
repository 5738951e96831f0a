"""Named parts: python -m benchmarks.parts DATA [--quick] [--only PART ...]

DATA is as for benchmarks.contexts. `first` is the only timing.
"""

import time
from contextlib import closing
from functools import cache
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from PIL import Image
from sklearn.metrics import adjusted_rand_score, roc_auc_score

from benchmarks.contexts import CACHE, QUIET, opened, regions_of, run_steps, table
from benchmarks.pasted import fragments, paste, whole_things
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import KIND, digest_of
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.collection.opening import open_collection
from msnn_gui.context_pipeline import cluster_labels, refining, regroup
from msnn_gui.contexts.grouping import image_vectors
from msnn_gui.contexts.kmeans import tally
from msnn_gui.contexts.out_of_place import lookalike_images, oddness
from msnn_gui.contexts.regions import find_regions
from msnn_gui.contexts.scenes import parse_scenes
from msnn_gui.contexts.settings import DEFAULTS
from msnn_gui.explore.parts.asking import answer, read_question
from msnn_gui.explore.parts.folding import Parts
from msnn_gui.explore.parts.naming import name_features
from msnn_gui.explore.search import Searcher
from msnn_gui.pipeline import analyse
from msnn_gui.workspace.api import Workspace

# msrc_v2's classes from 1, each with the other names that count as right for it. Model-labelled.
CLASSES = {
    "building": "roof wall window door tower ruins column",
    "grass": "",
    "tree": "leaves",
    "cow": "",
    "horse": "",
    "sheep": "",
    "sky": "sunset",
    "mountain": "",
    "aeroplane": "",
    "water": "surf",
    "face": "person hair",
    "car": "wheel",
    "bicycle": "wheel",
    "flower": "",
    "sign": "text",
    "bird": "",
    "book": "",
    "chair": "bench",
    "road": "pavement gravel",
    "cat": "",
    "dog": "",
    "body": "person clothes hand legs",
    "boat": "",
}
TOP = 20


@cache
def parts_of(folder: Path) -> Parts:
    return Parts(name_features(regions_of(folder, "subject"), QUIET))


@cache
def true_masks(folder: Path) -> list[np.ndarray]:
    return [np.array(Image.open(folder / "masks" / f"{Path(p.file).stem}.png")) for p in opened(folder)[0].pictures]


def names(data: Path, quick: bool) -> None:
    parts, right = parts_of(data / "msrc_v2"), np.zeros(3)
    for image, truth in enumerate(true_masks(data / "msrc_v2")):
        mask = parts.regions.store.mask(parts.regions.collection.pictures[image])
        mask = cv2.resize(mask, truth.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        for number, region in enumerate(parts.regions.of(image)):
            pixels, name = np.bincount(truth[mask == number], minlength=len(CLASSES) + 1)[1:], parts.name(region)
            for count, (true, others) in zip(pixels, CLASSES.items(), strict=True):
                right += count * np.array([name in (true, *others.split()), name == true, 1])
    rows: list[list[object]] = [
        ["msrc_v2: labelled area with a right name (target: 0.70)", right[0] / right[2]],
        ["msrc_v2: with the class's own word", right[1] / right[2]],
    ]
    parts, labels = parts_of(data / "pascal_sentences"), np.array(opened(data / "pascal_sentences")[1])
    for label, name in (("aeroplane", "sky"), ("boat", "water"), ("sheep", "grass")):
        having = np.isin(np.flatnonzero(labels == label), answer(read_question(name, parts), parts))
        rows.append([f"pascal_sentences: {label} pictures with “{name}” (target: over 0.5)", having.mean()])
    table("Names of parts", ["Measure", "Share"], rows)


def asking(data: Path, quick: bool) -> None:
    """Every pair of classes that at least 20 images have. A short list's empty places count as wrong."""
    parts = parts_of(data / "msrc_v2")
    has = np.array([np.isin(np.arange(len(CLASSES)) + 1, mask) for mask in true_masks(data / "msrc_v2")])
    *_, analysis = analyse(parts.regions.collection, CACHE, QUIET, ("concept",))
    searcher, rows = Searcher(analysis), []
    for (one, first), (other, second) in combinations(enumerate(CLASSES), 2):
        if (true := has[:, one] & has[:, other]).sum() >= TOP:
            by_parts = answer(read_question(f"{first} + {second}", parts), parts)[:TOP]
            by_words = searcher.text(f"{first} and {second}", QUIET).best(TOP)
            rows.append([f"{first} + {second}", true[by_parts].sum() / TOP, true[by_words].sum() / TOP])
    rows.append([f"**mean of {len(rows)} pairs**", *np.mean([row[1:] for row in rows], axis=0)])
    table("Right among the first 20, on msrc_v2", ["Pair", "By parts", "By description"], rows)


def out_of_place(data: Path, quick: bool) -> None:
    def trial(name: str, whole: bool, seed: int) -> list[float]:
        collection, labels = opened(data / name)
        pieces = (
            whole_things(true_masks(data / name), labels)
            if whole
            else fragments(regions_of(data / name, "subject"), labels)
        )
        with TemporaryDirectory() as folder:
            altered = paste(collection, labels, pieces, Path(folder), seed)
            regions = find_regions(open_collection(Path(folder), CACHE, QUIET), CACHE, QUIET)
        alike, sums = lookalike_images(regions, QUIET), image_vectors(regions)
        scores = (
            oddness(regions, alike, each, QUIET) for each in (sums, np.random.default_rng(seed).permutation(sums))
        )
        return [roc_auc_score(altered, np.maximum.reduceat(each, regions.starts[:-1])) for each in scores]

    seeds = {True: range(23, 24 if quick else 33), False: range(20, 21 if quick else 23)}
    cases = (
        ("msrc_v2", True, "a whole object (target: 0.85)"),
        ("msrc_v2", False, "any region"),
        ("corel1000", False, "any region"),
    )
    rows = (
        [name, title, *np.mean([trial(name, whole, seed) for seed in seeds[whole]], axis=0)]
        for name, whole, title in cases
    )
    table("Out of place: AUC", ["Data", "Pasted into 5% of the images", "Out of place", "Sums shuffled"], rows)


def against_clusters(data: Path, quick: bool) -> None:
    def row(name: str) -> list[object]:
        parts, arrangement = parts_of(data / name), Workspace(data / name / "images", edits=False).result().arrangement
        assert arrangement
        regions, clustered, cells = parts.regions, arrangement.labels >= 0, [name, len(arrangement.groups)]
        for scenes in (None, parse_scenes(regions, cluster_labels(arrangement), QUIET)):
            found = regroup(regions, scenes, DEFAULTS, QUIET, parts)
            main = tally(regions.images, found.contexts.of_regions, regions.areas).toarray().argmax(axis=1)
            cells += [len(found.names), adjusted_rand_score(arrangement.labels[clustered], main[clustered])]
        return cells

    sets = ["msrc_v2"] if quick else ["msrc_v2", "pascal_sentences"]
    headings = ["Data", "Clusters", "Contexts, by default", "ARI", "Contexts, taught by the clusters", "ARI"]
    table("Agreement of each image's main context with its cluster", headings, map(row, sets))


def first(data: Path, quick: bool, count: int = 10_000) -> None:
    """It runs first, so that loading the models counts. The cache has only corel1000's thumbnails, ten times over."""
    originals = opened(data / "corel1000")[0].pictures
    thumbnails = CACHE.get_many(KIND, [picture.digest for picture in originals])
    pictures = tuple(Picture(f"{image:05}.jpg", digest_of(b"%d" % image), 384, 256) for image in range(count))
    with TemporaryDirectory() as folder, closing(Cache(Path(folder))) as store:
        store.put_many(KIND, ((p.digest, thumbnails[n % len(thumbnails)] or b"") for n, p in enumerate(pictures)))
        start = time.perf_counter()
        naming = next(refining(Collection(Path(folder), pictures), store, QUIET, ""))
        found = regroup(naming.regions, None, DEFAULTS, QUIET, Parts(naming))
        row = [f"{count:,}", f"{time.perf_counter() - start:.1f}", "; ".join(found.names)]
    table("The first named contexts", ["Images", "Seconds (target: 15)", "Contexts"], [row])


if __name__ == "__main__":
    steps = first, names, asking, out_of_place, against_clusters
    run_steps(__doc__, "one seed, and one data set for the clusters", *steps)
