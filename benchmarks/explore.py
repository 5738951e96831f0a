"""Times of search, edits, the map, duplicates and exports: python -m benchmarks.explore FOLDER [--captions FILE]

It takes the options of `msnn cluster`. Edits and exports go to a temporary folder, and FOLDER is not changed.
"""

import argparse
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from msnn_gui.cli.cluster import add_clustering_arguments, clustered
from msnn_gui.cli.options import add_folder_arguments, opened
from msnn_gui.explore.evidence import explain_cluster
from msnn_gui.explore.map import make_map
from msnn_gui.explore.names import Namer
from msnn_gui.explore.review.repeats import find_repeats
from msnn_gui.explore.search import Searcher
from msnn_gui.explore.splitting import suggest_parts
from msnn_gui.progress import Progress
from msnn_gui.project import operations
from msnn_gui.project.arrangement import Arranger
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.model import Contents
from msnn_gui.project.exports.writing import prepare
from msnn_gui.project.project import Project

QUIET = Progress()
REPEATS = 7

Timing = tuple[str, float]


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def usual(work: Callable[[], object]) -> float:
    """The median, which leaves out the first call's loading and compiling."""
    return statistics.median(once(work) for _ in range(REPEATS))


def finding(analysis, scores, cache, arrangement) -> Iterator[Timing]:
    collection, group, searcher = analysis.collection, arrangement.groups[0], Searcher(analysis)
    yield "Search", usual(lambda: searcher.text(group.name, QUIET))
    yield "Find similar to one image", usual(lambda: searcher.similar(group.members[:1]))
    yield "Find similar to a cluster", usual(lambda: searcher.similar(group.members))
    file = collection.folder / collection.pictures[0].file
    yield "Find similar to a dropped file", usual(lambda: searcher.like_file(file, QUIET))
    subject = analysis, scores, cache, group.members, group.sources
    yield "Why this cluster?", usual(lambda: explain_cluster(*subject, QUIET))
    yield "Suggest a split", usual(lambda: suggest_parts(analysis, group.members, group.sources))
    yield "Map", min(once(lambda: make_map(analysis, scores, QUIET)) for _ in range(2))
    yield "Copies, variants and bursts", once(lambda: find_repeats(collection, analysis, cache, QUIET))
    yield "Copies, variants and bursts, again", once(lambda: find_repeats(collection, analysis, cache, QUIET))


def editing(collection, arranger, clustering) -> Iterator[Timing]:
    """Each time includes saving to disk, and laying the edits over the clusters again."""
    project, turn = Project(collection), count()
    shown = arranger.arrange(clustering)

    def show() -> None:
        nonlocal shown
        shown = arranger.arrange(clustering, project.edits)

    def edit(operation: Callable) -> None:
        project.apply("Edit", operation(shown.groups[next(turn) % len(shown.groups)]))
        show()

    yield "Rename", usual(lambda: edit(lambda group: operations.rename(shown, group, "Mine")))
    last = shown.groups[-1].members[:20]
    yield "Move 20 images", usual(lambda: edit(lambda group: operations.move(shown, last, group)))
    if len(shown.groups) > REPEATS:
        yield "Merge", usual(lambda: edit(lambda _: operations.merge(shown, shown.groups[:2])))
    yield "Undo", usual(lambda: (project.undo(), show()))
    yield "Pin every cluster", once(lambda: edit(lambda _: operations.pin(shown, shown.groups)))
    yield "Rename, with all pinned", usual(lambda: edit(lambda group: operations.rename(shown, group, "Pinned")))
    yield "Undo, with all pinned", usual(lambda: (project.undo(), show()))
    yield "Reopen the edits, with all pinned", once(lambda: Project(collection))


def exporting(contents: Contents, scratch: Path) -> Iterator[Timing]:
    for name, each in FORMATS.items():
        if name == "txt":  # it writes only corrected captions
            continue
        start = time.perf_counter()
        export = prepare(each, contents, scratch / "out" / f"{name}{each.suffix}", QUIET)
        export.run(QUIET)
        yield f"Export: {name}{' (failed)' if export.failures else ''}", time.perf_counter() - start
        shutil.rmtree(scratch / "out", ignore_errors=True)


def timings(analysis, scores, cache, scratch: Path) -> Iterator[Timing]:
    os.environ["MSNN_DATA_DIR"] = str(scratch / "data")
    collection, clustering = analysis.collection, scores.select(scores.defaults)
    sets = [cluster.members for cluster in clustering.clusters]
    namer = Namer(analysis, cache)
    yield f"Name {len(sets):,} new clusters", once(lambda: namer(sets))
    arranger = Arranger(scores, namer)
    arrangement = arranger.arrange(clustering)
    yield from finding(analysis, scores, cache, arrangement)
    yield from editing(collection, arranger, clustering)
    yield from exporting(Contents.of(collection, cache, arrangement), scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_arguments(parser)
    add_clustering_arguments(parser)
    arguments = parser.parse_args()
    collection, cache = opened(arguments, QUIET)
    analysis, scores, _ = clustered(arguments, collection, cache, QUIET)
    print(f"| Work on {len(collection.pictures):,} images | Time |\n| --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for work, seconds in timings(analysis, scores, cache, Path(scratch)):
            print(f"| {work} | {f'{seconds * 1000:.0f} ms' if seconds < 1 else f'{seconds:.1f} s'} |", flush=True)


if __name__ == "__main__":
    main()
