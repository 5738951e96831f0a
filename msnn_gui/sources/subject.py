"""What a picture shows, as DINOv2 sees it."""

from msnn_gui.models.dino import load_dino
from msnn_gui.sources.measure import ItemMeasure

MEASURE = ItemMeasure("subject", 1, lambda dino, pixels: dino.encode(pixels)[0], model="subject", load=load_dino)
