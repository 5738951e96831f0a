"""From a folder to a collection."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.describing import description_of
from msnn_gui.collection.images.reading import OnPictures, read_images
from msnn_gui.collection.limits import MAX_TABLE_BYTES
from msnn_gui.collection.model import CaptionChoice, Collection, Picture, Skipped
from msnn_gui.collection.text import check_file
from msnn_gui.collection.walk import Listing, walk, with_chosen_table
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

AUTOMATIC = CaptionChoice()


@dataclass(frozen=True, eq=False)
class Scan:
    """A folder's images, before anything is read about them from other files."""

    folder: Path
    pictures: tuple[Picture, ...]  # sorted by file, without captions
    skipped: tuple[Skipped, ...]
    listing: Listing
    metadata: dict[str, bytes]  # by digest, as JSON


def open_collection(
    folder: Path,
    cache: Cache,
    progress: Progress,
    captions: CaptionChoice = AUTOMATIC,
    on_pictures: OnPictures | None = None,
) -> Collection:
    """Find the images, make the thumbnails that the cache lacks, and describe them. The folder is only read."""
    check_choice(captions)  # before the long work
    return describe_folder(read_folder(folder, cache, progress, on_pictures), captions, cache, progress)


def read_folder(folder: Path, cache: Cache, progress: Progress, on_pictures: OnPictures | None = None) -> Scan:
    """`on_pictures` is called with batches of pictures as they become ready, in no fixed order.

    Files that cannot be read are listed in the result; it is an error only if no image remains.
    """
    listing = walk(Path(os.path.realpath(folder)), progress)
    pictures, metadata, unreadable = read_images(listing, cache, progress, on_pictures)
    skipped = sorted(listing.skipped + unreadable, key=lambda entry: entry.file)
    if not pictures and skipped:
        raise UserError(f"No image in {folder} could be read ({skipped[0].file}: {skipped[0].reason}).")
    if not pictures:
        raise UserError(f"There are no images in {folder} or its subfolders.")
    return Scan(listing.folder, tuple(pictures), tuple(skipped), listing, metadata)


def describe_folder(scan: Scan, choice: CaptionChoice, cache: Cache, progress: Progress) -> Collection:
    choice = check_choice(choice)
    listing = with_chosen_table(scan.listing, choice.file)
    texts, report, fields, attached = description_of(listing, scan.pictures, scan.metadata, choice, cache, progress)
    pictures = tuple(
        Picture(p.file, p.digest, p.width, p.height, text) for p, text in zip(scan.pictures, texts, strict=True)
    )
    return Collection(
        scan.folder, pictures, scan.skipped, report, choice, listing.raw_twins, fields, attached, listing.fingerprint()
    )


def check_choice(choice: CaptionChoice) -> CaptionChoice:
    """The choice with its file's full path. Raises `UserError` at once if a file that was just chosen is no use."""
    if not choice.file or choice.is_recalled:
        return choice
    check_file(choice.file, MAX_TABLE_BYTES)
    return replace(choice, file=choice.file.absolute())
