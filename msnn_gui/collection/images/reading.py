"""Read each image once: its digest, size, metadata and thumbnail."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images import thumbnails
from msnn_gui.collection.images.decode import Unreadable, contents, decode_contents
from msnn_gui.collection.images.formats import IMAGE_EXTENSIONS, extension, starts_like_image
from msnn_gui.collection.model import Picture, Skipped
from msnn_gui.collection.walk import Listing
from msnn_gui.progress import Progress, in_order, parallel_map, spans

OnPictures = Callable[[Sequence[Picture]], None]

# A record is "digest width height metadata", or "! reason" for a skipped file, or empty for a file that is no image.
# It is kept under the file's stamp, which saves reading it, and under its digest, which saves decoding a renamed copy.
_BY_STAMP = "file-2"
_BY_DIGEST = "image-2"
_BY_FOLDER = "files-2"  # the same as by stamp, in numbered pages, since a look-up for each file is slow
_PAGE = 2000
_BATCH_SECONDS = 0.25
_SLICE = 20_000


class _Read(NamedTuple):
    record: bytes
    thumbnail: bytes | None = None  # only if it was just made
    lasting: bool = True


def read_images(
    listing: Listing, cache: Cache, progress: Progress, on_pictures: OnPictures | None = None
) -> tuple[list[Picture], dict[str, bytes], list[Skipped]]:
    """Pictures sorted by file, the metadata of each digest as JSON, and the rest. Work before a cancel is kept."""
    pictures: list[Picture] = []
    metadata: dict[str, bytes] = {}
    skipped: list[Skipped] = []

    def accept(records: Iterable[tuple[str, bytes]]) -> None:
        start = len(pictures)
        for file, record in records:
            if record.startswith(b"!"):
                skipped.append(Skipped(file, record[2:].decode()))
            elif record:
                digest, width, height, said = record.split(b" ", 3)
                pictures.append(Picture(file, digest.decode(), int(width), int(height)))
                metadata[pictures[-1].digest] = said
        if on_pictures and len(pictures) > start:
            on_pictures(pictures[start:])

    files, new = in_order(list(listing.images)), []
    known, stamps = _read_pages(listing, cache, progress), listing.images
    paged = len(known)
    for start, stop in spans(len(files), _SLICE):
        progress.check()
        unknown = [stamps[file] for file in files[start:stop] if stamps[file] not in known]
        found = zip(unknown, cache.get_many(_BY_STAMP, unknown), strict=True)
        known.update((stamp, record) for stamp, record in found if record is not None)
        accept((file, known[stamps[file]]) for file in files[start:stop] if stamps[file] in known)
        new += [file for file in files[start:stop] if stamps[file] not in known]

    batch: dict[str, _Read] = {}
    due = time.monotonic() + _BATCH_SECONDS
    try:
        for index, read in enumerate(parallel_map(partial(_read, listing, cache), new, progress, "Reading images")):
            batch[new[index]] = read
            if time.monotonic() > due or index == len(new) - 1:
                finished, batch = batch, {}
                known.update(_store(finished, listing, cache))
                accept([(file, read.record) for file, read in finished.items()])
                due = time.monotonic() + _BATCH_SECONDS
    finally:
        _store(batch, listing, cache)
    if len(known) > paged:
        _write_pages(listing, known, cache)
    if new:
        pictures.sort(key=lambda picture: picture.file)
    return pictures, metadata, skipped


def _read_pages(listing: Listing, cache: Cache, progress: Progress) -> dict[str, bytes]:
    """Records by stamp, as of the last visit."""
    known: dict[str, bytes] = {}
    for start, _ in spans(len(listing.images), _PAGE):
        progress.check()
        if page := cache.get(_BY_FOLDER, f"{start} {listing.folder}"):
            stamps, _, records = page.partition(b"\0\0")
            known.update(zip(stamps.decode(errors="surrogatepass").split("\0"), records.split(b"\0"), strict=False))
    return known


def _write_pages(listing: Listing, known: dict[str, bytes], cache: Cache) -> None:
    stamps = [stamp for stamp in listing.images.values() if stamp in known and b"\0" not in known[stamp]]
    for start, stop in spans(len(stamps), _PAGE):
        page = "\0".join(stamps[start:stop]).encode(errors="surrogatepass") + b"\0\0"
        cache.put(
            _BY_FOLDER, f"{start} {listing.folder}", page + b"\0".join(map(known.__getitem__, stamps[start:stop]))
        )


def _read(listing: Listing, cache: Cache, file: str) -> _Read:
    path = listing.folder / file
    if extension(file) not in IMAGE_EXTENSIONS:
        try:
            with path.open("rb") as stream:
                if not starts_like_image(stream.read(12)):
                    return _Read(b"")
        except OSError:
            return _Read(b"", lasting=False)
    try:
        with contents(path) as data:
            digest = thumbnails.digest_of(data)
            if record := cache.get(_BY_DIGEST, digest):
                return _Read(record)
            decoded = decode_contents(data, path, thumbnails.SIDE)
            facts = f"{digest} {decoded.width} {decoded.height} {json.dumps(decoded.metadata)}"
            return _Read(facts.encode(), thumbnails.encode(decoded.image))
    except Unreadable as error:
        return _Read(f"! {error.reason}".encode(errors="replace"), lasting=error.lasting)
    except Exception as error:  # no fault in one file may stop the folder
        return _Read(f"! it could not be read ({error!r})".encode(errors="replace"), lasting=False)


def _store(batch: dict[str, _Read], listing: Listing, cache: Cache) -> list[tuple[str, bytes]]:
    """Returns the stamps and records that will still hold next time."""
    made = [(read.record.partition(b" ")[0].decode(), read.record, read.thumbnail) for read in batch.values()]
    cache.put_many(thumbnails.KIND, [(digest, thumbnail) for digest, _, thumbnail in made if thumbnail])
    cache.put_many(_BY_DIGEST, [(digest, record) for digest, record, thumbnail in made if thumbnail])
    settled = [file for file, read in batch.items() if read.lasting and file not in listing.unsettled]
    cache.put_many(_BY_STAMP, records := [(listing.images[file], batch[file].record) for file in settled])
    return records
