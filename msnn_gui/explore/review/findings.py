"""What a review finds, in one shape for the window, the command and the page. Importing this costs little."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from msnn_gui.clustering.result import Indices


@dataclass(frozen=True)
class Kind:
    key: str  # in JSON, and in the topic of dismissals
    title: str
    one: str
    many: str
    hint: str
    is_set: bool = True  # its images are all in question; otherwise only the first is, and the rest are for comparison

    def counted(self, count: int) -> str:
        return f"{count or 'no':{',' if count else ''}} {self.one if count == 1 else self.many}"


COPIES = Kind(
    "copies",
    "Copies",
    "set of copies",
    "sets of copies",
    "The same picture, saved again or resized. Each was compared with the first, which is the one to keep.",
)
VARIANTS = Kind(
    "variants",
    "Variants",
    "set of variants",
    "sets of variants",
    "One picture, edited. The likeliest original is first, and which to keep is up to you.",
)
BURSTS = Kind("bursts", "Bursts", "burst", "bursts", "Frames of one moment, the sharpest and best exposed first.")
POOR = Kind(
    "poor",
    "Poor",
    "poor picture",
    "poor pictures",
    "Blurred, dark, blown out, blank, tiny or cut short.",
    is_set=False,
)
WRONG_LABELS = Kind(
    "wrong_labels",
    "Labels",
    "wrong label",
    "wrong labels",
    "Each suspect is beside its look-alikes, the surest first. An accepted label goes to the exports; no file moves.",
    is_set=False,
)
LEAKS = Kind(
    "leaks",
    "Leaks",
    "leak",
    "leaks",
    "One picture in several splits, so a model is tested on what it was trained on. The one to keep is first.",
)
CONFLICTS = Kind("label_conflicts", "Conflicts", "label conflict", "label conflicts", "Copies with different labels.")
ODD_CAPTIONS = Kind(
    "odd_captions",
    "Captions",
    "odd caption",
    "odd captions",
    "Captions that may belong to another picture, each beside its look-alikes. Some will be right.",
    is_set=False,
)
KINDS = (COPIES, VARIANTS, BURSTS, POOR, WRONG_LABELS, LEAKS, CONFLICTS, ODD_CAPTIONS)


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Kind
    images: Indices
    title: str
    remarks: tuple[str, ...]  # for each image: what differs, or its label, split or caption
    suggested: str = ""  # for a wrong label

    @property
    def subjects(self) -> Indices:
        """The images in question."""
        return self.images if self.kind.is_set else self.images[:1]


Findings = Mapping[Kind, Sequence[Finding]]  # a kind that could not be checked is absent


def summary(findings: Findings) -> str:
    counts = [kind.counted(len(found)) for kind, found in findings.items() if found]
    return " · ".join(counts) or "Nothing left to review"


def runs(found: Iterable[Finding]) -> list[list[Finding]]:
    """What goes under one heading: a finding on its own, or single pictures with the same fault."""
    return [list(run) for _, run in groupby(found, lambda one: one.title if one.kind is POOR else one)]


def images_of(found: Iterable[Finding]) -> Indices:
    return np.concatenate([np.zeros(0, np.int32), *(one.images for one in found)])
