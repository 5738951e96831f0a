"""From a folder to a collection."""

import csv
from dataclasses import replace
from pathlib import Path

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import CaptionChoice, Collection
from msnn_gui.collection.reading import OnPictures, read_images
from msnn_gui.collection.walk import walk
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

AUTOMATIC = CaptionChoice()


def open_collection(
    folder: Path,
    cache: Cache,
    progress: Progress,
    captions: CaptionChoice = AUTOMATIC,
    on_pictures: OnPictures | None = None,
) -> Collection:
    listing = walk(Path(folder).resolve(), progress)
    pictures, skipped = read_images(listing, cache, progress, on_pictures)
    if not pictures:
        raise UserError(f"There are no images in {folder}.")
    table = captions.file or listing.folder / "captions.csv"
    texts = {row[0]: row[1] for row in csv.reader(table.open())} if table.exists() else {}
    pictures = [replace(picture, caption=texts.get(picture.file, "")) for picture in pictures]
    return Collection(listing.folder, tuple(pictures), tuple(skipped + listing.skipped))
