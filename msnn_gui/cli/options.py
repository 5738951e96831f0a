"""What every subcommand shares: the folder and caption options, and the JSON that it writes."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.choices import recalled_choice
from msnn_gui.collection.images.formats import looks_like_image_name
from msnn_gui.collection.model import CaptionChoice, Collection, os_reason
from msnn_gui.collection.opening import open_collection
from msnn_gui.collection.report import json_bytes
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

_PROBLEMS_SHOWN = 5
_STANDARD_OUTPUT = (Path("-"), Path("/dev/stdout"))


def add_folder_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a folder of images; subfolders are included")
    group = parser.add_argument_group("captions", "Captions in the folder are found without any of these.")
    group.add_argument("--captions", type=Path, metavar="FILE", help="a CSV, TSV, xlsx, JSON or JSON Lines file")
    group.add_argument("--file-column", metavar="NAME", help="the column that names the images")
    group.add_argument(
        "--caption-column", metavar="NAME", action="append", default=[], help="a column of captions; may be repeated"
    )
    group.add_argument("--names-as-text", action="store_true", help="add the words of file and folder names")
    group.add_argument("--no-tables", action="store_true", help="do not look for caption tables in the folder")


def opened(arguments: Namespace, progress: Progress, as_in_window: bool = False) -> tuple[Collection, Cache]:
    """Open the folder, and say on standard error what was found and what was not.

    With `as_in_window` and no caption option, the captions are those last chosen for the folder in the window.
    """
    choice = CaptionChoice(
        arguments.captions,
        arguments.file_column,
        tuple(arguments.caption_column),
        arguments.names_as_text,
        arguments.no_tables,
    )
    if as_in_window and choice == CaptionChoice():
        choice = recalled_choice(arguments.folder)
    cache = Cache()
    collection = open_collection(arguments.folder, cache, progress, choice)
    report = collection.captions
    if report.question:
        raise UserError(f"{report.question} Choose with --captions, --file-column or --caption-column.")
    out = getattr(arguments, "out", None)
    if out and os.path.realpath(out) in map(os.path.realpath, report.tables):
        raise UserError(f"Will not write {out}: it holds the captions.")
    notes = [f"{report.summary(len(collection.pictures))}."]
    notes += _first_few([f"Skipped {s.file}: {s.reason}." for s in collection.skipped], len(collection.skipped))
    notes += _first_few([f"Caption not used: {row}." for row in report.unmatched], report.unmatched_count)
    print(*notes, *filter(None, [cache.trouble]), sep="\n", file=sys.stderr)
    return collection, cache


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
