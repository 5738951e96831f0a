"""Cluster quality beside the peers, and under abuse: python -m benchmarks.quality DATA [--only PART ...]"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import peers
from benchmarks.suite import Arrays, ami, ari, photos, table, thirteen_cases
from benchmarks.unfamiliar import unfamiliar_cases
from msnn_gui.clustering.measures import average_purity, f1
from msnn_gui.clustering.view import View

PARTS = ["peers", "further", "unfamiliar", "abuse"]


def against_peers(cases):
    rows = []
    for name, case in cases.items():
        vectors, truth, ours = peers.joined(case.views()), case.labels, case.cluster()
        rivals = [peers.leiden(vectors), peers.umap_hdbscan(vectors, 0), peers.evoc(vectors, 0)]
        rivals += [peers.k_means(vectors, len(np.unique(truth))), case.cluster("paper").labels]
        members = [cluster.members for cluster in ours.clusters]
        scores = [ari(truth, labels) for labels in (ours.labels, *rivals)]
        scores += [
            ami(truth, ours.labels),
            np.mean(ours.labels >= 0),
            f1(members, truth),
            average_purity(members, truth),
        ]
        rows.append([name, *map(float, scores)])
        yield rows[-1]
    yield ["**Mean**", *(f"**{mean:.2f}**" for mean in np.mean([row[1:] for row in rows], axis=0))]


def further_cases(data, cases):
    """Views of the data that are not among the thirteen."""
    from sklearn.datasets import load_digits

    caltech, digits = cases["caltech_a"], load_digits()
    uncaptioned = {
        f"{name}, no captions": cases[name].captioned([""] * len(cases[name].labels))
        for name in ("pascal_sentences", "corel5k")
    }
    return uncaptioned | {
        "msrc_v2": photos(data, "msrc_v2"),
        "caltech_a, classes under 100": caltech.take(np.flatnonzero(np.bincount(caltech.labels)[caltech.labels] < 100)),
        "digits": Arrays([digits.data - digits.data.mean(axis=0)], digits.target),
    }


def with_sources(case, arrays, folder):
    if isinstance(case, Arrays):
        return replace(case, arrays=[*case.arrays, *arrays])
    files = [folder / f"extra{number}.npy" for number in range(len(arrays))]
    for file, array in zip(files, arrays, strict=True):
        np.save(file, array)
    return replace(case, vector_files=tuple(files))


def under_abuse(cases, folder):
    random = np.random.default_rng(0)
    for name, case in cases.items():
        count, clean = len(case.labels), case.cluster().labels

        def scored(changed, truth=case.labels):
            return ari(truth, changed.cluster().labels)

        strongest: View = [view for view in case.views().values() if not view.is_sparse][-1]
        noise = with_sources(case, [random.normal(size=(count, 32)) for _ in range(5)], folder)
        row = [name, ari(case.labels, clean), scored(noise), scored(with_sources(case, [strongest.vectors], folder))]
        captions = [] if isinstance(case, Arrays) else [picture.caption for picture in case.collection.pictures]
        if any(captions):
            half = [caption if random.random() < 0.5 else "" for caption in captions]
            row += [
                scored(case.captioned(texts)) for texts in ([""] * count, random.permutation(captions).tolist(), half)
            ]
        order = random.permutation(count)
        yield [*row, *[""] * (7 - len(row)), scored(case.take(order), clean[order])]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    cases = thirteen_cases(options.data)
    header = ["Case", "**Refined**", "Leiden", "UMAP + HDBSCAN", "EVoC", "k-means told k", "As published"]
    header += ["AMI", "Clustered", "F1", "Purity"]
    if "peers" in options.only:
        table(header, against_peers(cases))
    if "further" in options.only:
        table(header, against_peers(further_cases(options.data, cases)))
    if "unfamiliar" in options.only:
        with tempfile.TemporaryDirectory() as folder:
            table(header, against_peers(unfamiliar_cases(Path(folder))))
    if "abuse" in options.only:
        header = ["Case", "As it is", "+ 5 random", "+ a copy", "No captions", "Shuffled", "Half", "Reordered"]
        with tempfile.TemporaryDirectory() as folder:
            table(header, under_abuse(cases, Path(folder)))


if __name__ == "__main__":
    main()
