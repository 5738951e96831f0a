"""Quickselect for kernels. numba's own copies its input and takes seconds to compile."""

import numpy as np
from numpy.typing import NDArray

from msnn_gui.compiled import kernel


@kernel
def partition(values: NDArray[np.number], place: int) -> None:
    """Rearrange so that nothing before `place` is greater than it, and nothing after it is less."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, left, right = values[(low + high) // 2], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        if place <= right:
            high = right
        elif place >= left:
            low = left
        else:
            break
