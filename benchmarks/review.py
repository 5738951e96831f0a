"""The review, beside cleanlab, CleanVision and a perceptual hash: python -m benchmarks.review DATA PART...

labels   F1 of the wrong labels, with 5% changed at random
planted  copies, variants, bursts and poor pictures made from the photos of --sets
clean    what is listed in the collections as they are; --pages keeps it to look at
speed    a review of a folder that is already open, at several sizes
"""

import argparse
import contextlib
import io
import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.spoilt import plant
from benchmarks.suite import QUIET, photos, shared_cache, table
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.review import bursts, copies, repeats
from msnn_gui.explore.review.checks import check_labels, check_leaks, check_pictures
from msnn_gui.explore.review.findings import BURSTS, COPIES, POOR, VARIANTS
from msnn_gui.explore.review.labelling import Labelling
from msnn_gui.explore.review.labels import picture_vectors, wrong_labels
from msnn_gui.explore.review.poor import poor_pictures
from msnn_gui.explore.review.sketches import sketch_all
from msnn_gui.pipeline import analyse
from msnn_gui.project.edits import Edits
from msnn_gui.workspace.result import Result
from msnn_gui.workspace.review.decisions import Review
from msnn_gui.workspace.review.page import save_page

LABELLED = ("caltech_a", "corel1000", "grocery", "trash", "coffee_leaves", "sketches", "textures")
PLANTED = ("msrc_v2", "trash", "one_offs", "corel1000", "textures", "fruit_watercolours")
EVERY = (*LABELLED, "pascal_sentences", "msrc_v2", "one_offs", "fruit_watercolours", "archive", "corel5k")
HISTOGRAMS = ("hsv", "rgb", "hough", "edges", "fourier")
FAULTS = ("dark", "light", "blurry", "low_information", "odd_size")  # CleanVision's
HASH_DISTANCE = 10  # of 64 bits


class Forgetful(Cache):
    """Has all that opening a folder leaves, and nothing of an earlier review."""

    forgets = True

    def get_many(self, kind, keys):
        is_of_review = kind.startswith(("sketch", repeats.KIND, copies.VERDICTS, bursts.MERITS))
        return [None for _ in keys] if self.forgets and is_of_review else super().get_many(kind, keys)


def f1(listed, truth):
    return 2 * len(listed & truth) / (len(listed) + len(truth))


def analysed(collection, sources):
    return list(analyse(collection, shared_cache(), QUIET, sources))[-1]


def cleanlab(vectors, labels):
    """As its tutorials do: confident learning on a logistic regression's cross-validated probabilities."""
    from cleanlab.filter import find_label_issues
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    chances = cross_val_predict(LogisticRegression(C=10, max_iter=300), vectors, labels, cv=5, method="predict_proba")
    return set(np.flatnonzero(find_label_issues(labels, chances, n_jobs=1)).tolist())


def cleanvision(folder):
    from cleanvision import Imagelab

    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        lab = Imagelab(str(folder))
        lab.find_issues(verbose=False)
    return lab


