"""What a picture shows, as SigLIP 2 would put it in words."""

from msnn_gui.models.runtime import load_once
from msnn_gui.models.siglip import ImageEncoder
from msnn_gui.sources.measure import ItemMeasure

MEASURE = ItemMeasure(
    "concept", 1, ImageEncoder.encode, model="concept", load=lambda p: load_once("concept", ImageEncoder, p, True)
)
