"""Cut a folder's images into regions, group those into contexts, and write them as JSON."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.collection.model import Collection
from msnn_gui.context_exports import contexts_json, kept_out_of_scans, masks
from msnn_gui.context_pipeline import subfolder_labels, table_labels
from msnn_gui.contexts.settings import DEFAULTS, DESCRIPTORS, PARSERS, Settings
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.writing import Export, protect_images


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    teacher = parser.add_argument_group("what teaches the scene parser", "By default subfolders, or else nothing.")
    choice = teacher.add_mutually_exclusive_group()
    choice.add_argument("--labels", type=Path, metavar="FILE", help="a file,label table for some of the images")
    choice.add_argument("--from-clusters", action="store_true", help="the clusters, even if there are subfolders")
    choice.add_argument("--parts-alone", action="store_true", help="nothing, even if there are subfolders")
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
    collection = workspace.result("collection").collection
    if arguments.labels:
        table_labels(arguments.labels, collection)  # refused before the long work
    if arguments.masks:
        _make_room(arguments.masks, collection, progress)
    default = "subfolders" if subfolder_labels(collection) else ""
    teacher = (
        "table"
        if arguments.labels
        else "clusters"
        if arguments.from_clusters
        else ""
        if arguments.parts_alone
        else default
    )
    found = workspace.contexts(
        teacher=teacher,
        table=arguments.labels,
        parser=arguments.parser,
        descriptor=arguments.descriptor,
        settings=settings,
    )
    if found.regions.descriptor != arguments.descriptor:
        print("Without DINOv2, regions are compared by colour, texture and shape.", file=sys.stderr)
    if not found.parts.naming.by_model:
        print("Without SigLIP 2, parts are named by colour, texture and position.", file=sys.stderr)
    write_json(arguments.out, contexts_json(found))
    if arguments.masks:
        export = Export(arguments.masks, kept_out_of_scans(found, arguments.masks) + masks(found, arguments.masks), [])
        export.run(progress, overwrite=True)
        if export.failures:
            raise UserError(export.summary)
    print(
        f"Regions: {len(found.regions):,}. Parts: {len(found.parts):,}. Contexts: {len(found.contexts):,}.",
        file=sys.stderr,
    )


def _make_room(folder: Path, collection: Collection, progress: Progress) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        paths = (folder / f"{picture.file}.png" for picture in collection.pictures)
        protect_images([path for path in paths if path.exists()], collection, progress)
    except OSError as error:
        raise UserError(f"Cannot write masks in {folder}: {error.strerror}.") from error
    if (real := folder.resolve()).is_relative_to(root := collection.folder.resolve()):
        prefix = "".join(f"{part}/" for part in real.relative_to(root).parts)
        if any(picture.file.startswith(prefix) for picture in collection.pictures):
            raise UserError(f"Masks in {folder} would become part of the collection. Give them a folder of their own.")
