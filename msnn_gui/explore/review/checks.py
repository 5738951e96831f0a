"""The checks, each giving its findings."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.explore.odd_captions import odd_captions
from msnn_gui.explore.review import findings
from msnn_gui.explore.review.candidates import components
from msnn_gui.explore.review.findings import Finding, Findings
from msnn_gui.explore.review.labelling import Labelling
from msnn_gui.explore.review.labels import wrong_labels
from msnn_gui.explore.review.poor import poor_pictures
from msnn_gui.explore.review.repeats import Repeats
from msnn_gui.explore.review.sketches import sketch_all
from msnn_gui.progress import Progress

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

KEPT_SPLITS = ("test", "validation")  # of a leak, in order: taking the picture out of training leaves scores comparable


def check_pictures(collection: Collection, repeats: Repeats, cache: Cache, progress: Progress) -> Findings:
    pictures = collection.pictures

    def copies(images: Indices) -> Finding:
        keeper = pictures[images[0]]
        sizes = [f"{pictures[image].width:,} × {pictures[image].height:,}" for image in images]
        same = [pictures[image].digest == keeper.digest for image in images]
        others = (
            "identical" if identical else f"{size}, saved again" if size == sizes[0] else f"{size}, resized"
            for size, identical in zip(sizes[1:], same[1:], strict=True)
        )
        title = f"{'Identical to' if all(same) else 'Copies of'} {name(images)}"
        return Finding(findings.COPIES, images, title, (sizes[0], *others))

    def name(images: Indices) -> str:
        return pictures[images[0]].file.rpartition("/")[2]

    poor = poor_pictures(collection, sketch_all(collection, cache, progress))
    return {
        findings.COPIES: [copies(images) for images in repeats.copies],
        findings.VARIANTS: [
            Finding(findings.VARIANTS, s, f"Variants of {name(s)}", ("", *(repeats.changes[image] for image in s[1:])))
            for s in repeats.variants
        ],
        findings.BURSTS: [Finding(findings.BURSTS, s, f"Burst with {name(s)}", ("",) * len(s)) for s in repeats.bursts],
        findings.POOR: [
            Finding(findings.POOR, np.array([image], np.int32), reason.capitalize(), (reason,))
            for image, reason in poor.items()
        ],
    }


def check_labels(analysis: "Analysis", labels: Labelling, progress: Progress) -> Findings:
    """Nothing, if the labels were only guessed to be classes and the pictures do not bear that out."""
    suspects = wrong_labels(analysis, labels.values, progress, only_if_learnable=labels.guessed)
    if suspects is None:
        return {}
    found = []
    for one in suspects:
        images = np.array([one.image, *one.look_alikes], np.int32)
        remarks = tuple(labels.values[image] for image in images)
        found.append(Finding(findings.WRONG_LABELS, images, f"{one.label} → {one.suggested}", remarks, one.suggested))
    return {findings.WRONG_LABELS: found}


def check_leaks(repeats: Repeats, splits: Labelling | None, labels: Labelling | None) -> Findings:
    found = {}
    if splits:
        links = [(images[0], other) for images in (*repeats.copies, *repeats.variants) for other in images[1:]]
        worse = Counter(other for _, other in links)
        merit = {split: place for place, split in enumerate(KEPT_SPLITS)}
        sets = [
            np.array(sorted(images, key=lambda i: (merit.get(splits.values[i], len(merit)), worse[i])), np.int32)
            for images in components(links, len(splits.values))
        ]
        found[findings.LEAKS] = _spanning(findings.LEAKS, sets, splits.values)
    if labels:
        found[findings.CONFLICTS] = _spanning(findings.CONFLICTS, repeats.copies, labels.values)
    return found


def check_captions(analysis: "Analysis", cache: Cache, progress: Progress) -> Findings:
    pictures = analysis.collection.pictures
    if not any(picture.caption for picture in pictures):
        return {}
    found = []
    for images in odd_captions(analysis, progress, cache):
        captions = tuple(" ".join(pictures[image].caption[:300].split()) for image in images)
        found.append(Finding(findings.ODD_CAPTIONS, images, captions[0], captions))
    return {findings.ODD_CAPTIONS: found}


def _spanning(kind: findings.Kind, sets: Sequence[Indices], values: Sequence[str]) -> list[Finding]:
    found = []
    for images in sets:
        remarks = tuple(values[image] for image in images)
        if len(different := dict.fromkeys(filter(None, remarks))) > 1:
            found.append(Finding(kind, images, f"In {' and '.join(different)}", remarks))
    return found
