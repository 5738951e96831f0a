"""List a folder's images with their captions, and the files that were skipped."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from msnn_gui.cli.options import add_folder_arguments, check_output, opened, write_json
from msnn_gui.collection.report import collection_json
from msnn_gui.progress import Progress


def add_arguments(parser: ArgumentParser) -> None:
    add_folder_arguments(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the JSON file to write")


def run(arguments: Namespace, progress: Progress) -> None:
    check_output(arguments.out)
    workspace = opened(arguments, progress)
    data = collection_json(workspace.result("collection").collection)
    write_json(arguments.out, data | {"images": [data["images"][image] for image in workspace.images()]})
