"""The constants of the refined method that were fitted to labelled data. See benchmarks/fit.py."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Constants:
    # The weights of the built-in sources, beside 1 for a learned image embedding or for a source of one's own.
    text_weight: float = 5.0  # above 1, because only the part that the pictures bear out is left of a caption
    colour_weight: float = 0.06  # histograms settle what the embeddings leave open, and no more
    outline_weight: float = 0.015  # the same for shape and texture, which say less still

    # The graph.
    whitening: float = 0.75  # keeps a few strong directions, such as the background, from deciding every distance
    caption_filter: float = 0.7  # how hard to damp the directions of text that the pictures do not bear out
    links: int = 25  # of each item: fewer break classes up, and more drown the small ones
    sharpness: float = 0.7  # how fast a link fades with distance
    consensus: float = 2.0  # the power of the votes of mere rankings, which favours the neighbours that they share
    resolution: float = 1.5  # of the communities that the tree must contain, which mend early greedy merges

    # The quality of a node, beside 1 for its cohesion.
    size_cost: float = 0.05  # on ln(size), so that a small class is found however large the collection
    share_cost: float = 0.35  # on its share of the graph, so that a small collection is divided too
    persistence_gain: float = 0.25  # what lasts over many resolutions is one thing, however large
    isolation_gain: float = 0.5  # on -ln(1 - cohesion) × cosine²: so is what looks alike and has few links out

    # What belongs nowhere.
    related: float = 0.37  # under DINOv2, a picture whose nearest are at a lower cosine is a one-off
    mixed: float = 0.18  # and a set whose pairs are at a lower one, on average, is a mixture
    closed: float = 0.5  # the cohesion at which one modality alone makes a cluster of items that had none


FITTED = Constants()
