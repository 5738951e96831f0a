"""Names for clusters that only their colours hold together."""

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from msnn_gui.clustering.result import Indices
from msnn_gui.explore.colours import COLOURS, colour_shares
from msnn_gui.explore.naming.caption_words import sample

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

LEAST_SHARE = 0.3
# Never a bare "Black" or "Brown", which would be read as being about the people in the pictures.
_NAMES = {
    "black": "low-light pictures",
    "white": "bright pictures",
    "grey": "muted colours",
    "brown": "earthy colours",
    "beige": "earthy colours",
    "orange": "warm colours",
    "yellow": "warm colours",
    "red": "warm colours",
}


class ColourNames:
    """Compares a colour source's vectors with its vectors for plain swatches, so no picture is decoded."""

    def __init__(self, analysis: "Analysis", source: str) -> None:
        self._rows = analysis.view(source).rows
        levels = (42, 128, 213)
        swatches = [Image.new("HSV", (8, 8), hsv).convert("RGB") for hsv in product(range(10, 256, 21), levels, levels)]
        pixels = [np.asarray(swatch) for swatch in swatches]
        views = (analysis.query(source, pixels=each) for each in pixels)
        self._swatches = np.vstack([view.rows for view in views if view is not None])
        named = [_NAMES.get(colour, f"shades of {colour}") for colour in COLOURS]
        self._names = sorted(set(named))
        self._owners = np.array([colour_shares(each) for each in pixels]) @ np.equal.outer(named, self._names)

    def __call__(self, sets: Sequence[Indices]) -> list[list[str]]:
        """For each set, best first, the names that fit it."""
        shares = np.array([np.square(self._rows[sample(members)]).mean(axis=0) for members in sets])
        shares = shares @ self._swatches.T @ self._owners
        shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)
        return [[self._names[n] for n in np.argsort(-row)[:2] if row[n] >= LEAST_SHARE] for row in shares]
