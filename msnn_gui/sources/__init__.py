"""Kinds of similarity between images. A new one is a module that defines EXTRACTOR, and a line in the catalogue."""
