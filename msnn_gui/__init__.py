"""Multi-source shared-nearest-neighbour clustering of image folders."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from msnn_gui.clustering.estimator import MultiSourceSNN

__all__ = ["MultiSourceSNN"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes most of a second to import, and the window must not wait for it.
    if name == "MultiSourceSNN":
        from msnn_gui.clustering.estimator import MultiSourceSNN

        return MultiSourceSNN
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
