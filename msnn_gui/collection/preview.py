"""What a choice of captions would give, for the user to judge before keeping it."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.captions.columns import caption_columns
from msnn_gui.collection.captions.tabular import keyed_table
from msnn_gui.collection.images.formats import TABLE_EXTENSIONS, extension
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import CaptionChoice, CaptionReport, Collection, Picture
from msnn_gui.collection.opening import open_collection
from msnn_gui.collection.tables.finding import MEANT_AS_CAPTIONS
from msnn_gui.collection.tables.keyed import column_named
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

EXAMPLES = 30


@dataclass(frozen=True)
class Columns:
    headings: list[str]
    file: int
    captions: list[int]


@dataclass(frozen=True)
class Preview:
    report: CaptionReport
    examples: list[tuple[Picture, bytes]]  # with their thumbnails; those that have captions come first
    columns: Columns | None  # of the chosen table
    tables_nearby: list[Path]
    fault: str = ""


def preview(collection: Collection, choice: CaptionChoice, cache: Cache, progress: Progress) -> Preview:
    """A fault is returned, not raised, so that the user can still see the columns and choose others."""
    nearby, columns = _tables_nearby(collection.folder), None
    try:
        if choice.file:
            table = keyed_table(choice.file, collection.folder, [p.file for p in collection.pictures], choice, progress)
            columns = Columns(table.headings, table.file_column, [])
            chosen = [column_named(table.path, table.headings, heading) for heading in choice.caption_columns]
            columns.captions.extend(chosen or caption_columns(table, was_chosen=True)[0])
        result = open_collection(collection.folder, cache, progress, choice)
        thumbnails = Thumbnails(result.folder, cache)
        shown = sorted(result.pictures, key=lambda picture: not picture.caption)[:EXAMPLES]
        return Preview(result.captions, [(picture, thumbnails.encoded(picture)) for picture in shown], columns, nearby)
    except UserError as error:
        return Preview(CaptionReport(), [], columns, nearby, str(error))


def _tables_nearby(folder: Path) -> list[Path]:
    """Data sets often keep their captions beside the folder of images. These are offered, but never read unasked."""
    found: list[Path] = []
    for place in (folder.parent, folder.parent / "annotations"):
        with suppress(OSError):
            found += [
                path
                for path in islice(place.iterdir(), 2000)
                if extension(path.name) in TABLE_EXTENSIONS and MEANT_AS_CAPTIONS.search(path.name)
            ]
    return sorted(found)[:10]
