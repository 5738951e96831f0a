"""Time and peak memory, with the peers in the same run: python -m benchmarks.speed DATA WORK

WORK is a folder for generated images and caches (about 4 GB). `--only` picks parts, and `--sizes` the image counts.
Install the `benchmarks` extra, and run nothing else. The folders that it leaves suit benchmarks.window.
"""

import argparse
import csv
import os
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

from benchmarks import large, peers
from benchmarks.generated import altered, generated_views
from benchmarks.suite import Vectors, ari, photos, table, thirteen_cases
from msnn_gui import MultiSourceSNN
from msnn_gui.clustering.neighbours import search as neighbours
from msnn_gui.collection.cache import cache_folder

PARTS = ["vectors", "recall", "growth", "large", "others"]


def seconds(work, repeats=1):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def process(*arguments, cache=None):
    """Seconds, peak gigabytes and output of a Python process, together with its worker."""
    environment = os.environ | ({"MSNN_CACHE_DIR": str(cache)} if cache else {})
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        child = psutil.Popen([sys.executable, *map(str, arguments)], env=environment, stdout=output, stderr=output)
        family, polls = [child], 0
        while child.poll() is None:
            with suppress(psutil.Error):
                if (polls := polls + 1) % 50 == 0:  # finding them reads every process, which would slow the run
                    family = [child, *child.children()]
                peak = max(peak, sum(one.memory_info().rss for one in family))
            time.sleep(0.02)
        output.seek(0)
        text = output.read()
    if child.returncode:
        raise RuntimeError(text)
    return time.perf_counter() - start, peak / 1e9, text


def cluster_command(options, cache):
    return process("-m", "msnn_gui.cli", "cluster", *options, "--out", cache.with_suffix(".json"), cache=cache)[:2]


def fitted(views):
    return MultiSourceSNN(metric=[view.metric for view in views.values()]).fit([v.vectors for v in views.values()])


def vector_rows(data, sizes):
    """In one process, after a first call that pays for imports and compiling."""
    warm = generated_views(data, 5000)[0]
    fitted(warm), peers.umap_hdbscan(peers.joined(warm)), peers.evoc(peers.joined(warm))
    for count in sizes:
        views, repeats = generated_views(data, count)[0], 3 if count <= 10_000 else 1
        one, joined, model = {"subject": views["subject"]}, peers.joined(views, learned_only=False), []
        eight = seconds(lambda views=views, model=model: model.append(fitted(views)), repeats)
        umap = seconds(lambda joined=joined: peers.umap_hdbscan(joined)) if count <= 10_000 else "not run"
        single = seconds(lambda one=one: fitted(one), repeats)
        evoc = seconds(lambda one=one: peers.evoc(one["subject"].vectors), repeats)
        move = max(seconds(lambda m=model[0], t=theta: m.select(t)) for theta in (0.03, 0.3, 0.06, 1))
        yield [f"{count:,}", eight, umap, single, evoc, f"{1000 * move:.0f}"]


def recall_rows(data):
    """The real collections are too small for the index, so here it is forced on."""
    cases = {name: thirteen_cases(data)[name].vectors() for name in ("corel5k", "wikipedia")}
    cases["20,000 generated"] = Vectors(*generated_views(data, 20_000))
    for name, case in cases.items():
        lists, scores = [], []
        for items_for_exact in (1e9, 0):
            with mock.patch.object(neighbours, "EXACT_PER_NEIGHBOUR", items_for_exact):
                fresh = Vectors(case.named, case.labels)
                lists.append(fresh.lists)
                scores.append(f"{ari(case.labels, fresh.cluster().labels):.3f}")
        pairs = zip(*lists, strict=True)
        recalls = [(truth[::10, 1:16, None] == found[::10, None]).any(axis=2).mean() for truth, found in pairs]
        yield [name, f"{min(recalls):.2f} to {max(recalls):.2f}", *scores]


def growth_rows(data, work, count, warm):
    """Real photos with captions, and every default source. The added ones are altered, so no cache knows them."""
    folder, cache = work / "growing", cache_folder() if warm else work / "cache-growing"
    for stale in (folder, work / "cache-growing"):
        shutil.rmtree(stale, ignore_errors=True)
    folder.mkdir()
    collection = photos(data, "corel5k", "captions.csv").collection
    pictures, random = list(collection.pictures), np.random.default_rng()
    np.random.default_rng(0).shuffle(pictures)
    with (folder / "captions.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("file", "caption"), *((one.file, one.caption) for one in pictures[:count])])
    for one in pictures[:count]:
        shutil.copy(collection.folder / one.file, folder)
    time.sleep(2)  # files that are newer are read again at the next visit

    def run():
        return process("-m", "msnn_gui.cli", "cluster", folder, "--out", work / "growing.json", cache=cache)[:2]

    yield ["First run" + ", vectors in the cache" * warm, *run()]
    yield ["Unchanged", *run()]
    with (folder / "captions.csv").open("a", newline="", encoding="utf-8") as file:
        for one in pictures[count : count + count // 100]:
            altered(collection.folder / one.file, random).save(folder / one.file)
            csv.writer(file).writerow((one.file, one.caption))
    yield ["1% more images", *run()]


def large_rows(data, work, sizes):
    """Generated folders, whose vectors are in the cache. From a million on they are links, with one source."""
    for count in sizes:
        out, links = work / str(count), count >= 1_000_000
        shutil.rmtree(out, ignore_errors=True)
        large.write(data, out, count, links)
        options = [out / "images", *["--sources", "", "--vectors", out / "vectors.npy"] * links]
        yield [f"{count:,}", *cluster_command(options, out / "cache"), cluster_command(options, out / "cache")[0]]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[300, 10_000, 100_000])
    parser.add_argument("--photos", type=int, default=3000, help="for the growth part")
    parser.add_argument("--warm", action="store_true", help="the growth part uses your cache, and not an empty one")
    options = parser.parse_args()
    data, work, only = options.data, options.work, options.only
    work.mkdir(exist_ok=True)
    if "vectors" in only:
        header = ["Items", "All sources, s", "UMAP + HDBSCAN, s", "One source, s", "EVoC, s", "New θ, ms"]
        table(header, vector_rows(data, options.sizes))
    if "recall" in only:
        table(["Data", "Recall, by source", "ARI, exact", "ARI, index"], recall_rows(data))
    if "growth" in only:
        header = [f"`msnn cluster`, {options.photos:,} photos", "Seconds", "Peak GB"]
        table(header, growth_rows(data, work, options.photos, options.warm))
    if "large" in only:
        table(["Images", "First run, s", "Peak GB", "Again, s"], large_rows(data, work, options.sizes))
    if "others" in only:
        for part in (["decoding"], ["paper", "--only", "speed"], ["contexts", "--only", "speed", "scale"]):
            print(process("-m", f"benchmarks.{part[0]}", data, *part[1:])[2], flush=True)


if __name__ == "__main__":
    main()
