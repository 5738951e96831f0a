"""Blobworld segmentation (Carson, Belongie, Greenspan and Malik, 2002)."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.compiled import kernel
from msnn_gui.contexts.blobworld.mixture import best_mixture, posteriors
from msnn_gui.contexts.blobworld.pixel_features import Floats, pixel_features, to_lab

Mask = NDArray[np.uint8]

WORKING_AREA = 128 * 96  # pixels
SMALLEST_SIDE = 12  # a narrower image has no room for a texture window
SMALLEST_REGION = 0.01  # of the image
COMPONENTS = range(2, 6)
_SAMPLE = 1200  # pixels that EM sees; the fitted mixture then labels them all
_UNITS = np.array([25, 12, 12, 1, 1, 1, 0.5, 0.5], np.float32)  # of L*, a*, b*, the three textures, x and y
_VARIANCE_FLOOR = np.full(8, 0.01)  # in those units
_SAME = 0.3  # neighbours whose mean colour and texture are nearer than this were parted by position alone
_STRIP_WIDTH = 7  # pixels
_STRIP_LENIENCE = 2
_VOTE_SIGMA = 0.7  # in the feature planes' pixels
_BORDER_PASSES = 4
_BORDER_REACH = 2  # pixels
_BORDER_BINS = (12, 24, 24)


@dataclass(frozen=True, eq=False)
class Segmentation:
    mask: Mask  # at the working size: each pixel's region, from 0, largest first
    lab: Floats  # (rows, columns, 3)
    texture: Floats  # three planes at half that size: contrast x anisotropy, contrast x polarity, contrast


def segment(pixels: NDArray[np.uint8]) -> Segmentation:
    """Cut an RGB image into connected regions of coherent colour and texture, which together cover it.

    A blank, tiny or single-colour image is one region. The same pixels always give the same regions.
    """
    shrink = min(1.0, np.sqrt(WORKING_AREA / (pixels.shape[0] * pixels.shape[1])))
    rows, columns = (max(1, round(side * shrink)) for side in pixels.shape[:2])
    lab = to_lab(np.asarray(cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA), np.uint8))
    if min(rows, columns) < SMALLEST_SIDE:
        return Segmentation(np.zeros((rows, columns), np.uint8), lab, np.zeros((3, rows, columns), np.float32))

    features = pixel_features(lab)
    position = np.indices(features.shape[1:], np.float32)[::-1] / np.float32(max(features.shape[1:]))
    points = np.concatenate([features, position]) / _UNITS[:, None, None]
    mask = resized(_connected_regions(_group_pixels(points)), (rows, columns))
    colours = colour_bins(lab, _BORDER_BINS)
    for _ in range(_BORDER_PASSES):
        mask = _settle_borders(mask, colours, math.prod(_BORDER_BINS), _BORDER_REACH)
    mask = _connected_regions(mask)
    return Segmentation(_largest_first(_join_alike(mask, lab, features[3:])), lab, features[3:])


@kernel
def colour_bins(lab: Floats, bins: tuple[int, int, int]) -> NDArray[np.int32]:
    """Each pixel's cell in a grid over L*a*b*. Grey lies in the middle of a cell, not on a border between four."""
    cells = np.empty(lab.shape[:2], np.int32)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            cell = min(int(lab[y, x, 0] * bins[0] / 100), bins[0] - 1)
            for axis in (1, 2):
                place = int(lab[y, x, axis] * bins[axis] / 160 + bins[axis] // 2 + 0.5)
                cell = cell * bins[axis] + min(max(place, 0), bins[axis] - 1)
            cells[y, x] = cell
    return cells


@kernel
def region_means(mask: Mask, planes: Floats) -> NDArray[np.float64]:
    """The mean of each plane over each region: (regions, planes). The planes may be smaller than the mask."""
    sums = np.zeros((mask.max() + 1, 1 + len(planes)))
    rows, columns = mask.shape
    across = np.arange(columns) * planes.shape[2] // columns
    for y in range(rows):
        down = y * planes.shape[1] // rows
        for x in range(columns):
            sums[mask[y, x], 0] += 1
            for plane in range(len(planes)):
                sums[mask[y, x], 1 + plane] += planes[plane, down, across[x]]
    return sums[:, 1:] / sums[:, :1]


def resized(mask: Mask, shape: tuple[int, ...]) -> Mask:
    return np.asarray(cv2.resize(mask, shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)


def enlarge(mask: Mask, width: int, height: int) -> Mask:
    """The mask at another size, with smooth borders instead of steps."""
    scale = min(1.0, 1024 / max(width, height))  # beyond this, steps are too small to see and smoothing is slow
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    best, owner = np.zeros(size[::-1], np.uint8), np.zeros(size[::-1], np.uint8)
    for region in range(int(mask.max()) + 1):
        inside = cv2.GaussianBlur((mask == region) * np.uint8(255), (3, 3), 0.6)
        strength = cv2.resize(inside, size, interpolation=cv2.INTER_LINEAR)
        owner[strength > best] = region
        np.maximum(best, strength, out=best)
    return resized(owner, (height, width))


def _group_pixels(planes: Floats) -> Mask:
    """Each pixel's mixture component, after a vote among its neighbours."""
    points = planes.reshape(len(planes), -1)
    chosen = np.random.default_rng(0).permutation(points.shape[1])[:_SAMPLE]
    mixture = best_mixture(np.ascontiguousarray(points[:, chosen]), COMPONENTS, _VARIANCE_FLOOR)
    shares = posteriors(points, mixture).reshape(-1, *planes.shape[1:])
    return np.argmax([cv2.GaussianBlur(share, (0, 0), _VOTE_SIGMA) for share in shares], axis=0).astype(np.uint8)


def _connected_regions(groups: Mask) -> Mask:
    """Number the connected pieces that are large enough, and give every other pixel to the nearest of them."""
    regions = np.zeros(groups.shape, np.uint8)
    count = 0
    for group in range(int(groups.max()) + 1):
        _, pieces = cv2.connectedComponents((groups == group).view(np.uint8), connectivity=4)
        for piece in 1 + np.flatnonzero(np.bincount(pieces.ravel())[1:] > SMALLEST_REGION * groups.size):
            count += 1
            regions[pieces == piece] = count
    return _flood(regions) - np.uint8(1) if count else regions


@kernel
def _flood(regions: Mask) -> Mask:
    """Grow the regions outwards, a pixel at a time, over the zeros."""
    rows, columns = regions.shape
    queue = np.empty(regions.size, np.int64)
    head = tail = 0
    for place in range(regions.size):
        if regions[place // columns, place % columns]:
            queue[tail] = place
            tail += 1
    while head < tail < regions.size:
        y, x = divmod(queue[head], columns)
        head += 1
        for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if 0 <= v < rows and 0 <= u < columns and regions[v, u] == 0:
                regions[v, u] = regions[y, x]
                queue[tail] = v * columns + u
                tail += 1
    return regions


@kernel
def _settle_borders(mask: Mask, colours: NDArray[np.int32], bins: int, reach: int) -> Mask:
    """Move each pixel near a border to the nearby region in which its own, unsmoothed colour is commonest.

    Texture windows straddle edges, so the mixture's borders are a few pixels out and edges get strips of their own.
    """
    rows, columns = mask.shape
    count = mask.max() + 1
    histograms = np.zeros((bins, count), np.float32)
    areas = np.ones(count, np.float32)
    for y in range(rows):
        for x in range(columns):
            histograms[colours[y, x], mask[y, x]] += 1
            areas[mask[y, x]] += 1
    settled = mask.copy()
    votes = np.zeros(count, np.float32)
    for y in range(rows):
        top, bottom = max(0, y - reach), min(rows - 1, y + reach)
        for x in range(columns):
            left, right = max(0, x - reach), min(columns - 1, x + reach)
            if mask[y, x] == mask[top, left] == mask[top, right] == mask[bottom, left] == mask[bottom, right]:
                continue
            for v in range(top, bottom + 1):
                for u in range(left, right + 1):
                    votes[mask[v, u]] += 1
            best = 0.0
            for region in range(count):
                score = votes[region] * (histograms[colours[y, x], region] / areas[region] + 0.002)
                votes[region] = 0
                if score > best:
                    best, settled[y, x] = score, region
    return settled


def _join_alike(mask: Mask, lab: Floats, texture: Floats) -> Mask:
    """Join touching regions that look the same.

    Position is a feature, so EM cuts a plain sky into slices. And to a texture window a sharp edge is a texture, so
    it gets a strip of its own on either side: a strip is compared by its colour alone.
    """
    means = np.hstack([region_means(mask, np.ascontiguousarray(np.moveaxis(lab, -1, 0))), region_means(mask, texture)])
    means /= _UNITS[:6]
    areas = np.bincount(mask.ravel()).astype(np.float64)
    pairs = np.append(mask[1:] * np.intp(len(areas)) + mask[:-1], mask[:, 1:] * np.intp(len(areas)) + mask[:, :-1])
    borders = np.bincount(pairs, minlength=len(areas) ** 2).reshape(len(areas), -1)
    borders = borders + borders.T
    owner = np.arange(len(means), dtype=np.uint8)
    while True:
        np.fill_diagonal(borders, 0)
        is_strip = areas < _STRIP_WIDTH / 2 * borders.sum(axis=1)
        colour, grain = (np.linalg.norm(part[:, None] - part, axis=2) for part in np.hsplit(means, 2))
        distances = np.where(borders > 0, np.where(is_strip, colour / _STRIP_LENIENCE, np.hypot(colour, grain)), np.inf)
        kept, joined = divmod(int(distances.argmin()), len(means))
        if distances[kept, joined] >= _SAME:
            return owner[mask]
        means[kept] = np.average(means[[kept, joined]], axis=0, weights=areas[[kept, joined]])
        areas[kept] += areas[joined]
        owner[owner == joined] = kept
        borders[kept] = borders[:, kept] = borders[kept] + borders[joined]
        borders[joined] = borders[:, joined] = 0


def _largest_first(mask: Mask) -> Mask:
    return np.argsort(np.argsort(-np.bincount(mask.ravel()), kind="stable")).astype(np.uint8)[mask]
