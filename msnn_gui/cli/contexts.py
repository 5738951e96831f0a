"""Cut a folder's images into regions, group those into contexts, and write them as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.collection.model import Collection
from msnn_gui.context_exports import contexts_json, masks
from msnn_gui.context_pipeline import cluster_labels, discover, subfolder_labels, table_labels
from msnn_gui.contexts.settings import DEFAULTS, DESCRIPTORS, PARSERS, Settings
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.writing import Export, protect_images
from msnn_gui.workspace.api import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    teacher = parser.add_argument_group("what teaches the scene parser", "By default subfolders, or else the clusters.")
    choice = teacher.add_mutually_exclusive_group()
    choice.add_argument("--labels", type=Path, metavar="FILE", help="a file,label table for some of the images")
    choice.add_argument("--from-clusters", action="store_true", help="the clusters, even if there are subfolders")
    method = parser.add_argument_group("method")
    method.add_argument("--dimensions", type=int, default=DEFAULTS.dimensions, metavar="D", help="default: %(default)s")
    method.add_argument(
        "--epsilon", type=int, default=DEFAULTS.nonzeros, metavar="E", help="non-zero entries; default: %(default)s"
    )
    method.add_argument("--contexts", type=int, metavar="N", help="default: one for each category")
    method.add_argument("--parser", choices=list(PARSERS), default="subject", help="how scenes are compared")
    method.add_argument("--descriptor", choices=list(DESCRIPTORS), default="subject", help="how regions are compared")
    parser.add_argument("--masks", type=Path, metavar="DIR", help="write each image's regions as DIR/<file>.png")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def run(arguments: Namespace, progress: Progress) -> None:
    settings = Settings(arguments.dimensions, arguments.epsilon, arguments.contexts)
    check_output(arguments.out)
    workspace = opened(arguments, progress)
    collection, cache = workspace.result("collection").collection, workspace.runner.cache
    labels = table_labels(arguments.labels, collection) if arguments.labels else None
    if arguments.masks:
        _make_room(arguments.masks, collection, progress)
    if labels is None and not arguments.from_clusters:
        labels = subfolder_labels(collection)
    labels = labels or _from_clusters(workspace)
    found = discover(collection, cache, labels, progress, settings, arguments.descriptor, arguments.parser)
    if found.regions.descriptor != arguments.descriptor:
        print("Without DINOv2, regions are compared by colour, texture and shape.", file=sys.stderr)
    write_json(arguments.out, contexts_json(found))
    if arguments.masks:
        export = Export(arguments.masks, masks(found, arguments.masks), [])
        export.run(progress, overwrite=True)
        if export.failures:
            raise UserError(export.summary)
    print(f"Regions: {len(found.regions):,}. Contexts: {len(found.contexts):,}.", file=sys.stderr)


def _make_room(folder: Path, collection: Collection, progress: Progress) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        paths = (folder / f"{picture.file}.png" for picture in collection.pictures)
        protect_images([path for path in paths if path.exists()], collection, progress)
    except OSError as error:
        raise UserError(f"Cannot write masks in {folder}: {error.strerror}.") from error


def _from_clusters(workspace: Workspace) -> list[str]:
    arrangement = workspace.result().arrangement
    assert arrangement
    return cluster_labels(arrangement)
