"""A folder's captions and fields, kept so that opening it again reads no file unless one has changed."""

import io
import json
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_128

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.captions.finding import NO_IMAGE, find_captions
from msnn_gui.collection.fields.gathering import gathered_fields
from msnn_gui.collection.fields.table import Field, FieldTable, Flaw
from msnn_gui.collection.images.formats import without_extension
from msnn_gui.collection.model import CaptionChoice, CaptionReport, Picture, Unmatched
from msnn_gui.collection.walk import Listing
from msnn_gui.progress import Progress, spans

_KIND = "description-1"  # raise it when any reader would give another result for the same files
_LASTING = (NO_IMAGE, "no row", "none of", "line ", "it is not", "it is empty")  # unlike a failure to read


class Description(NamedTuple):
    captions: list[str]
    report: CaptionReport
    fields: FieldTable
    attached: dict[str, list[str]]  # by an image's file: its companions


def description_of(
    listing: Listing,
    pictures: Sequence[Picture],
    metadata: dict[str, bytes],
    choice: CaptionChoice,
    cache: Cache,
    progress: Progress,
) -> Description:
    state = _state(listing, pictures, choice)
    if state and (stored := cache.get_large(_KIND, state)):
        return _unpacked(stored, len(pictures))
    files = [picture.file for picture in pictures]
    found = find_captions(listing, files, [json.loads(metadata[p.digest]) for p in pictures], choice, progress)
    fields = gathered_fields(listing, pictures, found.metadata, found.tables, progress)
    description = Description(found.captions, found.report, fields, _attached(listing, files, found.sidecars))
    if state and all(
        row.row or row.reason.startswith(_LASTING) for row in found.report.unmatched
    ):  # else try again next time
        cache.put_large(_KIND, state, _packed(description))
    return description


def _attached(listing: Listing, files: list[str], sidecars: dict[int, list[str]]) -> dict[str, list[str]]:
    videos: dict[str, list[str]] = {}
    for video in sorted(listing.videos):
        videos.setdefault(without_extension(video), []).append(video)
    attached = {}
    for image, file in enumerate(files):
        companions = [*sidecars.get(image, ()), *videos.get(without_extension(file), ()), *videos.get(file, ())]
        if companions := companions + ([listing.raw_twins[file]] if file in listing.raw_twins else []):
            attached[file] = companions
    return attached


def _state(listing: Listing, pictures: Sequence[Picture], choice: CaptionChoice) -> str | None:
    """A digest of all that the description depends on, or None if it cannot be trusted."""
    if any(file not in listing.images for file in listing.unsettled):
        return None
    facts = [str(listing.folder), repr(choice), repr(listing.raw_twins), listing.chosen_stamp, *listing.videos]
    facts += [picture.file + picture.digest for picture in pictures]
    facts += listing.texts.values()
    digest = xxh3_128()
    for start, stop in spans(len(facts), 10_000):
        digest.update("\0".join(facts[start:stop]).encode(errors="surrogatepass"))
    return digest.hexdigest()


def _packed(description: Description) -> bytes:
    """A line of JSON for each part, since one long call to the parser would stall the window."""
    captions, report, table, attached = description
    fields = [*table, *(field for field in table.flawed if field.name not in table)]
    stream = io.BytesIO()
    for part in (captions, astuple(report), attached, table.columns, len(fields)):
        stream.write(json.dumps(part, default=str).encode() + b"\n")
    for field in fields:
        stream.write(json.dumps([field.name, field.kind, field.values, list(field.flaws.items())]).encode() + b"\n")
        for array in (field.images, field.codes, field.bounds):
            np.save(stream, array)
    return stream.getvalue()


def _unpacked(data: bytes, size: int) -> Description:
    stream = io.BytesIO(data)
    captions, report, attached, columns, count = (json.loads(stream.readline()) for _ in range(5))
    fields = []
    for _ in range(count):
        name, kind, values, flaws = json.loads(stream.readline())
        images, codes, bounds = (np.load(stream) for _ in range(3))
        fields.append(Field(name, kind, size, values, images, codes, bounds, {n: Flaw(*flaw) for n, flaw in flaws}))
    origins, unmatched, unmatched_count, question, tables = report
    rows = tuple(Unmatched(*row) for row in unmatched)
    report = CaptionReport(tuple(map(tuple, origins)), rows, unmatched_count, question, tuple(map(Path, tables)))
    return Description(captions, report, FieldTable(fields, columns), attached)
