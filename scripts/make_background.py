"""Compute SigLIP 2's mean vector over unrelated pictures: what all its image vectors have in common.

    apt-get install mate-backgrounds lomiri-wallpapers-16.04 lomiri-wallpapers-20.04 opencv-doc tuxpaint-stamps-default
    python scripts/make_background.py /usr/share
"""

import sys
from pathlib import Path

import numpy as np

from msnn_gui.collection.images.thumbnails import thumbnail_of
from msnn_gui.models import siglip
from msnn_gui.models.inference import encode_images
from msnn_gui.progress import Progress

PATTERNS = ["backgrounds/**/*.jpg", "doc/opencv-doc/examples/data/*[a-z].jpg", "tuxpaint/stamps/[afhptv]*/**/*.png"]
MOST = 40  # of each: scenery, assorted photos, and objects


def main():
    files = []
    for pattern in PATTERNS:
        found = sorted(path for path in Path(sys.argv[1]).glob(pattern) if "cartoon" not in path.parts)
        files += found[:: 1 + len(found) // MOST]
    vectors = encode_images("concept", [*map(thumbnail_of, files)], Progress())
    np.save(siglip.BACKGROUND_FILE, vectors.mean(axis=0))
    print(len(files), "pictures")


if __name__ == "__main__":
    main()
