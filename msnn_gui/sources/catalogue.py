"""Every source by name. Importing this costs nothing: a source's module is loaded when it is first used."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

PIXELS, TEXT = "pixels", "text"


@dataclass(frozen=True)
class Modality:
    title: str  # as on a chip
    light: str  # its colour as text on a light ground
    dark: str


@dataclass(frozen=True)
class Source:
    name: str  # also that of its module in this package
    title: str
    modality: str
    description: str
    default: bool = True
    asked_by: tuple[str, ...] = (PIXELS,)  # what from outside the collection it can be compared with


MODALITIES = {
    "subject": Modality("Subject", "#7038c9", "#c4a3ff"),
    "text": Modality("Words", "#0f63b8", "#7dbcff"),
    "colour": Modality("Colour", "#b8265c", "#ff8fb4"),
    "shape": Modality("Shape", "#985400", "#f5b562"),
    "texture": Modality("Texture", "#4f7000", "#b3d465"),
    "regions": Modality("Regions", "#00736b", "#5cd6c8"),
    "time": Modality("Time", "#b23a12", "#ffa07f"),
    "place": Modality("Place", "#14753a", "#7fdc9c"),
    "field": Modality("Field", "#9c2d9c", "#ee9cee"),
    "custom": Modality("Your own", "#555d6e", "#b4bccc"),
}
SOURCES: dict[str, Source] = {}


def add(source: Source, colours: tuple[str, str] = ("#555d6e", "#b4bccc")) -> None:
    """`colours`, on a light and on a dark ground, are for a modality that no other source has."""
    SOURCES[source.name] = source
    MODALITIES.setdefault(source.modality, Modality(source.modality.capitalize(), *colours))


add(Source("hsv", "Hues", "colour", "How much of each hue, saturation and brightness (HSV histogram)"))
add(Source("rgb", "Colour patches", "colour", "Colours, weighted by how they stand out (weighted RGB histogram)"))
add(Source("hough", "Lines", "shape", "The direction and position of edges (Hough histogram)"))
add(Source("edges", "Edges", "shape", "The direction of edges (edge orientation histogram)"))
add(Source("fourier", "Texture", "texture", "Fine and coarse detail, by direction (Fourier histogram)"))
add(Source("words", "Words", "text", "The words that captions share (TF-IDF)", asked_by=(TEXT,)))
add(Source("meaning", "Meaning", "text", "What the captions mean (sentence embedding)", asked_by=(TEXT,)))
add(Source("subject", "Subject", "subject", "What the picture shows (DINOv2 embedding)"))
add(Source("concept", "Concept", "subject", "What the picture would be called (SigLIP 2)", asked_by=(PIXELS, TEXT)))
add(
    Source(
        "regions",
        "Regions",
        "regions",
        "Its parts, and what they go with (Random Indexing)",
        default=False,
        asked_by=(),
    )
)
add(Source("time", "Time", "time", "When it was taken", default=False, asked_by=()))
add(Source("place", "Place", "place", "Where it was taken", default=False, asked_by=()))

DEFAULT_SOURCES = tuple(name for name, source in SOURCES.items() if source.default)
FIELD_PREFIX = "field:"  # a field of the collection as a source, such as "field:price"

PRESETS = {  # the modalities of each; with none, every default source
    "Everything": (),
    "Subject": ("subject",),
    "Look": ("colour", "shape", "texture"),
    "Words": ("text",),
    "Events": ("time", "place"),
}


def describe(name: str) -> Source:
    """A built-in source, a field, or else one of the user's own."""
    if name.startswith(FIELD_PREFIX):
        title = name.removeprefix(FIELD_PREFIX)
        return Source(name, title, "field", f"The field {title}", default=False, asked_by=())
    return SOURCES.get(name) or Source(name, name, "custom", "Your own vectors", asked_by=())


def modalities_of(sources: Iterable[str]) -> tuple[str, ...]:
    """Each once, in the order of the sources."""
    return tuple(dict.fromkeys(describe(name).modality for name in sources))


def own_names(paths: Iterable[Path | str]) -> list[str]:
    """The source's name for each file of vectors."""
    names: list[str] = []
    for path in paths:
        name = Path(path).stem.replace(FIELD_PREFIX, "field ")
        while name in SOURCES or name in names:
            name += "+"
        names.append(name)
    return names


def preset(title: str, available: Iterable[str]) -> tuple[str, ...]:
    modalities = PRESETS[title]
    return tuple(
        one.name for one in map(describe, available) if (one.modality in modalities if modalities else one.default)
    )
