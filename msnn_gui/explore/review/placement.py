"""Where one picture lies within another, judged from their sketches.

A warp is a 3 × 3 affine matrix from the inner picture to the outer, each measured from 0 to 1 across and down.
"""

from contextlib import suppress
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.view import Floats
from msnn_gui.explore.review.sketches import SIDE
from msnn_gui.progress import Progress, parallel_map, spans

WAVES = 7  # cosines across and down by which windows are compared
# Along either side: (start, length).
WINDOWS = np.array([(start / 20, length / 10) for length in range(10, 5, -1) for start in range(21 - 2 * length)])
TILTS = (0, -6, 6, -13, 13)  # degrees
LEAST_ROUGH = 0.7  # correlation, for a window to be worth fitting
LEAST_FIT = 0.55


class Placement(NamedTuple):
    outer: int
    inner: int
    warp: np.ndarray
    fit: float  # the correlation of the sketches' shapes
    closeness: float  # and of their finest detail in the better parts, which a watermark leaves alone


def place(greys: NDArray[np.uint8], pairs: np.ndarray, progress: Progress) -> list[Placement]:
    """The pairs that can be laid over each other."""
    both = np.concatenate([pairs, pairs[:, ::-1]])
    order = np.argsort(both[:, 0], kind="stable")
    scores, choices = np.zeros(len(both), np.float32), np.zeros(len(both), np.intp)

    def search(span: tuple[int, int]) -> None:
        rows = order[slice(*span)]
        scores[rows], choices[rows] = _best_windows(greys, both[rows])

    list(parallel_map(search, spans(len(both), 400), progress, "Looking for variants"))
    better = np.arange(len(pairs)) + len(pairs) * scores.reshape(2, -1).argmax(axis=0)
    better = better[scores[better] >= LEAST_ROUGH]

    def fit(span: tuple[int, int]) -> list[Placement]:
        return [
            _fitted(greys, int(both[row, 0]), int(both[row, 1]), _warp(choices[row])) for row in better[slice(*span)]
        ]

    found = parallel_map(fit, spans(len(better), 100), progress, "Lining up look-alikes")
    return [placement for batch in found for placement in batch if placement.fit >= LEAST_FIT]


def spectra(greys: NDArray[np.uint8], waves: int) -> Floats:
    """The lowest cosine terms, weighted so that fine ones count as much as coarse ones and brightness not at all."""
    basis = _cosines(0, 1, waves)
    return basis @ greys.astype(np.float32) @ basis.T * _weights(waves)


def refined(outer: NDArray[Any], inner: NDArray[Any], warp: np.ndarray, width: float) -> tuple[float, np.ndarray]:
    """The correlation and the warp after Evangelidis and Psarakis's ECC alignment; 0 if it diverges."""
    moved, still = _middles(outer, inner, warp, width, 0.07)
    with suppress(cv2.error):
        stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 6, 0.003)
        fit, step = cv2.findTransformECC(still, moved, np.eye(2, 3, dtype=np.float32), cv2.MOTION_AFFINE, stop, None, 1)  # type: ignore[call-overload]
        frame = _to_pixels(inner.shape)
        frame[:2, 2] -= np.subtract(inner.shape, still.shape)[::-1] / 2
        return fit, warp @ np.linalg.solve(frame, np.vstack([step, (0, 0, 1)]) @ frame)
    return 0, warp


