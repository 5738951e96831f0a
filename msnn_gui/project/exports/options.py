"""What a person can choose about an export, besides its format and place."""

from dataclasses import dataclass

from msnn_gui.errors import UserError

CLUSTERS, TAGS = "clusters", "tags"
PICKS = ("typical", "varied")


@dataclass(frozen=True)
class Options:
    """Each format names the options that it takes."""

    by: str | None = None  # what makes a folder or heading: "clusters", "tags", "tags/BRANCH" or a field
    nest: bool = False  # put clusters under their parents in the tree
    best_only: bool = False  # no image is in two clusters
    tags_only: bool = False  # clusters give no keywords
    embed: bool = False  # write keywords and stars inside the copies
    coordinates: bool = False
    per_class: int | None = None
    balanced: bool = False  # no more from any class than the smallest has
    pick: str = PICKS[0]
    splits: tuple[float, ...] | None = None  # the shares of train, (validation,) and test; None keeps the existing
    splits_from: str | None = None  # the field that holds the existing ones

    def __post_init__(self) -> None:
        if self.per_class is not None and self.per_class < 1:
            raise UserError(f"The number from each class must be at least 1, not {self.per_class}.")
        if self.pick not in PICKS:
            raise UserError(f"Pick the most {' or the most '.join(PICKS)}, not {self.pick!r}.")
        if self.splits is not None and not (len(self.splits) in (2, 3) and all(0 < s < 1e9 for s in self.splits)):
            raise UserError("Give the splits as two or three shares above 0, such as 80,20 or 80,10,10.")
        if self.splits and self.splits_from:
            raise UserError("Either keep the existing splits or make new ones, not both.")
