"""How long each method needs the neighbour lists to be."""

from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.errors import UserError

PAPER_DEPTH = 200
MOST_PAPER_ENTRIES = 250_000_000  # in all lists together, at four bytes each


def depth_for(method: str, items: int, sources: int, k_max: int | None = None) -> int:
    """Only the paper's method needs lists as long as its largest cluster."""
    if method != "paper":
        return SEARCH_DEPTH
    affordable = max(min(MOST_PAPER_ENTRIES // (max(items, 1) * sources), 60_000), 2)
    if min(k_max or 0, items) > affordable:
        raise UserError(
            f"With {items:,} items and {sources} sources, the paper's method allows k up to {affordable:,}. "
            "The refined method has no such limit."
        )
    return max(min(max(k_max or 0, PAPER_DEPTH), affordable, items), 2)
