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

from msnn_gui.cli.cluster import add_clustering_arguments, clustering_options
from msnn_gui.cli.options import add_folder_arguments, opened
from msnn_gui.explore.evidence import explain_cluster
from msnn_gui.explore.map import make_map
from msnn_gui.explore.names import Namer
from msnn_gui.explore.review.repeats import find_repeats
from msnn_gui.explore.search import Searcher
from msnn_gui.explore.splitting import suggest_parts
from msnn_gui.progress import Progress
from msnn_gui.project import operations
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.options import Options
from msnn_gui.project.project import Project
from msnn_gui.workspace.exporting import plan_export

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
    yield "Map", once(lambda: make_map(analysis, scores, QUIET))
    yield "Map, again", once(lambda: make_map(analysis, scores, QUIET))
    yield "Copies, variants and bursts", once(lambda: find_repeats(collection, analysis, cache, QUIET))
    yield "Copies, variants and bursts, again", once(lambda: find_repeats(collection, analysis, cache, QUIET))


def editing(workspace) -> Iterator[Timing]:
    """Each time includes saving to disk, and laying the edits over the clusters again."""
    turn, project = count(), workspace.result().project

    def edit(operation: Callable) -> None:
        shown = workspace.result().arrangement
        workspace.edit("Edit", lambda _: operation(shown, shown.groups[next(turn) % len(shown.groups)]))
        workspace.result()

    def undo() -> None:
        project.undo()
        project.flush()
        workspace.result()

    last = workspace.result().arrangement.groups[-1].members[:20]
    yield "Rename", usual(lambda: edit(lambda shown, group: operations.rename(shown, group, "Mine")))
    yield "Move 20 images", usual(lambda: edit(lambda shown, group: operations.move(shown, last, group)))
    yield "Undo", usual(undo)
    yield "Pin every cluster", once(lambda: edit(lambda shown, _: operations.pin(shown, shown.groups)))
    yield "Rename, with all pinned", usual(lambda: edit(lambda shown, one: operations.rename(shown, one, "Pinned")))
    yield "Undo, with all pinned", usual(undo)
    yield "Reopen the edits, with all pinned", once(lambda: Project(workspace.result().collection))


def exporting(result, scratch: Path) -> Iterator[Timing]:
    for name, each in FORMATS.items():
        if name == "txt":  # it writes only corrected captions
            continue
        start = time.perf_counter()
        export = plan_export(result, each, scratch / "out" / f"{name}{each.suffix}", Options(), QUIET)
        export.run(QUIET)
        yield f"Export: {name}{' (failed)' if export.failures else ''}", time.perf_counter() - start
        shutil.rmtree(scratch / "out", ignore_errors=True)


def timings(workspace, scratch: Path) -> Iterator[Timing]:
    result = workspace.result()
    sets = [group.members for group in result.arrangement.groups]
    namer = Namer(result.analysis, result.cache)
    yield f"Name {len(sets):,} new clusters", once(lambda: namer(sets))
    yield from finding(result.analysis, result.scores, result.cache, result.arrangement)
    yield from editing(workspace)
    yield from exporting(workspace.result(), scratch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_folder_arguments(parser)
    add_clustering_arguments(parser)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MSNN_DATA_DIR"] = str(Path(scratch, "data"))
        workspace = opened(arguments, QUIET, edits=True, **clustering_options(arguments))
        print(f"| Work on {len(workspace.images()):,} images | Time |\n| --- | --- |")
        for work, seconds in timings(workspace, Path(scratch)):
            print(f"| {work} | {f'{seconds * 1000:.0f} ms' if seconds < 1 else f'{seconds:.1f} s'} |", flush=True)


if __name__ == "__main__":
    main()
