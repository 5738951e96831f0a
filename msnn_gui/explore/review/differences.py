"""Whether two pictures that line up are one picture, and what was done to it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.view import Floats
from msnn_gui.explore.review.placement import closeness, detail, in_pixels, laid_over, refined

Pixels = NDArray[np.uint8]

CELL = 14  # pixels
FEWEST_CELLS = 8  # with detail in them, for any verdict
AGREEING = 0.8  # the correlation of a cell that shows the same thing in both
BLURS = (0.7, 1, 1.4, 2, 2.8, 4, 5.6)
CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])
LOSSES = frozenset({"cropped", "bordered", "blurred", "marked", "greyscale", "darker"})
REFRAMINGS = frozenset({"mirrored", "turned", "bordered", "greyscale"})  # no camera does these between two frames


@dataclass(frozen=True)
class Difference:
    inner_changes: tuple[str, ...]  # the inner picture, described as an edit of the outer one
    outer_changes: tuple[str, ...]  # and the other way about
    same: bool  # one exposure, edited; otherwise two of one scene
    shifted: bool  # each shows some of the scene that the other lacks
    overlap: float  # the share of the outer picture that the inner one covers

    @property
    def derived(self) -> int | None:
        """0 if the changes suggest that the outer picture was made from the inner, 1 for the other way about."""
        outer, inner = (len(LOSSES.intersection(each)) for each in (self.outer_changes, self.inner_changes))
        return None if outer == inner else int(inner > outer)


class _Agreement(NamedTuple):
    same: bool
    mark: int  # 1 if the second has something laid over it, -1 if the first has
    unexplained: float  # the share of the other cells that differ
    gain: float  # of the second's detail over the first's
    spot: bool  # they differ far more in one place than in the rest


def difference(outer: Pixels, inner: Pixels, warp: np.ndarray) -> Difference | None:
    """None if they are different pictures."""
    aligned = _aligned(outer, inner, warp)
    if aligned is None:
        return None
    first, second, shared, warp = aligned
    both, drawn = [first.astype(np.float32), second.astype(np.float32)], _is_drawn(first) and _is_drawn(second)
    if blur := _blur_between(_grey(first), _grey(second), shared):
        both[blur < 0] = np.asarray(cv2.GaussianBlur(both[blur < 0], (0, 0), abs(blur)))
    greys = [_grey(each) for each in both]
    fine = max(0.8, abs(blur) / 2)
    found = _agreement(detail(greys[0], fine, 2.5 * fine), detail(greys[1], fine, 2.5 * fine), shared, drawn)
    if found is None:
        return None

    changes = [*_framing(outer, inner, warp, drawn), *_toning(both, shared, found.gain)]
    if blur:
        changes.append(("blurred", "sharper") if blur > 0 else ("sharper", "blurred"))
    if found.mark:
        changes.append(("marked", "unmarked") if found.mark > 0 else ("unmarked", "marked"))
    elif drawn and found.spot and not changes:  # one form filled in twice
        return None
    elif found.unexplained > 0.03 and not changes:
        changes.append(("retouched", "retouched"))
    beyond = [np.abs((each @ CORNERS)[:2] - 0.5).max() - 0.5 for each in (warp, np.linalg.inv(warp))]
    return Difference(
        tuple(change for change, _ in changes),
        tuple(change for _, change in changes),
        found.same,
        shifted=bool(min(beyond) > 0.004 and np.abs(warp[:2] @ (0.5, 0.5, 1) - 0.5).max() > 0.005),
        overlap=float(abs(np.linalg.det(warp)) * shared.mean()),
    )


def _agreement(a: Floats, b: Floats, shared: Floats, drawn: bool) -> _Agreement | None:
    """Compare two pictures' detail cell by cell, by correlation, which no change of tone affects."""
    rim = round(0.05 * max(shared.shape))  # scans of different things share their frames
    whole = _cells(np.pad(shared[rim:-rim, rim:-rim], rim)) > 0.99
    aa, bb, ab = (_cells(product) * whole for product in (a * a, b * b, a * b))
    if np.count_nonzero(np.minimum(aa, bb) > 0.05) < FEWEST_CELLS:
        return None
    busy = aa * bb >= np.median((aa * bb)[np.minimum(aa, bb) > 0.05])
    gain = float(np.median(bb[busy] / aa[busy]))
    aa, ab = aa * gain, ab * gain**0.5
    # Faint detail is lost to noise, and so says nothing.
    telling = np.maximum(aa, bb) > max(0.03 * np.quantile(np.minimum(aa, bb)[whole], 0.9), 0.3 * max(gain, 1))
    correlation = ab / np.sqrt(aa * bb + 1e-6)
    changed = telling & (correlation < AGREEING)

    added, removed = changed & (bb > 1.5 * aa), changed & (aa > 1.5 * bb)
    if drawn:  # a mark that crosses a line hides some of it
        added, removed = changed & (bb > 4 * aa), changed & (aa > 4 * bb)
    less, more = sorted((added, removed), key=np.count_nonzero)
    mark = changed & (cv2.dilate(more.astype(np.uint8), np.ones((3, 7))) > 0)
    marked = more.sum() >= max(2 * less.sum(), 2) and mark.sum() <= (0.25 if drawn else 0.45) * whole.sum()
    if marked and drawn:  # writing in several places is what a form is for
        marked = cv2.connectedComponents(cv2.dilate(mark.astype(np.uint8), np.ones((1, 3))))[0] == 2
    judged = telling & ~mark if marked else telling
    if np.count_nonzero(judged) < FEWEST_CELLS:
        return None
    typical, unexplained = np.quantile(correlation[judged], 0.6), float(changed[judged].mean())
    same = bool(typical >= 0.95 and unexplained <= (0.06 if drawn else 0.2))
    if not same and (drawn or marked or typical < 0.85 or unexplained > 0.3):
        return None
    error = (aa + bb - 2 * ab)[judged]
    spot = bool(error.max() > 8 * np.median(error))
    return _Agreement(same, (1 if more is added else -1) if marked else 0, unexplained, gain, spot)


