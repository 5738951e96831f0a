"""From a folder to a collection."""

import os
from dataclasses import replace
from pathlib import Path

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.captions.cached import captions_for
from msnn_gui.collection.images.reading import OnPictures, read_images
from msnn_gui.collection.limits import MAX_TABLE_BYTES
from msnn_gui.collection.model import CaptionChoice, Collection, Picture
from msnn_gui.collection.text import check_file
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
    """Find the images, make the thumbnails that the cache lacks, and find the captions. The folder is only read.

    `on_pictures` is called with batches of pictures as they become ready: in no fixed order, and without their final
    captions. Files that cannot be read are listed in the result; it is an error only if no image remains.
    """
    if captions.file and not captions.is_recalled:
        check_file(captions.file, MAX_TABLE_BYTES)  # before the long work
        captions = replace(captions, file=captions.file.absolute())
    listing = walk(Path(os.path.realpath(folder)), progress, captions.file)
    pictures, unreadable = read_images(listing, cache, progress, on_pictures)
    skipped = sorted(listing.skipped + unreadable, key=lambda entry: entry.file)
    if not pictures and skipped:
        raise UserError(f"No image in {folder} could be read ({skipped[0].file}: {skipped[0].reason}).")
    if not pictures:
        raise UserError(f"There are no images in {folder} or its subfolders.")
    texts, report = captions_for(listing, pictures, captions, cache, progress)
    captioned = (Picture(p.file, p.digest, p.width, p.height, text) for p, text in zip(pictures, texts, strict=True))
    return Collection(
        listing.folder, tuple(captioned), tuple(skipped), report, captions, listing.raw_twins, listing.fingerprint()
    )
