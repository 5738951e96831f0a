"""What the learned sources cost, and how good `concept` is before it is finished.

python -m benchmarks.models DATA WORK [--only speed memory early] [--photos 1000]
"""

import argparse
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks import large, peers
from benchmarks.class_words import CLASSES
from benchmarks.generated import altered
from benchmarks.speed import cluster_command, process
from benchmarks.suite import QUIET, ari, photos, shared_cache, table
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.models.inference import encode_texts
from msnn_gui.pipeline import score
from msnn_gui.pipeline.estimates import Estimate, spread

PARTS = ["speed", "memory", "early"]
EARLY_SETS = ("caltech_a", "corel1000", "grocery", "pascal_sentences", "sketches", "textures", "trash")
EVERY_NETWORK = """
import sys
from msnn_gui.workspace.api import Workspace
workspace = Workspace(sys.argv[1])
workspace.clusters(), workspace.search("a horse")
"""


def peer(folder, precision, most):
    """Prints the seconds that embedding takes for each image."""
    files = sorted(Path(folder).glob("*.jpg"))[:most]
    embed = peers.torch_siglip(precision)
    start = time.perf_counter()
    vectors = embed(files)
    print("each", (time.perf_counter() - start) / len(files))
    if precision == "float32":
        peers.umap_hdbscan(vectors)


def speed_rows(data, work, count, bfloat16_count):
    """Whole processes, from an empty cache. A first, tiny run has compiled the kernels and prepared the weights."""
    source = data / "pascal_sentences"
    for size in (12, count):
        folder, cache = work / f"photos-{size}", work / "cache-speed"
        for old in (folder, cache):
            shutil.rmtree(old, ignore_errors=True)
        folder.mkdir()
        for file in sorted(source.glob("images/*.jpg"))[:size]:
            shutil.copy(file, folder)
        ours, memory = cluster_command([folder, "--captions", source / "captions.csv"], cache)
    yield ["`msnn cluster`, nine sources", ours, "", memory]

    def timed(precision, most):
        whole, peak, text = process("-m", "benchmarks.models", folder, work, "--peer", precision, "--photos", most)
        return whole, peak, float(text.partition("each ")[2].split()[0])

    whole, peak, each = timed("float32", count)
    yield ["SigLIP 2 in PyTorch, float32, then UMAP + HDBSCAN", whole, f"{whole / ours:.1f}×", peak]
    halved = whole + count * (timed("bfloat16", bfloat16_count)[2] - each)
    yield [f"The same in bfloat16, at its rate over {bfloat16_count} images", halved, f"{halved / ours:.1f}×", ""]


def memory_rows(data, work, count):
    """Most vectors are generated and in the cache. Some new photos and a search load every network of the defaults."""
    out = work / f"memory-{count}"
    shutil.rmtree(out, ignore_errors=True)
    large.write(data, out, count)
    for number, file in enumerate(sorted(data.glob("corel5k/images/*.jpg"))[:40]):
        altered(file, number).save(out / "images" / file.name)
    yield [f"{count:,}", process("-c", EVERY_NETWORK, out / "images", cache=out / "cache")[1]]


def early_rows(data):
    figures = []
    for name in EARLY_SETS:
        case = photos(data, name)
        analysis, labels = case.analysis(), np.array(read_labels(data / name / "labels.csv", case.collection))
        store, guide, classes = analysis.store, analysis.view("subject"), CLASSES[name]
        queries = encode_texts("concept", [words.queries[0] for words in classes.values()], QUIET)
        examples = store.order[spread(guide.take(store.order).rows, len(labels) // 4)]
        known = np.isin(np.arange(len(labels)), examples)
        estimate = Estimate(store.extractors["concept"], analysis.view("concept").vectors, known, guide, examples)
        stages = [replace(analysis, store=store.replacing("concept", estimate)), analysis]
        firsts = [labels[np.argsort(-queries @ one.view("concept").rows.T)[:, :20]] for one in stages]
        scored = [score(analysis, shared_cache(), QUIET, sources=set(analysis.sources) - {"concept"})]
        scored += [score(one, shared_cache(), QUIET) for one in stages]
        found = [(first == np.array([*classes])[:, None]).mean() for first in firsts]
        figures.append(found + [ari(case.labels, one.select(one.defaults).labels) for one in scored])
        yield [name, *figures[-1]]
    yield ["Mean", *np.mean(figures, axis=0)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--photos", type=int, default=1000)
    parser.add_argument("--bfloat16-photos", type=int, default=16, help="it is very slow on processors that lack it")
    parser.add_argument("--images", type=int, default=10_000, help="for memory")
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    data, work = options.data, options.work
    if options.peer:
        peer(data, options.peer, options.photos)
        return
    work.mkdir(exist_ok=True)
    if "speed" in options.only:
        header = [f"{options.photos:,} photos to clusters", "Seconds", "Against ours", "Peak GB"]
        table(header, speed_rows(data, work, options.photos, options.bfloat16_photos))
    if "memory" in options.only:
        table(["Images", "Peak GB, both processes"], memory_rows(data, work, options.images))
    if "early" in options.only:
        header = ["Set", "Search, a quarter", "Search, all", "ARI without", "ARI, a quarter", "ARI, all"]
        table(header, early_rows(data))


if __name__ == "__main__":
    main()
