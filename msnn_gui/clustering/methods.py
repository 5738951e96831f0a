"""The clustering methods, as front ends present them. Importing this costs nothing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    title: str
    description: str
    theta: float  # the default
    theta_limits: tuple[float, float]  # the travel of a logarithmic slider
    theta_hint: str
    k_hint: str


METHODS = {
    "refined": Method(
        "Refined",
        "A tree of clusters of any size, each tagged with its own sources.",
        0.1,
        (0.01, 1.0),
        "Lower joins related clusters; higher tells them apart.",
        "The fewest and the most images in a cluster.",
    ),
    "paper": Method(
        "As published",
        "The method of Hamzaoui, Joly and Boujemaa (2010): the nearest neighbours of one image, under one source.",
        0.02,
        (0.002, 0.9),
        "Lower keeps only distinct clusters; higher lets them overlap.",
        "The fewest and the most images in a cluster.",
    ),
}
DEFAULT_METHOD = "refined"

SEARCH_DEPTH = 64  # entries in each neighbour list that the refined method asks for
