"""Whether two thumbnails show one photo, though toned, turned, mirrored or cropped."""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 48
SCALES = (1.0, 0.94, 0.88, 0.82, 0.76, 0.7, 0.65, 0.6, 0.55, 0.5)  # of the largest crop with the other's shape
ALIKE = 0.7  # the correlation of their detail


def same_photo(one: bytes, other: bytes) -> bool:
    return one == other or resemblance(one, other, enough=ALIKE) >= ALIKE


def resemblance(one: bytes, other: bytes, enough: float = 1.0) -> float:
    """The best correlation between the detail of either and that of a part of the other."""
    import cv2

    first, second = (np.asarray(Image.open(io.BytesIO(each)).convert("L"), np.float32) for each in (one, other))

    def detail(grey: NDArray[np.float32], scale: float) -> NDArray[np.float32]:
        size = [max(round(side * scale), 1) for side in grey.shape[::-1]]
        small = cv2.resize(grey, size, interpolation=cv2.INTER_AREA)
        return np.asarray(cv2.GaussianBlur(small, (0, 0), 0.8) - cv2.GaussianBlur(small, (0, 0), 2.5))

    turned = [np.rot90(second, turns) for turns in (1, 2, 3)] + [second[:, ::-1]]
    trials = [(first, second, SCALES), *((first, each, SCALES[:1]) for each in turned), (second, first, SCALES)]
    best = 0.0
    for whole, part, scales in trials:
        within = detail(whole, SIDE / max(whole.shape))
        fit = min(within.shape[0] / part.shape[0], within.shape[1] / part.shape[1])
        for scale in scales:
            sought = detail(np.ascontiguousarray(part), fit * scale)
            if min(sought.std(), within.std()) > 0.05 and sought.size >= within.size / 5:
                best = max(best, float(cv2.matchTemplate(within, sought, cv2.TM_CCOEFF_NORMED).max()))
            if best >= enough:
                return best
    return best
