"""Fit the refined method's constants, and ablate its parts: python -m benchmarks.fit DATA [--only fit ablation]

Every figure is a mean ARI over collections, each of which counts once however many cases it gives. "Left out" chooses
the constants without a collection, scores that collection with them, and averages over the collections.
"""

import argparse
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.suite import QUIET, SIX, ari, photo_collections, table, thirteen_cases
from msnn_gui.clustering.refined import structure
from msnn_gui.clustering.refined.constants import FITTED

# These need no new tree, so every combination is tried.
CUT = {
    "size_cost": (0.035, 0.05, 0.07),
    "share_cost": (0.25, 0.35, 0.5),
    "persistence_gain": (0.17, 0.25),
    "isolation_gain": (0.5,),
}
# These are changed one at a time, with every such combination.
TREE = {
    "text_weight": (2,),
    "colour_weight": (0.2,),
    "outline_weight": (0.06,),
    "whitening": (0.4,),
    "caption_filter": (1,),
    "links": (18, 35),
    "sharpness": (1,),
    "resolution": (2.5,),
}
ABLATIONS = {
    "Whitening": {"whitening": 0},
    "The caption filter": {"caption_filter": 0},
    "Distances in the links": {"sharpness": 0},
    "Communities in the tree": {"resolution": 1e-6},
    "The cost of size": {"size_cost": 0},
    "The cost of share": {"share_cost": 0},
    "Persistence": {"persistence_gain": 0},
    "Isolation": {"isolation_gain": 0},
    "One-offs": {"related": -1},
    "Mixtures": {"mixed": -1},
    "Groups by one modality": {"closed": 2},
}


def uneven_subset(case, random):
    """Some of the classes, at sizes that differ up to sixfold."""
    classes = case.labels.max() + 1
    shares = np.exp(random.uniform(-1.8, 0, classes))
    shares[random.permutation(classes)[random.integers(max(3, classes // 4), classes + 1) :]] = 0
    return case.take(np.flatnonzero(random.random(len(case.labels)) < (shares / shares.max())[case.labels]))


def all_cases(data, subsets):
    """By names that begin with the collection, up to a comma."""
    random, cases = np.random.default_rng(0), {}
    for name, case in (thirteen_cases(data) | photo_collections(data)).items():
        cases[name] = case = case.vectors()
        cases |= {f"{name}, subset {number}": uneven_subset(case, random) for number in range(subsets)}
    return cases


def cut_scores(cases, constants, cuts):
    """Cuts × cases. The test for modes and that against chance, which seldom act on these data, are skipped."""
    scores = np.zeros((len(cuts), len(cases)))
    for column, case in enumerate(cases.values()):
        tree = structure.default_cut(case.sources(constants), QUIET, constants)[0].tree
        for row, cut in enumerate(cuts):
            splits = tree.splits(replace(constants, **cut), np.zeros(1))[:, 0]
            scores[row, column] = ari(case.labels, tree.labels(splits))
    return scores


class Trials:
    """Settings × cases, and choices among the settings."""

    def __init__(self, names):
        self.names, collections = list(names), np.array([name.split(",")[0] for name in names])
        self._members = collections == np.unique(collections)[:, None]
        weights = self._members * np.where(["subset" in name for name in names], 1, 2)
        self._means = (weights / weights.sum(axis=1, keepdims=True)).T

    def best(self, scores):
        means = (scores @ self._means).mean(axis=1)
        return int(means.argmax()), float(means.max())

    def left_out(self, scores):
        """For each case, its score under the setting that is best without its collection."""
        by_collection = scores @ self._means
        choices = (by_collection.sum(axis=1, keepdims=True) - by_collection).argmax(axis=0)
        return scores[choices[self._members.argmax(axis=0)], np.arange(len(self.names))]

    def mean(self, scores):
        return float((scores @ self._means).mean())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=["fit", "ablation"], default=["fit", "ablation"])
    parser.add_argument("--subsets", type=int, default=1, help="of each case")
    options = parser.parse_args()
    cases = all_cases(options.data, options.subsets)
    trials, cuts = Trials(cases), [dict(zip(CUT, values, strict=True)) for values in product(*CUT.values())]
    scores = cut_scores(cases, FITTED, cuts)
    if "fit" in options.only:
        changes = [{}, *({name: value} for name, values in TREE.items() for value in values)]
        every = np.vstack([scores, *(cut_scores(cases, replace(FITTED, **one), cuts) for one in changes[1:])])
        rows = []
        for change, block in zip(changes, np.split(every, len(changes)), strict=True):
            best, mean = trials.best(block)
            rows.append([change or "None", cuts[best], f"{mean:.3f}", f"{trials.mean(trials.left_out(block)):.3f}"])
        table(["Change", "Best cut", "Fitted", "Left out"], rows)
        left_out = dict(zip(cases, trials.left_out(every).tolist(), strict=True))
        sets = {
            "The six": SIX,
            "The thirteen": thirteen_cases(options.data),
            "All photos": photo_collections(options.data),
        }
        rows = [[title, f"{np.mean([left_out[name] for name in names]):.3f}"] for title, names in sets.items()]
        table(["Cases", "Left out, choosing among all of these"], rows)
    if "ablation" in options.only:
        whole, rows = trials.mean(trials.left_out(scores)), []
        for title, change in ABLATIONS.items():
            if set(change) <= set(CUT):
                without = cut_scores(cases, FITTED, [cut | change for cut in cuts])
            else:
                without = cut_scores(cases, replace(FITTED, **change), cuts)
            rows.append([title, f"{whole - trials.mean(trials.left_out(without)):+.3f}"])
        table(["Part", "Gain, left out"], rows)


if __name__ == "__main__":
    main()
