"""The tables of the SNN paper beside ours: python -m benchmarks.paper DATA [--only synthetic real speed]"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.suite import CLASSIC, HISTOGRAMS, QUIET, photos, table
from msnn_gui import MultiSourceSNN
from msnn_gui.clustering.measures import average_purity, dominant_category, f1
from msnn_gui.clustering.paper.candidates import score_candidates
from msnn_gui.clustering.synthetic import categories, normal_source

SEEDS = 5
T = (1.0, 0.6, 0.4, 0.2)
# Hamzaoui, Joly and Boujemaa (2010), tables 1 to 3: F1 and purity.
PUBLISHED = {
    1.0: ((1.0, 0.99), (0.96, 0.96), (0.88, 0.71), (0.42, 0.44)),
    0.6: ((1.0, 0.63), (0.93, 0.55), (0.68, 0.38), (0.33, 0.37)),
    0.4: ((1.0, 0.44), (0.82, 0.36), (0.62, 0.35), (0.28, 0.38)),
    0.2: ((0.17, 0.53), (0.14, 0.46), (0.13, 0.44), (0.12, 0.40)),
}
PUBLISHED_BY_COUNT = {
    0.6: {1: (0.49, 0.23), 3: (0.93, 0.55), 5: (1.0, 0.62), 10: (1.0, 0.77)},
    0.2: {1: (0.05, 0.22), 3: (0.10, 0.40), 5: (0.12, 0.45), 10: (0.15, 0.52)},
}


def measures(clusters, labels):
    members = [cluster.members for cluster in clusters]
    return [f1(members, labels), average_purity(members, labels)]


def cell(kinds):
    """Means over seeds: the ceiling on F1, F1 and purity of each method, and the share of exact tags."""
    results = []
    for seed in range(SEEDS):
        random = np.random.default_rng(seed)
        labels = categories(random)
        lists, works = zip(*(normal_source(random, labels, t, r) for t, r in kinds), strict=True)
        found = np.any(works, axis=0).mean()
        paper, refined = (MultiSourceSNN(m, "precomputed_neighbors").fit(lists).clusters_ for m in ("paper", "refined"))
        true_tags = [set(np.flatnonzero(np.array(works)[:, dominant_category(c.members, labels)])) for c in refined]
        exact = np.mean([set(c.sources) == tags for c, tags in zip(refined, true_tags, strict=True)] or [1])
        counts = [len(paper), len(refined)]
        results.append([2 * found / (1 + found), *measures(paper, labels), *measures(refined, labels), exact, *counts])
    *means, papers, refineds = np.mean(results, axis=0).tolist()
    return [*means, f"{papers:.0f}, {refineds:.0f}"]


def synthetic_rows():
    for r, row in PUBLISHED.items():
        for t, published in zip(T, row, strict=True):
            yield [f"3 × (t = {t}, r = {r})", *published, *cell([(t, r)] * 3)]
    for level, row in PUBLISHED_BY_COUNT.items():
        for count, published in row.items():
            if count != 3:
                yield [f"{count} × (t = r = {level})", *published, *cell([(level, level)] * count)]
    yield ["1 Perfect, 5 Random", 1.0, 1.0, *cell([(1, 1)] + [(0, 0)] * 5)]
    yield ["3 Random", "", "", *cell([(0, 0)] * 3)]


def real_rows(cases):
    def both(case, sources, method="paper"):
        if "words" in sources and not any(picture.caption for picture in case.collection.pictures):
            return ""
        return "{:.2f} / {:.2f}".format(*measures(replace(case, sources=sources).cluster(method).clusters, case.labels))

    for source in CLASSIC:
        yield [f"`{source}`", *(both(case, (source,)) for case in cases)]
    yield ["Five histograms", *(both(case, HISTOGRAMS) for case in cases)]
    yield ["Histograms and `words`", *(both(case, CLASSIC) for case in cases)]
    yield ["Five histograms, refined", *(both(case, HISTOGRAMS, "refined") for case in cases)]


def ten_class_subsets(case):
    random = np.random.default_rng(0)
    large = np.flatnonzero(np.bincount(case.labels) >= 20)
    for _ in range(5):
        classes = random.choice(large, 10, replace=False)
        yield case.take(np.concatenate([random.permutation(np.flatnonzero(case.labels == c))[:20] for c in classes]))


def numpy_scores(lists, centres):
    """The same histogram of max(i, j, r) and the same source selection, a candidate list at a time."""
    sources, items, depth = lists.shape
    k = np.arange(1, depth + 1)
    later, chance = np.maximum.outer(k - 1, k[:-1]), (k - 1) / (items - 1)
    spread = np.sqrt(k * (k - 1) * chance * (1 - chance)) + 1e-9
    best, positions = np.zeros((centres, depth)), np.full(items, depth)
    for centre in range(centres):
        for members in lists[:, centre]:
            positions[members] = k - 1
            bins = [np.maximum(positions[one[members, 1:]], later).ravel() for one in lists]
            hits = np.cumsum([np.bincount(one, minlength=depth + 1)[:depth] for one in bins], axis=1)
            ranked = -np.sort(-(hits - k * (k - 1) * chance) / spread, axis=0)
            selected = (ranked.cumsum(axis=0) / np.sqrt(np.arange(1, sources + 1))[:, None]).max(axis=0)
            best[centre], positions[members] = np.maximum(best[centre], selected), depth
    return best


def speed_rows():
    random = np.random.default_rng(0)
    labels = categories(random)
    lists = np.stack([normal_source(random, labels, 0.6, 0.6)[0] for _ in range(3)])
    seconds = []
    for work in [lambda: score_candidates(lists, QUIET)] * 4 + [lambda: numpy_scores(lists, len(labels))]:
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    ours = float(np.median(seconds[1:4]))
    yield ["5,000 items × 3 sources × K = 200", ours, seconds[-1], f"{seconds[-1] / ours:.1f}×"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", default=["synthetic", "real", "speed"])
    options = parser.parse_args()
    if "synthetic" in options.only:
        header = ["Sources", "Printed F1", "Printed purity", "F1 ceiling", "`paper` F1", "`paper` purity"]
        table([*header, "`refined` F1", "`refined` purity", "Exact tags", "Clusters"], synthetic_rows())
    if "real" in options.only:
        cases = [photos(options.data, "pascal_sentences", "captions.csv")]
        cases += ten_class_subsets(photos(options.data, "caltech_a"))
        table(["F1 / purity", "pascal_sentences", *(f"caltech_a {n}" for n in range(1, 6))], real_rows(cases))
    if "speed" in options.only:
        table(["Scoring", "Ours, s", "NumPy, s", "Ratio"], speed_rows())


if __name__ == "__main__":
    main()
