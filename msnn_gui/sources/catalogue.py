"""Every source by name. Importing this costs nothing: a source's module is loaded when it is first measured."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Source:
    name: str  # also that of its module in this package, which defines MEASURE
    title: str
    modality: str
    description: str
    prior: float = 1.0  # its weight in the refined method, before the collection itself is heard
    default: bool = True


SOURCES = {
    source.name: source
    for source in (
        Source("hsv", "Hues", "colour", "How much of each hue, saturation and brightness (HSV histogram)", 0.25),
        Source(
            "rgb", "Colour patches", "colour", "Colours, weighted by how they stand out (weighted RGB histogram)", 0.25
        ),
        Source("hough", "Lines", "shape", "The direction and position of edges (Hough histogram)", 0.12),
        Source("edges", "Edges", "shape", "The direction of edges (edge orientation histogram)", 0.12),
        Source("fourier", "Texture", "texture", "Fine and coarse detail, by direction (Fourier histogram)", 0.12),
        Source("words", "Words", "text", "The words that captions share (TF-IDF)", 1.3),
        Source("meaning", "Meaning", "text", "What the captions mean (sentence embedding)", 1.3),
        Source("subject", "Subject", "subject", "What the picture shows (DINOv2 embedding)"),
        Source("concept", "Concept", "subject", "What the picture would be called (SigLIP 2 embedding)"),
        Source(
            "regions", "Regions", "regions", "Its parts, and what they go with (Random Indexing)", 0.3, default=False
        ),
    )
}
DEFAULT_SOURCES = tuple(name for name, source in SOURCES.items() if source.default)

PRESETS = {
    "Everything": ("colour", "shape", "texture", "text", "subject", "custom"),
    "Subject": ("subject",),
    "Look": ("colour", "shape", "texture"),
    "Words": ("text",),
}


def describe(name: str) -> Source:
    """A built-in source, or else one of the user's own."""
    return SOURCES.get(name) or Source(name, name, "custom", "Your own vectors")


def preset(title: str, available: Iterable[str]) -> tuple[str, ...]:
    return tuple(name for name in available if describe(name).modality in PRESETS[title])
