"""What every subcommand shares: the folder, caption and filter options, and the JSON that it writes."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.images.formats import looks_like_image_name
from msnn_gui.collection.model import CaptionChoice, os_reason
from msnn_gui.collection.report import json_bytes
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.workspace.api import Workspace

_PROBLEMS_SHOWN = 5
_STANDARD_OUTPUT = (Path("-"), Path("/dev/stdout"))


def add_folder_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a folder of images; subfolders are included")
    parser.add_argument(
        "--where",
        metavar="FIELD=VALUE",
        action="append",
        default=[],
        help="only the images with this value, or with one in LOW..HIGH; may be repeated",
    )
    group = parser.add_argument_group("captions", "Captions in the folder are found without any of these.")
    group.add_argument("--captions", type=Path, metavar="FILE", help="a CSV, TSV, xlsx, JSON or JSON Lines file")
    group.add_argument("--file-column", metavar="NAME", help="the column that names the images")
    group.add_argument(
        "--caption-column", metavar="NAME", action="append", default=[], help="a column of captions; may be repeated"
    )
    group.add_argument("--names-as-text", action="store_true", help="add the words of file and folder names")
    group.add_argument("--no-tables", action="store_true", help="take no captions or fields from tables in the folder")


def opened(arguments: Namespace, progress: Progress, edits: bool = False, **options: Any) -> Workspace:
    """Open the folder, and say on standard error what was found and what was not. `options` are the workspace's."""
    choice = CaptionChoice(
        arguments.captions,
        arguments.file_column,
        tuple(arguments.caption_column),
        arguments.names_as_text,
        arguments.no_tables,
    )
    workspace = Workspace(
        arguments.folder, captions=choice, where=arguments.where, edits=edits, progress=progress, **options
    )
    result = workspace.result("collection")
    collection, cache = result.collection, result.cache
    report = collection.captions
    if report.question:
        raise UserError(f"{report.question} Choose with --captions, --file-column or --caption-column.")
    out = getattr(arguments, "out", None)
    if out and os.path.realpath(out) in map(os.path.realpath, report.tables):
        raise UserError(f"Will not write {out}: it holds the captions.")
    notes = [f"{report.summary(len(collection.pictures))}."]
    notes += _first_few([f"Skipped {s.file}: {s.reason}." for s in collection.skipped], len(collection.skipped))
    notes += _first_few([f"Caption not used: {row}." for row in report.unmatched], report.unmatched_count)
    unread = [f"Value not read in {file}: {problem}." for file, problem in collection.unread_values(_PROBLEMS_SHOWN)]
    notes += _first_few(unread, collection.fields.flaw_count)
    print(*notes, *filter(None, [cache.trouble]), sep="\n", file=sys.stderr)
    if result.matches:
        print(f"--where keeps {len(result.matches.images):,} of {len(collection.pictures):,}.", file=sys.stderr)
    return workspace


def _first_few(lines: list[str], count: int) -> list[str]:
    return lines[:_PROBLEMS_SHOWN] + [f"… and {count - _PROBLEMS_SHOWN:,} more."] * (count > _PROBLEMS_SHOWN)


def check_output(path: Path) -> None:
    """Refuse, before the long work, a file that could not be written after it."""
    if path in _STANDARD_OUTPUT:
        return
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises inside a folder that may not be entered)
        raise UserError(f"Cannot write {path}: it is a folder.")
    if looks_like_image_name(path.name):
        raise UserError(f"Will not write {path}: it looks like an image.")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise UserError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path if os.path.lexists(path) and not path.is_symlink() else path.parent, os.W_OK):
        raise UserError(f"Cannot write {path}: permission denied.")


def write_json(path: Path, data: dict[str, Any]) -> None:
    """A reader sees the old file or the whole new one."""
    try:
        if path in _STANDARD_OUTPUT:
            sys.stdout.buffer.write(json_bytes(data))
        elif path.exists() and not path.is_file():  # a pipe or a device
            path.write_bytes(json_bytes(data))
        else:
            write_atomically(path.resolve(), json_bytes(data))
    except OSError as error:
        raise UserError(f"Cannot write {path}: {os_reason(error)}.") from error
