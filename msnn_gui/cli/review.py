"""List a folder's copies, variants, bursts, poor pictures, wrong labels and leaks as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.explore.review.findings import WRONG_LABELS, summary
from msnn_gui.explore.review.labelling import labels_of
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES
from msnn_gui.workspace.review.page import save_page


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument(
        "--labels-from", metavar="FIELD", help="folder, a column, tags or tags/PARENT; default: plain classes, if any"
    )
    parser.add_argument("--splits-from", metavar="FIELD", help="folder or a column; default: train, test and the like")
    parser.add_argument("--page", type=Path, metavar="FILE", help="also write a web page with the pictures")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def run(arguments: Namespace, progress: Progress) -> None:
    for path in filter(None, (arguments.out, arguments.page)):
        check_output(path)
    workspace = opened(arguments, progress, edits=True, sources=DEFAULT_SOURCES)  # whatever the window groups by
    collection = workspace.result("collection").collection
    if not (arguments.labels_from or labels_of(collection) or any(picture.caption for picture in collection.pictures)):
        workspace.choose(sources=[name for name in DEFAULT_SOURCES if name != "concept"])  # slow, and not needed
    review = workspace.review(arguments.labels_from, arguments.splits_from)
    write_json(arguments.out, review.json())
    if arguments.page:
        save_page(review, arguments.page, progress)
    notes = [*review.result.analysis.notes] if review.result.analysis else []
    if arguments.labels_from and WRONG_LABELS not in review.found:
        notes.append("The labels were not checked: that takes two classes with at least four images each.")
    print(*notes, f"{summary(review.left)}.", sep="\n", file=sys.stderr)
