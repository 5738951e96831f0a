"""Contexts and segmentation: python -m benchmarks.contexts DATA [--quick] [--only PART ...]

DATA has corel1000, caltech_a, corel5k, pascal_sentences and msrc_v2, each with images/ and labels.csv; msrc_v2 also has
masks/. The superpixels need scikit-image, and `scale` needs psutil.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from PIL import Image
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import digest_of
from msnn_gui.collection.model import CaptionChoice, Collection, Picture
from msnn_gui.collection.opening import open_collection
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.context_pipeline import out_of_place, regroup
from msnn_gui.contexts.blobworld import segment
from msnn_gui.contexts.blobworld.pixel_features import pixel_features, to_lab
from msnn_gui.contexts.grouping import find_contexts, indexed
from msnn_gui.contexts.measures import SEEDS, agreement, context_accuracy, cs_curve, cs_index
from msnn_gui.contexts.random_indexing import RandomIndex
from msnn_gui.contexts.regions import Regions, find_regions
from msnn_gui.contexts.scenes import Scenes, number_labels, parse_scenes
from msnn_gui.contexts.settings import CURVE_DIMENSIONS, DEFAULTS, Settings
from msnn_gui.contexts.store import KINDS, RegionStore, packed
from msnn_gui.explore.parts.folding import Parts
from msnn_gui.explore.parts.naming import Naming
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress, spans
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, preset

TARGETS = {"corel1000": "accuracy ≥ 0.90", "caltech_a": "accuracy ≥ 0.85", "corel5k": "F ≥ 0.65"}
QUIET = Progress()
CACHE = Cache()


@cache
def opened(folder: Path) -> tuple[Collection, list[str]]:
    captions = folder / "captions.csv"
    collection = open_collection(
        folder / "images", CACHE, QUIET, CaptionChoice(captions if captions.exists() else None)
    )
    return collection, read_labels(folder / "labels.csv", collection)


@cache
def regions_of(folder: Path, descriptor: str) -> Regions:
    return find_regions(opened(folder)[0], CACHE, QUIET, descriptor)


@cache
def scenes_of(folder: Path, parser: str, seed: int) -> Scenes:
    """The parser is given the labels of a random fifth of the images."""
    labels = opened(folder)[1]
    given = np.random.default_rng(seed).permutation(len(labels)) < len(labels) // 5
    scenes = parse_scenes(regions_of(folder, "subject"), np.where(given, labels, "").tolist(), QUIET, parser)
    assert scenes
    return scenes


def trial(folder: Path, settings: Settings, descriptor: str, parser: str, control: str) -> list[float]:
    """The parser's accuracy and the contexts' on unseen images, then CS, P, R and F."""
    regions, scenes = regions_of(folder, descriptor), scenes_of(folder, parser, settings.seed)
    labels = opened(folder)[1]
    truth, unseen = number_labels(labels)[1], scenes.taught < 0
    parsed = np.mean((np.array(scenes.names)[scenes.categories] == labels)[unseen])
    if "shuffled" in control:
        regions = replace(regions, features=np.random.default_rng(settings.seed).permutation(regions.features))
    off = "off" in control
    contexts = find_contexts(regions, None if off else scenes, replace(settings, contexts=len(scenes.names)), QUIET)
    return [
        np.nan if off else parsed,
        context_accuracy(regions, contexts, truth, unseen),
        cs_index(contexts.vectors, contexts.centres),
        *agreement(regions, contexts, truth),
    ]


def averaged(
    folder: Path,
    seeds: int,
    dimensions: int = 300,
    descriptor: str = "subject",
    parser: str = "subject",
    control: str = "",
) -> list[float]:
    trials = [trial(folder, Settings(dimensions, seed=seed), descriptor, parser, control) for seed in range(seeds)]
    return np.mean(trials, axis=0).tolist()


def quality(data: Path, quick: bool) -> None:
    variants = {
        "default": {},
        "control: parser off": {"control": "off"},
        "control: regions shuffled": {"control": "shuffled"},
        "control: both": {"control": "off, shuffled"},
        "pyramid parser": {"parser": "pyramid"},
        "`look` regions": {"descriptor": "look"},
        "no model (pyramid and `look`)": {"descriptor": "look", "parser": "pyramid"},
    }
    sets, seeds = (list(TARGETS)[:1], 1) if quick else (list(TARGETS), SEEDS)
    rows = (
        [
            name,
            f"**default** (target: {TARGETS[name]})" if not choices else title,
            *averaged(data / name, seeds, **choices),
        ]
        for name in sets
        for title, choices in variants.items()
    )
    table("Contexts", ["Data", "Variant", "Parser accuracy", "Context accuracy", "CS", "P", "R", "F"], rows)
    rows = ([name, d, *averaged(data / name, seeds, d)[2:]] for name in sets for d in CURVE_DIMENSIONS)
    table("Dimensions (the paper's table 2)", ["Data", "d", "CS", "P", "R", "F"], rows)


def batches(data: Path, quick: bool) -> None:
    regions, scenes = regions_of(data / "corel1000", "subject"), scenes_of(data / "corel1000", "subject", 0)
    index, first = RandomIndex(), regions.images < len(scenes.taught) // 3
    for part in (first, ~first):
        index.add(regions.images[part], regions.features[part], scenes.categories[regions.images[part]])
    gap = np.abs(index.context_vectors() - indexed(regions, scenes, DEFAULTS).context_vectors()).max()
    table("Two batches against one", ["Data", "Largest difference in a context vector"], [["corel1000", f"{gap:g}"]])


def segmentation(data: Path, quick: bool) -> None:
    from skimage.segmentation import slic

    store = RegionStore(opened(data / "msrc_v2")[0], CACHE)
    totals: dict[str, np.ndarray] = {}
    pictures = store.collection.pictures[:: 10 if quick else 1]
    for picture in pictures:
        truth = np.array(Image.open(data / "msrc_v2" / "masks" / f"{Path(picture.file).stem}.png"))
        mask = store.mask(picture)
        count = int(mask.max()) + 1
        pixels = cv2.resize(store.thumbnails.pixels(picture), mask.shape[::-1], interpolation=cv2.INTER_AREA)
        superpixels = partial(slic, pixels, start_label=0)
        # SLIC seldom gives the number asked for, so it gets the first request that gives at least as many as ours.
        tries = (superpixels(asked) for asked in range(count, 10 * count + 10))
        rivals = {
            "Blobworld": mask,
            "Grid": grid(mask.shape, count),
            "SLIC superpixels": next(t for t in tries if t.max() + 1 >= count),
        }
        for name, regions in rivals.items():
            totals[name] = totals.get(name, 0) + np.array([*pixels_right(regions, truth), regions.max() + 1])
    rows = ([name, f"{count / len(pictures):.1f}", right / known] for name, (right, known, count) in totals.items())
    table("Segmentation of msrc_v2", ["Method", "Regions per image", "Labelled pixels right"], rows)


def grid(shape: tuple[int, ...], count: int) -> np.ndarray:
    """Exactly `count` cells, as nearly square as they can be, in rows that differ by at most one cell."""
    lines = max(1, round((count * shape[0] / shape[1]) ** 0.5))
    cells = np.array_split(np.arange(count), min(lines, count))
    return np.array(
        [
            (line := cells[y * len(cells) // shape[0]])[np.arange(shape[1]) * len(line) // shape[1]]
            for y in range(shape[0])
        ]
    )


def pixels_right(regions: np.ndarray, truth: np.ndarray) -> tuple[int, int]:
    regions = cv2.resize(regions.astype(np.uint8), truth.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    votes = np.bincount(regions[truth > 0] * np.intp(256) + truth[truth > 0], minlength=256 * 256).reshape(256, 256)
    return votes.max(axis=1).sum(), votes.sum()


def speed(data: Path, quick: bool) -> None:
    """On one thread each, in processor time. The baseline is given its pixel features for nothing."""
    store = RegionStore(opened(data / "msrc_v2")[0], CACHE)
    images = [store.thumbnails.pixels(picture) for picture in store.collection.pictures[: 30 if quick else 200]]
    cv2.setNumThreads(1)
    warnings.simplefilter("ignore", ConvergenceWarning)
    segment(images[0])
    with threadpool_limits(1):
        start = time.process_time()
        for pixels in images:
            segment(pixels)
        ours = len(images) / (time.process_time() - start)
        seconds = []
        for pixels in images[::10]:
            planes = np.concatenate(
                [pixel_features(to_lab(cv2.resize(pixels, (2 * 192, 2 * 128)))), np.indices((128, 192)) / 192]
            )
            points = np.ascontiguousarray(planes.reshape(8, -1).T)
            start = time.process_time()
            for components in range(2, 6):
                GaussianMixture(components, max_iter=10, tol=0, random_state=0).fit(points)
            seconds.append(time.process_time() - start)
    theirs = 1 / np.mean(seconds)
    row = [f"{ours:.0f}", f"{theirs:.2f}", f"{ours / theirs:.0f}×"]
    table("Segmentation speed, images/s on one core", ["Blobworld", "GaussianMixture", "Ratio (target: 40×)"], [row])


def source(data: Path, quick: bool) -> None:
    def ari(name: str, sources: Iterable[str]) -> float:
        collection, labels = opened(data / name)
        *_, analysis = analyse(collection, CACHE, QUIET, tuple(sources))
        scores = score(analysis, CACHE, QUIET)
        found = scores.select(scores.defaults).labels
        return adjusted_rand_score(labels, np.where(found < 0, -1 - np.arange(len(found)), found))

    look = preset("Look", DEFAULT_SOURCES)
    mixes = (["regions"], look, [*look, "regions"], DEFAULT_SOURCES, [*DEFAULT_SOURCES, "regions"])
    sets = ["corel1000"] if quick else [*TARGETS, "pascal_sentences"]
    headings = ["Data", "`regions` alone", "Five histograms", "with `regions`", "Default sources", "with `regions`"]
    table(
        "ARI with and without the `regions` source",
        headings,
        ([name, *(ari(name, mix) for mix in mixes)] for name in sets),
    )


def scale(data: Path, quick: bool) -> None:
    """The stages after segmentation, on copies of corel5k's cached descriptors with noise added."""
    original, labels = opened(data / "corel5k")
    originals = [
        rows for batch in RegionStore(original, CACHE).rows(original.pictures, "subject", QUIET) for rows in batch
    ]
    random = np.random.default_rng(0)

    def altered(image: int) -> bytes:
        rows = originals[image % len(originals)].copy()
        rows[:, 2:] *= 1 + 0.3 * random.standard_normal(rows[:, 2:].shape, np.float32)
        return packed(rows)

    def timed(count: int, store: Cache) -> list[object]:
        def stage(work: Callable[[], Any]) -> Any:
            start = time.perf_counter()
            result = work()
            seconds.append(time.perf_counter() - start)
            return result

        seconds: list[float] = []
        pictures = tuple(Picture(f"{image}.jpg", digest_of(b"%d" % image), 1, 1) for image in range(count))
        for start, stop in spans(count, 1000):
            store.put_many(KINDS["subject"], ((pictures[n].digest, altered(n)) for n in range(start, stop)))
        given = [labels[image % len(labels)] if image % 5 == 0 else "" for image in range(count)]
        regions = stage(lambda: find_regions(Collection(data, pictures), store, QUIET))
        scenes = stage(lambda: parse_scenes(regions, given, QUIET))
        names = tuple(str(feature % 200) for feature in range(len(regions.centres)))
        naming = Naming(regions, names, np.ones(len(names), np.float32), by_model=True)
        found = stage(lambda: regroup(regions, scenes, DEFAULTS, QUIET, Parts(naming)))
        stage(lambda: (found.relations.lookalikes(0, 30), found.relations.companions(0, 30)))
        stage(lambda: out_of_place(regions, QUIET))
        stage(lambda: cs_curve(regions, scenes, DEFAULTS, QUIET))
        return [f"{count:,}", f"{len(regions):,}", *seconds, f"{psutil.Process().memory_info().rss / 1e9:.1f}"]

    import psutil

    headings = [
        "Images",
        "Regions",
        "Read and learn features",
        "Parse",
        "Regroup",
        "Click a region",
        "Out of place",
        "CS against d",
    ]
    with TemporaryDirectory() as folder, closing(Cache(Path(folder))) as store:
        rows = (timed(count, store) for count in ([300] if quick else [300, 10_000, 100_000]))
        table("Seconds after segmentation", [*headings, "Process memory after, GB"], rows)


def table(title: str, headings: list[str], rows: Iterable[list[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{' --- |' * len(headings)}")
    for row in rows:
        cells = (f"{cell:.3f}".replace("nan", "") if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def run_steps(description: str, quick_help: str, *functions) -> None:
    steps = {step.__name__: step for step in functions}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--quick", action="store_true", help=quick_help)
    parser.add_argument("--only", nargs="+", choices=list(steps), default=list(steps))
    arguments = parser.parse_args()
    for name in arguments.only:
        steps[name](arguments.data, arguments.quick)


if __name__ == "__main__":
    run_steps(__doc__, "one data set and one seed", quality, batches, segmentation, speed, source, scale)
