"""Multi-source shared-nearest-neighbour clustering of image folders."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msnn_gui.clustering.estimator import MultiSourceSNN
    from msnn_gui.workspace.api import Workspace

__all__ = ["MultiSourceSNN", "Workspace"]

_HOMES = {"MultiSourceSNN": "clustering.estimator", "Workspace": "workspace.api"}


def __getattr__(name: str) -> Any:
    # scikit-learn takes most of a second to import, and the window must not wait for it.
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
