"""Every feature's time and peak memory, with the peers in the same run: python -m benchmarks.speed DATA WORK

WORK is a folder for generated images and caches (about 4 GB). `--only` picks parts, and `--sizes` the image counts.
Run it under xvfb-run or on a display, with the `benchmarks` extra installed and nothing else running.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest import mock

import psutil

from benchmarks import peers
from benchmarks.generated import altered, generated_views, write_folder
from benchmarks.suite import Vectors, ari, table, thirteen_cases
from msnn_gui import MultiSourceSNN
from msnn_gui.clustering.neighbours import search as neighbours

MOST_EMBEDDED = 10_000  # images; above it, generated vectors stand in for the two learned sources
QUICK_SOURCES = "hsv,rgb,hough,edges,fourier,words"
PARTS = ["folder", "vectors", "recall", "command", "window", "explore", "others"]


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


def folder_options(folder, count):
    options = [folder / "images", "--captions", folder / "captions.csv"]
    if count > MOST_EMBEDDED:
        options += ["--sources", QUICK_SOURCES]
    return options, sorted(folder.glob("*.npy")) if count > MOST_EMBEDDED else []


def command_options(folder, count):
    options, vectors = folder_options(folder, count)
    return [*options, *(word for file in vectors for word in ("--vectors", file))]


def cluster_command(options, cache):
    return process("-m", "msnn_gui.cli", "cluster", *options, "--out", cache.with_suffix(".json"), cache=cache)[:2]


def peer_pipeline(folder):
    """Prints the seconds of the embedding alone, with its imports and loading left out, as the peer's best case."""
    files = sorted(Path(folder).glob("*.jpg"))
    peers.torch_embeddings(files[:1])
    start = time.perf_counter()
    vectors = peers.torch_embeddings(files)
    print(json.dumps(time.perf_counter() - start))
    peers.umap_hdbscan(vectors)


def folder_rows(data, work):
    """Whole processes from an empty cache, on real photos with captions."""
    source, cache = data / "pascal_sentences", work / "cache-folder"
    shutil.rmtree(cache, ignore_errors=True)
    ours, memory = cluster_command([source / "images", "--captions", source / "captions.csv"], cache)
    whole, peak, text = process("-m", "benchmarks.speed", data, work, "--peer", source / "images")
    alone = json.loads(next(line for line in text.splitlines() if line[:1].isdigit()))
    yield ["`msnn cluster`, eight sources", ours, "", memory]
    yield ["DINOv2-small in PyTorch, embedding only", alone, f"{alone / ours:.1f}×", ""]
    yield ["The same, then UMAP + HDBSCAN", whole, f"{whole / ours:.1f}×", peak]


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


def command_rows(folders):
    for count, folder in folders.items():
        options, cache = command_options(folder, count), folder / "cache"
        shutil.rmtree(cache, ignore_errors=True)
        (first, memory), (again, _) = cluster_command(options, cache), cluster_command(options, cache)
        row = [f"{count:,}", first, memory, again, ""]
        if count <= MOST_EMBEDDED:
            added = folder / "images" / "added"
            added.mkdir()
            for number, file in enumerate(sorted(folder.glob("images/000/*.jpg"))[:100]):
                altered(file, number).save(added / file.name)
            row[-1] = cluster_command(options, cache)[0]
            shutil.rmtree(added)
        yield row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--sizes", nargs="+", type=int, default=[300, 10_000, 100_000])
    parser.add_argument("--peer", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        peer_pipeline(options.peer)
        return
    data, work, only = options.data, options.work, options.only
    work.mkdir(exist_ok=True)
    if "folder" in only:
        table(["1,000 photos to clusters", "Seconds", "Against ours", "Peak GB"], folder_rows(data, work))
    if "vectors" in only:
        header = ["Items", "All sources, s", "UMAP + HDBSCAN, s", "One source, s", "EVoC, s", "New θ, ms"]
        table(header, vector_rows(data, options.sizes))
    if "recall" in only:
        table(["Data", "Recall, by source", "ARI, exact", "ARI, index"], recall_rows(data))
    folders = {count: work / str(count) for count in options.sizes if {"command", "window", "explore"} & set(only)}
    for count, folder in folders.items():
        write_folder(data, folder, count)
    if "command" in only:
        table(["Images", "First run, s", "Peak GB", "Again, s", "100 more, s"], command_rows(folders))
    for count, folder in folders.items():
        arguments, vectors = folder_options(folder, count)
        runs = {
            "window": [*arguments, *(["--vectors", *vectors] if vectors else [])],
            "explore": command_options(folder, count),
        }
        for part in (part for part in runs if part in only):
            output = process("-m", f"benchmarks.{part}", *runs[part], cache=folder / "cache")[2]
            print(f"\n{part}, {count:,} images\n{output}", flush=True)
    if "others" in only:
        for part in (["decoding"], ["paper", "--only", "speed"], ["contexts", "--only", "speed", "scale"]):
            print(process("-m", f"benchmarks.{part[0]}", data, *part[1:])[2], flush=True)


if __name__ == "__main__":
    main()
