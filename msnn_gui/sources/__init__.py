"""Kinds of similarity between images. A new one is a module that defines MEASURE, and a line in the catalogue."""