def closeness(outer: NDArray[Any], inner: NDArray[Any], warp: np.ndarray, width: float) -> float:
    """The local correlation of detail that the best third of the picture reaches."""
    one, other = _middles(outer, inner, warp, width, 0.12)
    energy, error = (cv2.blur(each, (5, 5)) for each in (one * one + other * other, np.square(one - other)))
    busy = energy > 0.1 * cv2.mean(energy)[0]
    local = 1 - error[busy] / energy[busy]
    return float(np.partition(local, at := 2 * len(local) // 3)[at]) if len(local) else 0


def laid_over(outer: NDArray[Any], shape: tuple[int, ...], warp: np.ndarray) -> NDArray[Any]:
    """The outer picture in the frame of an inner one of that shape."""
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(outer, in_pixels(warp, outer.shape, shape), shape[1::-1], None, flags, cv2.BORDER_REPLICATE)


def in_pixels(warp: np.ndarray, outer_shape: tuple[int, ...], inner_shape: tuple[int, ...]) -> Floats:
    """As OpenCV takes it."""
    return (_to_pixels(outer_shape) @ warp @ np.linalg.inv(_to_pixels(inner_shape)))[:2].astype(np.float32)


def detail(grey: NDArray[Any], fine: float, coarse: float) -> Floats:
    """A difference of Gaussians."""
    values = grey.astype(np.float32)
    return np.subtract(cv2.GaussianBlur(values, (0, 0), fine), cv2.GaussianBlur(values, (0, 0), coarse))


def _fitted(greys: NDArray[np.uint8], outer: int, inner: int, warp: np.ndarray) -> Placement:
    fit, warp = refined(greys[outer], greys[inner], warp, 0.9)
    if fit >= LEAST_FIT and abs(np.linalg.det(warp)) > 1:
        outer, inner, warp = inner, outer, np.linalg.inv(warp)
    if fit < LEAST_FIT:
        return Placement(outer, inner, warp, fit, 0)
    return Placement(outer, inner, warp, fit, closeness(greys[outer], greys[inner], warp, 0.65))


def _middles(outer: NDArray[Any], inner: NDArray[Any], warp: np.ndarray, width: float, rim: float) -> list[Floats]:
    """The detail of each, at unit length, without the rim, where a frame or a border would drown the rest.

    It is evened out, so that an outline or a watermark counts little more than what lies around it.
    """
    top, left = (max(1, round(rim * side)) for side in inner.shape)
    middles = []
    for grey in (laid_over(outer.astype(np.float32), inner.shape, warp), inner):
        values = detail(grey[top:-top, left:-left], width, 2.2 * width)
        energy = cv2.blur(values * values, (7, 7))
        values /= np.sqrt(energy + np.float32(0.05 * cv2.mean(energy)[0] + 1e-3))
        middles.append(values / np.float32(cv2.norm(values) + 1e-6))
    return middles


def _best_windows(greys: NDArray[np.uint8], pairs: np.ndarray) -> tuple[Floats, np.ndarray]:
    """For pairs sorted by their outer image: the best correlation of any window of it with any pose of the inner."""
    to_windows, to_poses = _operators()
    posed = (greys[pairs[:, 1]].reshape(len(pairs), -1).astype(np.float32) @ to_poses).reshape(len(pairs), -1, WAVES**2)
    posed /= np.linalg.norm(posed, axis=2, keepdims=True) + 1e-3
    weights = _weights(WAVES).reshape(-1)
    posed *= weights
    scores, choices = np.empty(len(pairs), np.float32), np.empty(len(pairs), np.intp)
    outers, starts = np.unique(pairs[:, 0], return_index=True)
    for outer, start, stop in zip(outers, starts, [*starts[1:], len(pairs)], strict=True):
        rows = (to_windows @ greys[outer]).reshape(WAVES, 1, len(WINDOWS), SIDE)
        windows = (rows @ to_windows.reshape(WAVES, -1, SIDE).swapaxes(1, 2)).reshape(WAVES**2, -1)
        lengths = np.sqrt(weights**2 @ np.square(windows)) + 1e-3
        windows /= lengths
        found = (posed[start:stop].reshape(-1, WAVES**2) @ windows).reshape(stop - start, -1)
        choices[start:stop] = best = found.argmax(axis=1)
        scores[start:stop] = found[np.arange(stop - start), best]
    return scores, choices


def _warp(choice: int) -> np.ndarray:
    pose, down, across = np.unravel_index(choice, (len(_poses()), len(WINDOWS), len(WINDOWS)))
    (top, height), (left, width) = WINDOWS[down], WINDOWS[across]
    return np.array([[width, 0, left], [0, height, top], [0, 0, 1]]) @ np.linalg.inv(_poses()[pose])


@cache
def _poses() -> list[np.ndarray]:
    """The eight ways to mirror and turn a picture; then its middle, which survives a shift or a tilt."""
    turns = [np.diag(signs)[::order] for order in (1, -1) for signs in product((1.0, -1.0), repeat=2)]
    turns += [cv2.getRotationMatrix2D((0, 0), tilt, 0.8)[:, :2] for tilt in TILTS]
    return [np.vstack([np.column_stack([turn, 0.5 - turn @ (0.5, 0.5)]), (0, 0, 1)]) for turn in turns]


@cache
def _operators() -> tuple[Floats, Floats]:
    """From a line of a sketch to the cosine terms of each window, and from a sketch to those of each pose."""
    to_windows = np.stack([_cosines(start, length, WAVES) for start, length in WINDOWS], axis=1).reshape(-1, SIDE)
    basis, shape = _cosines(0, 1, WAVES), (SIDE, SIDE)
    patterns = [np.outer(down, across) for down in basis for across in basis]
    posed = np.array(
        [[cv2.warpAffine(each, in_pixels(pose, shape, shape), shape) for each in patterns] for pose in _poses()]
    ).reshape(len(_poses()), WAVES**2, -1)
    posed -= np.abs(posed) * (posed.sum(axis=2) / np.abs(posed).sum(axis=2))[..., None]  # blind to brightness
    return to_windows, (posed * _weights(WAVES).reshape(-1, 1)).reshape(-1, SIDE**2).T.copy()


def _cosines(start: float, length: float, waves: int) -> Floats:
    """Waves × pixels: each cosine over the window, integrated over each pixel."""
    ends = np.pi * np.clip((np.arange(SIDE + 1) / SIDE - start) / length, 0, 1)
    orders = np.arange(1, waves)[:, None]
    return np.diff(np.vstack([ends / 2**0.5, np.sin(orders * ends) / orders])).astype(np.float32)


def _weights(waves: int) -> Floats:
    return np.hypot(*np.indices((waves, waves), np.float32))


def _to_pixels(shape: tuple[int, ...]) -> np.ndarray:
    return np.array([[shape[1], 0, -0.5], [0, shape[0], -0.5], [0, 0, 1]])
