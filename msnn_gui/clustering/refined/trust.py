"""How far to trust each source about each item, judged without labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components

from msnn_gui.clustering.refined.agreement import agreements, qualities
from msnn_gui.clustering.refined.confirmation import Confirmed
from msnn_gui.clustering.refined.islands import best_balls
from msnn_gui.clustering.refined.solidity import PLAINLY_SOLID, SOLID, solidity
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.progress import Progress, parallel_map

COPY = 0.9  # the agreement above which two sources are one
NEAR_COPY = 0.55  # and above which one deserves no higher prior than the other
PLAINLY_CLOSED = 0.9  # SR
FEWEST_FOR_LOCAL_WEIGHTS = 150  # items; among fewer, a source's solidity varies by luck
AGREEMENT_POWER = 0.6
SHARING_POWER = 2.3


@dataclass(frozen=True)
class Prior:
    """What is known about a source before seeing it."""

    weight: float = 1.0
    family: str = ""  # sources of one family read the same thing, so their agreement proves nothing
    intrinsic: bool = False  # measured on the item itself, so it cannot belong to another, as a caption can


@dataclass(frozen=True, eq=False)
class _Camp:
    """Sources that agree with each other beyond chance."""

    members: list[int]
    standing: tuple[float, ...]
    overall: float  # the mean solidity of its best member
    solid: Floats  # for each item, under its best member there; 0 for items that the camp may not speak about


def trust(sources: Sequence[Confirmed], priors: Sequence[Prior], progress: Progress) -> Floats:
    """Sources × items. A copy of another source weighs exactly 0, as does one that is noise or fits other items."""
    agreement, convincing = agreements([source.lists for source in sources])
    kept: list[int] = []
    for number, source in enumerate(sources):
        if source.confidence.sum() >= 2 and (agreement[number, kept] <= COPY).all():
            kept.append(number)
    witnesses, groups = _alliances(np.array(kept, dtype=np.intp), convincing, priors)
    weights = np.zeros((len(sources), len(sources[0].lists)), dtype=np.float32)
    for number, belief in _beliefs(groups, witnesses, sources, priors, progress).items():
        weights[number] = belief * sources[number].confidence
    believed = np.flatnonzero(weights.any(axis=1))
    agreement = agreement[np.ix_(believed, believed)]
    quality = qualities(agreement, weights.shape[1])
    twins = np.clip(agreement - np.outer(quality, quality), 0, 1)
    np.fill_diagonal(twins, 1)
    for place, number in enumerate(believed.tolist()):
        merit = quality[place] ** AGREEMENT_POWER * (sources[number].sharing + 0.01) ** SHARING_POWER
        prior = min(priors[other].weight for other in believed[agreement[place] > NEAR_COPY])
        prior **= np.interp(quality[place], [0.45, 0.85], [1, 0])  # it fades before strong evidence
        weights[number] *= prior * merit / twins[place].sum()
    return weights


def _alliances(
    kept: NDArray[np.intp], convincing: NDArray[np.bool_], priors: Sequence[Prior]
) -> tuple[dict[int, int], list[list[int]]]:
    """For each source, how many families back it, counting its own; and the sources that stand or fall together."""

    def components(joined: NDArray[np.bool_]) -> list[list[int]]:
        count, labels = connected_components(joined[np.ix_(kept, kept)])
        return [kept[labels == label].tolist() for label in range(count)]

    witnesses = {n: len({priors[m].family or m for m in group}) for group in components(convincing) for n in group}
    intrinsic = np.array([prior.intrinsic for prior in priors])
    return witnesses, components(convincing | np.outer(intrinsic, intrinsic))


def _beliefs(
    groups: list[list[int]],
    witnesses: dict[int, int],
    sources: Sequence[Confirmed],
    priors: Sequence[Prior],
    progress: Progress,
) -> dict[int, NDArray[np.number]]:
    """The best camp is believed, and so is any other that finds its groups where the believed ones find none."""
    everyone = sorted((number for group in groups for number in group), key=lambda number: -sources[number].sharing)
    solid: dict[int, Floats] = {}
    for batch in (everyone[:2], everyone[2:]):
        solid.update(zip(batch, parallel_map(solidity, [sources[number] for number in batch], progress), strict=True))
        if len(groups) == 1 and any(_overall(one) > PLAINLY_SOLID for one in solid.values()):
            return dict.fromkeys(everyone, np.ones(1))  # the usual case, which the rest would only confirm
    chosen: list[_Camp] = []
    camps = [_camp(group, max(witnesses[number] for number in group), priors, solid) for group in groups]
    for camp in sorted(camps, key=lambda camp: camp.standing, reverse=True):
        if camp.solid.any() and (not chosen or _complements(camp.solid, _highest(one.solid for one in chosen))):
            chosen.append(camp)
    few = len(sources[0].lists) < FEWEST_FOR_LOCAL_WEIGHTS
    if not chosen:  # one large featureless class looks like noise, but noise has no closed groups beside it
        return dict.fromkeys([number for number in everyone if _has_island(sources[number].lists)][:1], np.ones(1))
    if len(chosen) == 1 and (chosen[0].overall > PLAINLY_SOLID or len(chosen[0].members) == 1 or few):
        return dict.fromkeys(chosen[0].members, np.ones(1))
    # No source sees groups everywhere, so each counts where it does.
    return {
        number: (camp.solid > 0) * (0.1 + np.clip((solid[number] - SOLID) / (PLAINLY_SOLID - SOLID), 0, 1)) ** 2
        for camp in chosen
        for number in camp.members
    }


def _camp(members: list[int], witnesses: int, priors: Sequence[Prior], solid: dict[int, Floats]) -> _Camp:
    overall = max(_overall(solid[number]) for number in members)
    best = _highest(solid[number] for number in members)
    heard = (best > PLAINLY_SOLID) | (witnesses > 1 or overall > SOLID)
    standing = (witnesses, overall > SOLID, max(priors[number].weight for number in members), overall)
    return _Camp(members, standing, overall, best * heard)


def _has_island(lists: Indices) -> bool:
    centres = np.arange(0, len(lists), 1 + len(lists) // 5000, dtype=np.int32)
    return bool(best_balls(lists, centres)[1].max() > PLAINLY_CLOSED)


def _highest(solids: Iterable[Floats]) -> Floats:
    return reduce(np.maximum, solids)


def _overall(solid: Floats) -> float:
    return float(solid.sum()) / max(int(np.count_nonzero(solid)), 1)


def _complements(solid: Floats, believed: Floats) -> bool:
    """Captions that belong to other images are solid too, but no more where the pictures are weak than elsewhere."""
    if 2 * np.count_nonzero(solid * believed) < np.count_nonzero(solid):
        return True
    firm = solid > PLAINLY_SOLID
    count = np.count_nonzero(firm)
    if not 0 < count < len(firm):
        return False
    chance = believed.std() * np.sqrt(1 / count - 1 / len(firm))
    return bool(believed.mean() - believed[firm].mean() > 4 * chance)
