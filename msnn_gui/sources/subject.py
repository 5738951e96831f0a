"""What a picture shows, as DINOv2 sees it."""

from msnn_gui.sources.extractor import Embedding

EXTRACTOR = Embedding("subject", 2, model="subject")
