"""Quality beside the peers, on planted folders and under abuse: python -m benchmarks.quality DATA [--only PART]

The parts "peers" and "unfamiliar" need the `benchmarks` extra.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from benchmarks import peers, planted
from benchmarks.suite import SIX, Vectors, ari, arrays, best_node_f1, photo_collections, photos, table, thirteen_cases
from benchmarks.unfamiliar import unfamiliar_cases
from msnn_gui.clustering.view import View

PARTS = ["peers", "planted", "abuse", "unfamiliar"]
HEADER = ["Case", "**Refined**", "Leiden", "UMAP + HDBSCAN", "EVoC", "Clusters", "Tree F1", "Average linkage F1"]


def against_peers(cases, means):
    """`means` names sets of the cases."""
    figures = {}
    for name, case in cases.items():
        vectors, truth, ours = peers.joined(case.views()), case.labels, case.cluster()
        rivals = [peers.leiden(vectors), peers.umap_hdbscan(vectors, 0), peers.evoc(vectors, 0)]
        trees = [ours.tree, peers.average_linkage(vectors[:5000])]
        figures[name] = [ari(truth, labels) for labels in (ours.labels, *rivals)]
        figures[name] += [best_node_f1(truth[: len(tree.leaves)], tree) for tree in trees]
        yield [name, *figures[name][:4], f"{len(ours.clusters)} / {truth.max() + 1}", *figures[name][4:]]
    for title, names in means.items():
        row = [f"**{mean:.3f}**" for mean in np.mean([figures[name] for name in names], axis=0)]
        yield [f"**{title}**", *row[:4], "", *row[4:]]


def planted_rows(data, folder, seeds):
    mixed, groups, left_out = [], [], []
    for seed in seeds:
        case = planted.mixed(data, folder, seed).vectors()
        mixed += planted.matches(case.labels, case.cluster(), list(case.named))
        case = planted.among_one_offs(data, folder, seed).vectors()
        found = case.cluster()
        groups += [f1 for f1, _ in planted.matches(case.labels, found, list(case.named))]
        left_out.append(np.mean(found.labels[case.labels < 0] < 0))
    kinds, (f1s, tags) = np.tile(planted.KINDS, len(seeds)), map(np.array, zip(*mixed, strict=True))
    for kind in dict.fromkeys(planted.KINDS):
        yield [f"Mixed folders: F1 of the groups of {kind}", float(f1s[kinds == kind].mean())]
    yield ["Mixed folders: tagged right", float(np.mean(tags == kinds))]
    yield ["Among one-offs: F1 of the groups", float(np.mean(groups))]
    yield ["Among one-offs: those in no cluster", float(np.mean(left_out))]
    archive = photos(data, "archive")
    for title, case in (("", archive), (", no captions", archive.captioned([""] * len(archive.labels)))):
        counts = [np.bincount(case.labels[one.members]) for one in case.vectors().cluster().clusters]
        yield [f"archive{title}: with their own collection", sum(map(max, counts)) / sum(map(sum, counts))]
    case = photos(data, "corel1000")
    yield ["corel1000: ARI with no captions", ari(case.labels, case.cluster().labels)]
    for kind in planted.TEMPLATES:
        yield [f"The same, with {kind} as captions", ari(case.labels, planted.templated(case, kind).cluster().labels)]


def under_abuse(cases):
    random = np.random.default_rng(0)
    for name, case in cases.items():
        case = case.vectors()
        count, clean = len(case.labels), case.cluster().labels
        strongest = [view for view in case.named.values() if not view.is_sparse][-1]
        noise = arrays([random.normal(size=(count, 32)) for _ in range(5)], None).named.values()
        row = [name, ari(case.labels, clean)]
        for extra in (noise, [strongest], [View(strongest.vectors[random.permutation(count)], strongest.metric)]):
            added = Vectors(case.named | {f"extra{number}": view for number, view in enumerate(extra)}, case.labels)
            row.append(ari(case.labels, added.cluster().labels))
        fewer = np.sort(random.permutation(count)[count // 100 :])
        yield [*row, ari(clean[fewer], case.take(fewer).cluster().labels)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--seeds", nargs="+", type=int, default=range(10, 16), help="of the planted folders")
    options = parser.parse_args()
    thirteen, collections = thirteen_cases(options.data), photo_collections(options.data)
    with tempfile.TemporaryDirectory() as folder:
        if "peers" in options.only:
            means = {"The six": SIX, "All photo collections": collections, "The thirteen": thirteen}
            table(HEADER, against_peers(collections | thirteen, means))
        if "planted" in options.only:
            table(["Measure", "Value"], planted_rows(options.data, Path(folder), options.seeds))
        if "abuse" in options.only:
            header = ["Case", "As it is", "+ 5 random", "+ a copy", "+ a shuffled copy", "Agreement with 1% fewer"]
            table(header, under_abuse(collections | thirteen))
        if "unfamiliar" in options.only:
            (garments := Path(folder) / "garments").mkdir()
            cases = unfamiliar_cases(garments)
            table(HEADER, against_peers(cases, {"Mean": cases}))


if __name__ == "__main__":
    main()
