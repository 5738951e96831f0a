"""Keep a folder's captions, so that opening it again reads no caption file unless one has changed."""

import json
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path

from xxhash import xxh3_128

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.captions.finding import NO_IMAGE, find_captions
from msnn_gui.collection.model import CaptionChoice, CaptionReport, Picture, Unmatched
from msnn_gui.collection.walk import Listing
from msnn_gui.progress import Progress, spans

_KIND = "captions-2"  # raise it when any reader would give another result for the same files


def captions_for(
    listing: Listing, pictures: Sequence[Picture], choice: CaptionChoice, cache: Cache, progress: Progress
) -> tuple[list[str], CaptionReport]:
    state = _state(listing, pictures, choice)
    stored = cache.get(_KIND, str(listing.folder))
    if state and stored and stored.startswith(state):
        report, *captions = stored[len(state) :].decode().split("\0")
        origins, unmatched, count, question, tables = json.loads(report)
        rows = tuple(Unmatched(*row) for row in unmatched)
        return captions, CaptionReport(tuple(map(tuple, origins)), rows, count, question, tuple(map(Path, tables)))
    captions, found = find_captions(listing, pictures, choice, progress)
    if state and all(row.row or row.reason == NO_IMAGE for row in found.unmatched):  # a file may be readable next time
        text = "\0".join([json.dumps(astuple(found), default=str), *captions])
        cache.put(_KIND, str(listing.folder), state + text.encode())
    return captions, found


def _state(listing: Listing, pictures: Sequence[Picture], choice: CaptionChoice) -> bytes | None:
    """A digest of all that the captions depend on, or None if it cannot be trusted."""
    if any(file not in listing.images for file in listing.unsettled):
        return None
    facts = [repr(choice), repr(listing.raw_twins), listing.chosen_stamp]
    facts += [picture.file + picture.digest for picture in pictures]
    facts += listing.texts.values()
    digest = xxh3_128()
    for start, stop in spans(len(facts), 10_000):
        digest.update("\0".join(facts[start:stop]).encode(errors="surrogatepass"))
    return digest.digest()
