"""What the user may choose. Importing this costs nothing."""

from dataclasses import dataclass

from msnn_gui.errors import UserError

DESCRIPTORS = {"subject": "Subject", "look": "Colour, texture, shape"}  # how regions are compared
PARSERS = {"subject": "Subject", "pyramid": "Spatial pyramid"}  # how scenes are
MOST_CATEGORIES = 1000  # and contexts
MOST_DIMENSIONS = 4000
CURVE_DIMENSIONS = (100, 200, 300, 400, 500, 600)


@dataclass(frozen=True)
class Settings:
    """Changing any of these regroups the regions, without segmenting or parsing again."""

    dimensions: int = 300  # d
    nonzeros: int = 10  # ε
    contexts: int | None = None  # None for one to each category
    seed: int = 0

    def __post_init__(self) -> None:
        if not 2 <= self.dimensions <= MOST_DIMENSIONS:
            raise UserError(f"The dimensions must be from 2 to {MOST_DIMENSIONS}, not {self.dimensions}.")
        if self.nonzeros % 2 or not 2 <= self.nonzeros <= self.dimensions:
            raise UserError(f"ε must be even and from 2 to the dimensions ({self.dimensions}), not {self.nonzeros}.")
        if self.contexts is not None and not 1 <= self.contexts <= MOST_CATEGORIES:
            raise UserError(f"The number of contexts must be from 1 to {MOST_CATEGORIES}, not {self.contexts}.")
        if self.seed < 0:
            raise UserError(f"The seed must not be negative, as {self.seed} is.")


DEFAULTS = Settings()
