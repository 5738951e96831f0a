"""The former names, until words.py takes the new ones."""

from msnn_gui.sources import extractor

Measure, Pixels = extractor.Extractor, extractor.Pixels