def _aligned(outer: Pixels, inner: Pixels, warp: np.ndarray) -> tuple[Pixels, Pixels, Floats, np.ndarray] | None:
    """Both in the inner one's frame at the coarser one's resolution, where they overlap, and the exact warp."""
    scale = abs(np.linalg.det(in_pixels(warp, outer.shape, inner.shape)[:, :2])) ** 0.5
    if not 0.05 < scale < 20:
        return None
    outer, inner = _scaled(outer, min(1 / scale, 1)), _scaled(inner, min(scale, 1))
    if min(inner.shape[:2]) < 2 * CELL:
        return None
    factor = min(1, 100 / max(inner.shape))
    small = [_scaled(cv2.cvtColor(each, cv2.COLOR_RGB2GRAY), factor) for each in (outer, inner)]
    fit, warp = refined(small[0], small[1], warp, 1.3)
    if fit < 0.4 or closeness(small[0], small[1], warp, 1.1) < 0.93:
        return None
    matrix, size = in_pixels(warp, outer.shape, inner.shape), inner.shape[1::-1]
    shared = cv2.warpAffine(np.ones(outer.shape[:2], np.float32), matrix, size, flags=cv2.WARP_INVERSE_MAP)
    shared = np.asarray(cv2.erode(shared, np.ones((3, 3))) > 0.3, np.float32)
    return (laid_over(outer, inner.shape, warp), inner, shared, warp) if shared.mean() > 0.6 else None


