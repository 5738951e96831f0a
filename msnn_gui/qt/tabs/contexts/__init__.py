"""The Contexts tab. Whatever needs OpenCV, SciPy or numba is imported in a worker, so that it opens at once."""
