"""Arrays in, clusters out. Nothing here knows of images."""