def _blur_between(first: Floats, second: Floats, shared: Floats) -> float:
    """The Gaussian that makes the first as soft as the second; negative for the other way about; or 0."""
    smooth = [cv2.GaussianBlur(grey, (0, 0), 0.8) for grey in (first, second)]
    fine, coarse = (
        np.array([_cells(np.abs(cv2.Laplacian(cv2.GaussianBlur(grey, (0, 0), width), -1)) * shared) for grey in smooth])
        for width in (0.1, 3)
    )
    crispness = fine / (coarse + 1e-3) + 1e-3
    ratio = np.median((crispness[1] / crispness[0])[coarse.min(axis=0) >= coarse.min(axis=0).mean()])
    if 0.75 < ratio < 1 / 0.75:
        return 0
    sharper = int(ratio > 1)
    target = detail(smooth[1 - sharper], 0.5, 3) * shared

    def likeness(blur: float) -> float:
        tried = detail(cv2.GaussianBlur(smooth[sharper], (0, 0), blur), 0.5, 3) * shared
        return float(np.vdot(tried, target) / (np.linalg.norm(tried) + 1e-6))

    return round(max((0.01, *BLURS), key=likeness), 1) * (-1 if sharper else 1)


def _framing(outer: Pixels, inner: Pixels, warp: np.ndarray, drawn: bool) -> list[tuple[str, str]]:
    matrix = in_pixels(warp, outer.shape, inner.shape)[:, :2]
    changes, angle = [], np.degrees(np.arctan2(matrix[1, 0], matrix[0, 0]))
    if np.linalg.det(matrix) < 0:
        changes.append(("mirrored", "mirrored"))
    elif abs(angle) > 45:
        changes.append(("turned", "turned"))
    if abs((angle + 45) % 90 - 45) > 1:
        changes.append(("tilted", "tilted"))
    if abs(np.linalg.det(warp)) < 0.97:
        covered = cv2.warpAffine(
            np.ones(inner.shape[:2], np.uint8), in_pixels(warp, outer.shape, inner.shape), outer.shape[1::-1]
        )
        margin = _grey(outer)[cv2.dilate(covered, np.ones((5, 5))) == 0]
        plain = not drawn and len(margin) and np.mean(np.abs(margin - np.median(margin)) < 5) > 0.9
        changes.append(("without the border", "bordered") if plain else ("cropped", "uncropped"))
    elif np.linalg.cond(matrix) > 1.04:
        changes.append(("stretched", "stretched"))
    return changes


def _toning(both: list[Floats], shared: Floats, gain: float) -> list[tuple[str, str]]:
    whole = _cells(shared) > 0.99
    a, b = (cv2.cvtColor(_cells(each), cv2.COLOR_RGB2YCrCb)[whole] for each in both)
    colour = [np.abs(each[:, 1:] - 0.5).mean() for each in (a, b)]
    if min(colour) < 0.7 and max(colour) > 1.5:
        return [("greyscale", "in colour") if colour[1] < colour[0] else ("in colour", "greyscale")]
    if abs(rise := np.median(b[:, 0] - a[:, 0])) > 4:
        return [("lighter", "darker") if rise > 0 else ("darker", "lighter")]
    return [("toned", "toned")] if np.quantile(np.abs(a - b).max(axis=1), 0.8) > 3 or not 0.7 < gain < 1.4 else []


def _is_drawn(pixels: Pixels) -> bool:
    """Pages, screens and drawings are mostly blank, and what differs between two of them is what they are for."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    return bool(np.mean(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2))) <= 0) > 0.45)


def _cells(values: np.ndarray) -> np.ndarray:
    across, down = values.shape[1] // CELL, values.shape[0] // CELL
    top, left = values.shape[0] % CELL // 2, values.shape[1] % CELL // 2
    inside = values[top : top + down * CELL, left : left + across * CELL]
    return cv2.resize(inside, (across, down), interpolation=cv2.INTER_AREA)


def _grey(pixels: np.ndarray) -> Floats:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)


def _scaled(pixels: np.ndarray, factor: float) -> Pixels:
    size = [max(1, round(side * factor)) for side in pixels.shape[1::-1]]
    return np.asarray(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)) if factor < 0.98 else pixels
