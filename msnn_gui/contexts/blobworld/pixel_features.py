"""Blobworld's description of each pixel: colour and texture, at a scale that the pixel chooses.

Carson, Belongie, Greenspan and Malik (2002). Texture comes from the second moment matrix of the lightness gradient
in a Gaussian window. The window grows until polarity, the degree to which the gradients point one way, settles.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.compiled import kernel

Floats = NDArray[np.float32]

SCALES = tuple(step / 2 for step in range(8))  # the window's standard deviation, in pixels
SETTLED = 0.02  # polarity has settled when the next scale changes it by less than this
FLAT = 0.02  # below this contrast there is no texture to find a scale for
DIRECTIONS = 8
_GRADIENT_UNIT = 25.0  # L* per pixel that counts as a gradient of 1
_ANGLES = np.arange(DIRECTIONS) * np.pi / DIRECTIONS
_COSINES, _SINES = np.cos(_ANGLES).astype(np.float32), np.sin(_ANGLES).astype(np.float32)


def to_lab(pixels: NDArray[np.uint8]) -> Floats:
    return np.asarray(cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), np.float32)


def pixel_features(lab: Floats) -> Floats:
    """Six planes: smoothed L*, a* and b*, then contrast x anisotropy, contrast x polarity and contrast.

    They have half the rows and columns: gradients are taken at every pixel, but what a window measures varies slowly.
    Anisotropy and polarity mean nothing where there is no contrast, which is why they are multiplied by it.
    """
    dy, dx = np.gradient(lab[..., 0] / np.float32(_GRADIENT_UNIT))
    planes = _pooled(lab, dx, dy)
    features = np.empty((len(SCALES), *planes.shape[:2], 6), np.float32)
    polarity = np.empty(features.shape[:3], np.float32)
    for step, scale in enumerate(SCALES):
        _measure(_blur(planes, scale / 2), features[step], polarity[step])
        polarity[step] = _blur(polarity[step], scale)
    return _at_settled_scale(features, polarity)


def _blur(planes: Floats, sigma: float) -> Floats:
    if sigma == 0:
        return planes
    size = 2 * int(np.ceil(2 * sigma)) + 1
    return np.asarray(cv2.GaussianBlur(planes, (size, size), sigma), np.float32)


@kernel
def _pooled(lab: Floats, dx: Floats, dy: Floats) -> Floats:
    """The means over 2 x 2 pixels of colour, the gradient, its second moments and its size along each direction."""
    planes = np.zeros((len(lab) // 2, lab.shape[1] // 2, 8 + DIRECTIONS), np.float32)
    for y in range(2 * planes.shape[0]):
        for x in range(2 * planes.shape[1]):
            u, v = dx[y, x], dy[y, x]
            for plane, value in enumerate((lab[y, x, 0], lab[y, x, 1], lab[y, x, 2], u, v, u * u, u * v, v * v)):
                planes[y // 2, x // 2, plane] += value
            for direction in range(DIRECTIONS):
                planes[y // 2, x // 2, 8 + direction] += abs(u * _COSINES[direction] + v * _SINES[direction])
    return planes * np.float32(0.25)


@kernel
def _measure(windows: Floats, features: Floats, polarities: Floats) -> None:
    for y in range(windows.shape[0]):
        for x in range(windows.shape[1]):
            window = windows[y, x]
            xx, xy, yy = window[5], window[6], window[7]
            total = xx + yy
            gap = np.sqrt((xx - yy) ** 2 + 4 * xy * xy) + 1e-12  # between the two eigenvalues
            # The dominant direction n, by the half-angle formulas, with its angle in [0, pi].
            cosine = np.sqrt(max(0.0, 0.5 + 0.5 * (xx - yy) / gap))
            sine = np.sqrt(max(0.0, 1 - cosine * cosine))
            if xy < 0:
                cosine = -cosine
            # Polarity is |mean of gradient . n| / mean of |gradient . n|. The divisor was blurred for a few fixed
            # directions, and is interpolated, so that no pixel needs a window of its own.
            turn = DIRECTIONS * 0.5 * (1 - cosine / (abs(cosine) + sine))
            below = min(int(turn), DIRECTIONS - 1)
            share = turn - below
            flow = (1 - share) * window[8 + below] + share * window[8 + (below + 1) % DIRECTIONS]
            polarity = min(1.0, abs(window[3] * cosine + window[4] * sine) / (flow + 1e-9))
            contrast = 2 * np.sqrt(total)
            anisotropy = min(1.0, 2 * gap / (total + gap))
            polarities[y, x] = polarity
            for channel in range(3):
                features[y, x, channel] = window[channel]
            features[y, x, 3] = anisotropy * contrast
            features[y, x, 4] = polarity * contrast
            features[y, x, 5] = contrast


@kernel
def _at_settled_scale(features: Floats, polarity: Floats) -> Floats:
    scales, rows, columns, count = features.shape
    chosen = np.empty((count, rows, columns), np.float32)
    for y in range(rows):
        for x in range(columns):
            step = 0
            if features[scales // 2, y, x, 5] >= FLAT:
                step = 2  # smaller windows hold about one gradient, whose polarity is 1 whatever the texture
                while step < scales - 1 and abs(polarity[step, y, x] - polarity[step - 1, y, x]) >= SETTLED:
                    step += 1
            for channel in range(count):
                chosen[channel, y, x] = features[step, y, x, channel]
    return chosen
