"""Neighbour lists that the user made."""

from typing import Any

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.compiled import kernel
from msnn_gui.errors import UserError


def checked_lists(given: Any) -> Indices:
    """Someone else's lists, made safe for kernels that check no bounds. A repeated neighbour counts once."""
    if not isinstance(given, np.ndarray) or (given != np.rint(given)).any():
        raise UserError("Precomputed neighbours must be a dense array of whole numbers.")
    if given.min() < -1 or given.max() >= len(given):
        raise UserError(f"Precomputed neighbours must lie between -1 and {len(given) - 1}.")
    # Among identical items, a search may put a twin before the item itself.
    if ((given >= 0).any(axis=1) & (given != np.arange(len(given))[:, None]).all(axis=1)).any():
        raise UserError("Each row of precomputed neighbours must start with its own item.")
    return _tidied(np.ascontiguousarray(given, dtype=np.int32))


@kernel
def _tidied(lists: Indices) -> Indices:
    tidy = np.full((len(lists), max(lists.shape[1], 2)), -1, dtype=np.int32)
    seen = np.full(len(lists), -1, dtype=np.int32)
    for item in range(len(lists)):
        tidy[item, 0], seen[item], length = item, item, 1
        for neighbour in lists[item]:
            if neighbour >= 0 and seen[neighbour] != item:
                tidy[item, length], seen[neighbour] = neighbour, item
                length += 1
    return tidy
