"""From image files to pixels and thumbnails."""
