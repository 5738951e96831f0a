"""Pictures that are blurred, dark, blown out, blank, tiny or cut short."""

import numpy as np

from msnn_gui.collection.images.decode import contents
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.explore.review.sketches import Sketches

REASONS = ("cut short", "blank", "tiny", "dark", "blown out", "blurred")  # a picture gets the first that applies


def poor_pictures(collection: Collection, sketches: Sketches) -> dict[int, str]:
    """The reason for each. Size, focus and a white ground are judged against what is usual in the folder."""
    darkest, highlights, brightest = sketches["levels"].astype(int).T
    side = np.sqrt([picture.width * picture.height for picture in collection.pictures])
    usual_side, focus = np.median(side), sketches["sharpness"]
    blurred = focus < np.clip(np.median(focus) - 0.48, 0.25, 0.52)

    # Paper and studio white are clipped too, but nothing else in those pictures is.
    clipped, white = sketches["clipped"], sketches["white"]
    tinted = (clipped - white) / np.maximum(1 - white, 1e-3)
    on_white = sketches["white_edge"] >= 0.92
    burnt = (clipped > 0.3) & (tinted > 0.08) & ~on_white
    washed = (clipped > 0.15) & (tinted > 0.02) & (darkest > 110) & ~(on_white & (on_white.mean() > 0.25))
    tests = (
        _cut_short(collection, sketches, blurred),
        (brightest - darkest <= 6) & (focus < 0.25),
        (side < min(100, usual_side / 2.5)) | (side < min(256, usual_side / 8)),
        (highlights < 68) & (brightest < 100),  # stars, or a lit subject on black, are brighter than this
        (burnt | washed) & (sketches["flat"] < 0.55),
        blurred,
    )
    reasons = np.select(tests, range(len(REASONS)), -1)
    return {
        image: reason
        for number, reason in enumerate(REASONS)
        for image in np.flatnonzero((reasons == number) & sketches["readable"]).tolist()
    }


def _cut_short(collection: Collection, sketches: Sketches, blurred: np.ndarray) -> np.ndarray:
    """What is missing from a JPEG decodes as mid grey, or if it is progressive, as a blur."""
    grey = sketches["grey"]
    edges = np.stack([grey[:, 0], grey[:, -1], grey[:, :, 0], grey[:, :, -1]], axis=1)
    suspect = blurred | (np.abs(edges.astype(np.int16) - 128).max(axis=2).min(axis=1) <= 2)
    for image in np.flatnonzero(suspect):
        try:
            with contents(collection.folder / collection.pictures[image].file) as data:
                suspect[image] = _is_unfinished_jpeg(data)
        except UserError:
            suspect[image] = False
    return suspect


def _is_unfinished_jpeg(data: bytes) -> bool:
    if not data.startswith(b"\xff\xd8"):
        return False
    at = 2
    while data[at : at + 1] == b"\xff" and data[at + 1 : at + 2] != b"\xda":  # past any preview, which has its own end
        at += 2 + int.from_bytes(data[at + 2 : at + 4])
    return data.find(b"\xff\xd9", at) < 0