def labels(options):
    rows = []
    for name in options.sets or LABELLED:
        case, scores = photos(options.data, name), []
        analysis, plain = (analysed(case.collection, sources) for sources in (options.sources, HISTOGRAMS))
        for seed in range(100, 100 + options.seeds):
            random, given, count = np.random.default_rng(seed), case.labels.copy(), case.labels.max() + 1
            changed = random.choice(len(given), len(given) // 20, replace=False)
            given[changed] = (given[changed] + random.integers(1, count, len(changed))) % count
            lists = [{one.image for one in wrong_labels(each, [*map(str, given)], QUIET)} for each in (analysis, plain)]
            lists += [cleanlab(picture_vectors(analysis), given)] if options.peers else []
            scores.append([f1(listed, set(changed.tolist())) for listed in lists])
        rows.append([name, *np.mean(scores, axis=0).tolist()])
    mean = ["Mean", *np.mean([row[1:] for row in rows], axis=0).tolist()]
    table(["F1 of wrong labels", "Review", "Without models", *["cleanlab"] * options.peers], [*rows, mean])


def planted(options):
    files = [path for name in options.sets or PLANTED for path in sorted((options.data / name / "images").iterdir())]
    truth = plant(files, options.keep, options.each)
    collection = open_collection(options.keep / "repeats", shared_cache(), QUIET)
    names, found = [picture.file for picture in collection.pictures], {}
    for title, sources in (("Review", ["subject"]), ("Without models", ["hsv"])):
        each = repeats.find_repeats(collection, analysed(collection, sources), Forgetful(), QUIET)
        kinds = each.copies, each.copies + each.variants, each.bursts
        found[title] = [[[names[image] for image in images] for images in sets] for sets in kinds]
    if options.peers:
        import imagehash

        info = cleanvision(options.keep / "repeats").info
        sets = [*info["near_duplicates"]["sets"], *info["exact_duplicates"]["sets"]]
        found["CleanVision"] = [[[Path(file).name for file in files] for files in sets]] * 3
        bits = np.array([imagehash.phash(Image.open(collection.folder / name)).hash.ravel() for name in names])
        near = [np.flatnonzero((bits != row).sum(axis=1) <= HASH_DISTANCE) for row in bits]
        found["pHash"] = [[[names[image] for image in images] for images in near if len(images) > 1]] * 3

    def together(groups, kind):
        shares = (np.mean([any({*g} <= {*s} for s in sets[kind]) for g in groups]) for sets in found.values())
        return [f"{share:.0%}" for share in shares]

    rows = [[f"Copy: {title}", *together(pairs, 0)] for title, pairs in truth["copies"].items()]
    rows += [[f"Variant: {title}", *together(pairs, 1)] for title, pairs in truth["variants"].items()]
    exact = [[frames for frames in truth["bursts"] if {*frames} in map(set, sets[2])] for sets in found.values()]
    rows.append(["Bursts whole, and unmixed", *(f"{len(each) / options.each:.0%}" for each in exact)])
    firsts = [{frames[0] for frames in found[title][2]} for title in list(found)[:2]]
    sharp = [f"{np.mean([frames[0] in each for frames in truth['bursts']]):.0%}" for each in firsts]
    rows.append(["Sharp frame first", *sharp, *["–"] * (len(found) - 2)])
    table(["Planted", *found], rows)

    collection = open_collection(options.keep / "poor", shared_cache(), QUIET)
    poor = poor_pictures(collection, sketch_all(collection, Forgetful(), QUIET))
    lists = {"Review": {collection.pictures[image].file for image in poor}}
    spoilt = {file for files in truth["poor"].values() for file in files}
    if options.peers:
        with tempfile.TemporaryDirectory() as scratch:  # it stops at a file that is cut short
            shutil.copytree(
                collection.folder, scratch, ignore=lambda *_: truth["poor"]["cut short"], dirs_exist_ok=True
            )
            issues = cleanvision(scratch).issues
        flagged = issues[[f"is_{fault}_issue" for fault in FAULTS]].any(axis=1)
        lists["CleanVision"] = {Path(file).name for file in issues.index[flagged]}
    rows = [
        [title.capitalize(), *(f"{len(each & {*files}) / len(files):.0%}" for each in lists.values())]
        for title, files in truth["poor"].items()
    ]
    rows.append([f"Of {len(collection.pictures) - len(spoilt):,} others", *(len(e - spoilt) for e in lists.values())])
    table(["Poor pictures listed", *lists], [*rows, ["F1", *(f1(each, spoilt) for each in lists.values())]])


def clean(options):
    def row(name):
        collection, cache = open_collection(options.data / name / "images", shared_cache(), QUIET), shared_cache()
        each = repeats.find_repeats(collection, analysed(collection, ["subject"]), cache, QUIET)
        found, count = check_pictures(collection, each, cache, QUIET), len(collection.pictures)
        if options.pages:
            review = Review(Result(collection, cache, None, Edits()), found, None, None)
            save_page(review, options.pages / f"{name}.html", QUIET)
        sets = [len(found[kind]) for kind in (COPIES, VARIANTS, BURSTS)]
        return [name, f"{count:,}", *sets, f"{len(found[POOR])} ({len(found[POOR]) / count:.1%})"]

    table(["Collection", "Images", "Sets of copies", "Of variants", "Bursts", "Poor"], map(row, options.sets or EVERY))


def speed(options):
    def seconds(case):
        analysis, cache, collection = case.analysis(), Forgetful(), case.collection
        given = Labelling("label", tuple(map(str, case.labels)))
        start = time.perf_counter()
        found = repeats.find_repeats(collection, analysis, cache, QUIET)
        cache.forgets = False
        check_pictures(collection, found, cache, QUIET)
        check_labels(analysis, given, QUIET)
        check_leaks(found, given, given)
        return time.perf_counter() - start

    def rows():
        for name in options.sets or ("grocery", "pascal_sentences", "caltech_a", "corel5k"):
            case = replace(photos(options.data, name), sources=options.sources)
            seconds(case.take(range(50)))  # imports and compiles
            count = len(case.labels)
            for size in (count // 4, count // 2) if count > 4000 else ():
                yield [name, f"{size:,}", seconds(case.take(range(size))), *["–"] * 2 * options.peers]
            ours = seconds(case)
            if options.peers:
                import cleanvision as _  # noqa: F401 (its import is not timed)

                start = time.perf_counter()
                cleanvision(case.collection.folder)
                theirs = time.perf_counter() - start
            yield [name, f"{count:,}", ours, *([theirs, f"{theirs / ours:.1f}×"] if options.peers else [])]

    table(["Seconds", "Images", "Review", *["CleanVision", "Ratio"] * options.peers], rows())


def main():
    parts = {part.__name__: part for part in (labels, planted, clean, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="+", choices=list(parts))
    parser.add_argument("--sets", type=lambda names: names.split(","))
    parser.add_argument("--sources", type=lambda names: tuple(names.split(",")), default=("subject", "concept"))
    parser.add_argument("--peers", action="store_true")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--each", type=int, default=20, help="how many of each kind to plant")
    parser.add_argument("--keep", type=Path, help="a folder for what is planted, which later runs use again")
    parser.add_argument("--pages", type=Path, help="a folder for the review's pages")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        for part in options.parts:
            parts[part](options)


if __name__ == "__main__":
    main()
