"""The one way that kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk.

    Kernels are serial and release the GIL: numba's own thread pools abort or hang when two threads enter them, and
    cannot be cancelled. In a read-only install numba keeps the code in the user's cache folder.
    """
    options: dict[str, Any] = {
        "nogil": True,
        "error_model": "numpy",
        "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    }
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # no folder is writable, so compile in every run
        return cast(Function, numba.njit(**options)(function))
