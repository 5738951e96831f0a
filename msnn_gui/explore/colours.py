"""Colours as people name them, and the palette that some images share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_HUES = ("red", "orange", "yellow", "green", "teal", "blue", "purple", "pink")
COLOURS = ("black", "grey", "white", "brown", "beige", *_HUES)
_HUE_ENDS = (14, 42, 66, 160, 188, 255, 300, 342)  # degrees, where each colour from red to pink ends
_SIDE = 32


@dataclass(frozen=True)
class Swatch:
    name: str
    rgb: tuple[int, int, int]
    share: float


def colour_shares(pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """The share of the image in each of `COLOURS`."""
    return (np.bincount(_classified(_sampled(pixels)), minlength=len(COLOURS)) / _SIDE**2).astype(np.float32)


def palette(images: Sequence[NDArray[np.uint8]]) -> list[Swatch]:
    """The main colours of these images, largest first, each in its average shade."""
    if not images:
        return []
    rgb = np.concatenate([_sampled(pixels) for pixels in images])
    named = _classified(rgb)
    shares = np.bincount(named) / len(named)
    main = [colour for colour in np.argsort(-shares)[:6] if shares[colour] >= 0.04]
    return [Swatch(COLOURS[c], tuple(rgb[named == c].mean(axis=0).astype(int).tolist()), shares[c]) for c in main]


def _sampled(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    return np.asarray(Image.fromarray(pixels).resize((_SIDE, _SIDE), Image.Resampling.NEAREST)).reshape(-1, 3)


def _classified(rgb: NDArray[np.uint8]) -> NDArray[np.intp]:
    hue, saturation, value = np.asarray(Image.fromarray(rgb[None]).convert("HSV"))[0].T / 255
    hue *= 360
    warm = (hue > 10) & (hue < 55)
    rules = {
        "black": value < 0.17,
        "white": (saturation < 0.14) & (value > 0.8),
        "grey": (saturation < 0.14) | (saturation * value < 0.07),
        "brown": warm & (value < 0.62),
        "beige": warm & (saturation < 0.45),
        "pink": ((hue <= 10) | (hue > 342)) & (saturation < 0.45) & (value > 0.65),
    }
    by_hue = COLOURS.index("red") + np.searchsorted(_HUE_ENDS, hue) % len(_HUE_ENDS)
    return np.select(list(rules.values()), [COLOURS.index(name) for name in rules], by_hue)
