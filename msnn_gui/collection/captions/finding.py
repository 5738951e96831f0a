"""Give each image the best caption on offer: from a table, else from a file beside it, else from inside it."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msnn_gui.collection.captions.sidecars import Sidecars, read_sidecars
from msnn_gui.collection.captions.tabular import (
    TableCaptions,
    found_tables,
    keyed_table,
    read_captions,
    without_conflicts,
)
from msnn_gui.collection.images.formats import extension, without_extension
from msnn_gui.collection.model import CaptionChoice, CaptionReport, Picture, Unmatched
from msnn_gui.collection.text import BadFile, joined
from msnn_gui.collection.walk import Listing
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

NO_IMAGE = "no image has this name"

_MOST_LISTED = 5000
_PAPERWORK = re.compile(r"(^|/)(readme|licen[cs]es?|copying|credits|attributions?|classes)\.txt$", re.IGNORECASE)
_ALBUM = "metadata.json"  # Google Takeout's
_CAMERA_WORDS = frozenset(["img", "image", "dsc", "dscn", "dscf", "dcim", "pxl", "pict", "copy", "edited"])


def find_captions(
    listing: Listing, pictures: Sequence[Picture], choice: CaptionChoice, progress: Progress
) -> tuple[list[str], CaptionReport]:
    """`pictures` carry their embedded captions. Only a fault in what the user chose raises `UserError`."""
    files = [picture.file for picture in pictures]
    sidecars = read_sidecars(listing, files, progress)
    unclaimed = {file for file in listing.texts if file not in sidecars.claimed and not _PAPERWORK.search(file)}
    tables, problems = _tables(listing.folder, unclaimed, files, choice, progress, may_guess=not sidecars.captions)
    usable, question = without_conflicts(tables)

    said = {image: (p.caption, "the images' own metadata") for image, p in enumerate(pictures) if p.caption}
    said |= {image: (caption, f".{kind} files") for image, (caption, kind) in sidecars.captions.items()}
    for table in reversed(usable):
        origin = table.name if len(usable) <= 3 else f"{len(usable):,} tables"
        said |= {image: (caption, origin) for image, caption in table.captions.items()}
    if choice.use_names:
        for image, file in enumerate(files):
            caption, origin = said.get(image, ("", "file and folder names"))
            if caption := joined([caption, words_in_name(file)]):
                said[image] = caption, origin

    unmatched = problems + sidecars.problems + [row for table in usable for row in table.unmatched]
    unmatched += _orphans(unclaimed - {row.source for row in problems} - {table.name for table in tables}, sidecars)
    report = CaptionReport(
        origins=tuple(Counter(origin for _, origin in said.values()).most_common()),
        unmatched=tuple(unmatched[:_MOST_LISTED]),
        unmatched_count=len(unmatched),
        question=question,
        tables=tuple(table.path for table in tables),
    )
    return [said[image][0] if image in said else "" for image in range(len(files))], report


def _tables(
    folder: Path, texts: set[str], files: list[str], choice: CaptionChoice, progress: Progress, may_guess: bool
) -> tuple[list[TableCaptions], list[Unmatched]]:
    stale = []
    if choice.file:
        try:
            table = keyed_table(choice.file, folder, files, choice, progress)
            return [read_captions(table, choice.file.name, choice, progress)], []
        except BadFile as error:
            if not choice.is_recalled:
                raise
            stale, choice = [Unmatched(str(choice.file), 0, "", error.reason)], CaptionChoice()
    tables, problems = found_tables([] if choice.ignore_tables else texts, folder, files, choice, progress, may_guess)
    if not tables and (choice.file_column or choice.caption_columns):
        raise UserError(f"No table of captions in {folder} has the columns that were asked for.")
    return tables, stale + problems


def words_in_name(file: str) -> str:
    """`Trips/RomeColosseum_IMG_0042.jpg` says `Trips Rome Colosseum`."""
    words = re.split(r"[\s\d_/.,()\[\]+~-]+|(?<=[a-z])(?=[A-Z])", without_extension(file))
    return " ".join(word for word in words if word.lower() not in _CAMERA_WORDS and (len(word) > 1 or word > "~"))


def _orphans(files: set[str], sidecars: Sidecars) -> list[Unmatched]:
    """Files of a kind that holds captions in this folder, whose image is missing."""
    kinds = {kind for _, kind in sidecars.captions.values()}
    orphans = [file for file in sorted(files) if extension(file) in kinds and Path(file).name != _ALBUM]
    return [Unmatched(file, 0, "", NO_IMAGE) for file in orphans]
