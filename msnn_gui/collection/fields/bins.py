"""Fields cut into a few classes: the bars of a histogram, or the colours of a map."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from msnn_gui.collection.fields.dates import DAY, YEAR
from msnn_gui.collection.fields.table import Field, Mask

MOST_BARS = 48

_CALENDAR = [("m", 1), ("m", 10), ("h", 1), ("h", 6), ("D", 1), ("D", 2), ("D", 7), ("M", 1), ("M", 3), ("M", 6)]
_CALENDAR += [("Y", years) for years in (1, 2, 5, 10, 20, 50, 100, 500, 5000)]
_SECONDS = {"m": 60, "h": 3600, "D": DAY, "M": YEAR / 12, "Y": YEAR}


@dataclass(frozen=True, eq=False)
class Bins:
    """Bar i holds the values from `lows[i]` to `highs[i]`, both included."""

    field: Field
    lows: NDArray[np.float64]
    highs: NDArray[np.float64]
    of_value: NDArray[np.intp]

    def __len__(self) -> int:
        return len(self.lows)

    def counts(self, among: Mask | None = None) -> NDArray[np.intp]:
        return np.bincount(self.of_value, self.field.counts(among), len(self)).astype(np.intp)


def bins_of(field: Field) -> Bins:
    """Dates are cut by the calendar, numbers at round steps. The end bars also take any far outliers."""
    middles = field.bounds.mean(axis=1)
    low, high = np.quantile(middles[field.codes], [0.005, 0.995], method="nearest")
    if field.kind == "number" and len(middles) <= MOST_BARS // 2:
        return Bins(field, middles, middles, np.arange(len(middles)))
    if field.kind == "date":
        edges = _calendar_edges(low, high, shortest=float(np.median(np.diff(field.bounds)[field.codes])))
        lows, highs = edges[:-1].copy(), edges[1:] - 1
    else:
        edges = _number_edges(*((low, high) if low < high else middles[[0, -1]]))
        lows, highs = edges[:-1].copy(), np.nextafter(edges[1:], -np.inf)
    lows[0], highs[-1] = min(lows[0], field.bounds.min()), max(highs[-1], field.bounds.max())
    return Bins(field, lows, highs, np.searchsorted(lows, middles, "right") - 1)


def classes_of(field: Field, most: int) -> tuple[NDArray[np.intp], list[str]]:
    """Each image's class, or -1, and the names: the commonest values, or ranges that hold about equally many."""
    if not field.is_ordered:
        common = np.argsort(-field.totals, kind="stable")[:most]
        of_value = np.full(len(field.values), -1)
        of_value[common] = np.arange(len(common))
        labels = np.full(field.size, most)
        np.minimum.at(labels, field.images, np.where(of_value < 0, most, of_value)[field.codes])
        return np.where(labels == most, -1, labels), [field.label(code) for code in common]
    before = np.cumsum(field.totals) - field.totals
    steps = np.arange(len(before)) if len(before) <= most else before * most // len(field.codes)
    of_value = np.unique(steps, return_inverse=True)[1]
    bounds = (field.bounds[of_value == label] for label in range(of_value[-1] + 1))
    return np.append(of_value, -1)[field.ranks], [field.range_in_words(part.min(), part.max()) for part in bounds]


def _calendar_edges(low: float, high: float, shortest: float) -> NDArray[np.float64]:
    least = max((high - low) / (MOST_BARS - 2), 0.9 * shortest)
    unit, step = next((pair for pair in _CALENDAR if _SECONDS[pair[0]] * pair[1] >= least), _CALENDAR[-1])
    offset = 1970 if unit == "Y" else 0
    first, last = np.array([low, high], np.int64).astype("M8[s]").astype(f"M8[{unit}]").astype(np.int64) + offset
    edges = np.arange(first // step, last // step + 2) * step - offset
    return edges.astype(f"M8[{unit}]").astype("M8[s]").astype(np.float64)


def _number_edges(low: float, high: float) -> NDArray[np.float64]:
    if low > 0 and high > 100 * low:
        return np.unique([float(f"{edge:.2g}") for edge in np.geomspace(0.95 * low, 1.05 * high, MOST_BARS - 8)])
    least = (high - low) / (MOST_BARS - 2)
    step = next(step for step in 10 ** np.floor(np.log10(least)) * np.array([1, 2, 5, 10]) if step >= least)
    return np.array([float(f"{(low // step + n) * step:.15g}") for n in range(int(high // step - low // step) + 2)])
