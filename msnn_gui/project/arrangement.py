"""The clusters with a person's edits laid over them: what the window shows and the exports write."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Cluster, Clustering, Evidence, Indices, Tree, best_labels, flatten
from msnn_gui.project.edits import ARRIVED, NO_IMAGES, Edits, Kept, united, without
from msnn_gui.sources.catalogue import modalities_of

if TYPE_CHECKING:
    from msnn_gui.pipeline.scoring import Scores

# An automatic cluster is a kept one found again if it has this many of its members for each stranger.
MEMBERS_PER_STRANGER = 2
# Images that arrived later are not strangers to a kept cluster, in an automatic one that has this share of it.
GROWN_FROM = 1 / 3

Naming = Callable[[Sequence[Indices], Sequence[str], Sequence[Sequence[str]]], list[str]]  # sets, taken, sources


_modalities_of = lru_cache(4096)(modalities_of)


class _Entry(NamedTuple):
    rank: int  # of the automatic cluster that it comes from
    members: Indices
    judged: Cluster | Evidence
    kept: Kept | None
    node: int


@dataclass(eq=False, slots=True)  # never changed, but freezing would slow the making of thousands
class Group:
    id: int  # a kept cluster's lasts; the arranger gives an automatic one its rank
    name: str
    members: Indices  # most typical first
    sources: tuple[str, ...]
    score: float
    pinned: bool = False
    edited: bool = False
    node: int = -1  # in the arrangement's tree
    named: bool = True  # False for a fallback such as "Cluster 7"

    def with_id(self, id: int) -> "Group":
        return Group(
            id, self.name, self.members, self.sources, self.score, self.pinned, self.edited, self.node, self.named
        )

    @property
    def modalities(self) -> tuple[str, ...]:
        """Strongest first."""
        return _modalities_of(self.sources)


@dataclass(frozen=True, eq=False)
class Focus:
    """Some images, clustered on their own. Clusters that were kept before the focus began do not claim them."""

    images: Indices
    earlier: Edits


@dataclass(frozen=True, eq=False)
class Arrangement:
    groups: tuple[Group, ...]  # best first
    labels: Indices  # for each image, the position in `groups` of its best group, or -1
    unclustered: Indices  # without those set aside
    edits: Edits
    focused: bool = False
    set_aside: Indices = field(default_factory=lambda: NO_IMAGES)
    tree: Tree | None = None
    capped: bool = False  # k_max is cutting clusters apart

    def groups_of(self, image: int) -> list[Group]:
        """The image's best group, then any others."""
        members, owners = self.memberships
        positions = sorted(owners[members == image], key=lambda position: position != self.labels[image])
        return [self.groups[position] for position in positions]

    def closest_to(self, images: Indices) -> Group | None:
        """The group most like this set, such as a group from before an edit or a slider move."""
        members, owners = self.memberships
        common = np.bincount(owners[np.isin(members, images, kind="table")], minlength=len(self.groups))
        if not common.any():
            return None
        return self.groups[int(np.argmax(common / (np.bincount(owners) + len(images) - common)))]

    @cached_property
    def memberships(self) -> tuple[Indices, Indices]:
        """Every group's members end to end, and for each the position of its group."""
        return flatten([group.members for group in self.groups])

    @cached_property
    def group_counts(self) -> NDArray[np.intp]:
        """For each image, how many groups it is in."""
        return np.bincount(self.memberships[0], minlength=len(self.labels))


class Arranger:
    """Lays edits over the clusterings of one `Scores`. Keep it between slider moves: it remembers what it judged."""

    def __init__(self, scores: "Scores", naming: Naming) -> None:
        self._naming = naming
        self._source_names = lru_cache(4096)(lambda positions: tuple(scores.sources[i] for i in positions))

        @lru_cache(maxsize=4096)
        def judge(members: bytes) -> Evidence:
            return scores.evidence(np.frombuffer(members, np.int32).copy())

        self._judge = judge

    def arrange(self, clustering: Clustering, edits: Edits | None = None, focus: Focus | None = None) -> Arrangement:
        edits = edits if edits is not None else Edits()
        count = len(clustering.labels)
        shown = np.zeros(count + 1, bool)  # the last entry stands for every missing file
        shown[focus.images if focus else slice(count)] = True
        hidden = {kept.id for kept in focus.earlier.kept} if focus else set()
        hidden |= {kept.id for kept in edits.kept if kept.name_only}
        present = edits.without_clusters(*hidden).with_members(lambda images: images[shown.take(images, mode="clip")])

        overlay, clusters = _Overlay(clustering, present), clustering.clusters
        entries = []
        names = given_names(edits, [members for _, members in overlay.rest], count)
        for (rank, members), named in zip(overlay.rest, names, strict=True):
            judged = clusters[rank] if members is clusters[rank].members else self._judge(members.tobytes())
            entries.append(_Entry(rank, members, judged, named, clusters[rank].node))
        for position, kept in enumerate(present.kept):
            rank, members, twin = overlay.place(position)
            node = clusters[rank].node if rank < len(clusters) and overlay.successors[rank] == position else -1
            entries.append(_Entry(rank, members, twin or self._judge(members.tobytes()), kept, node))
        entries = _best_first(entries, clusters)
        groups = self._groups(entries)

        labels = _labels(entries, clustering, present, overlay.successors)
        unclustered = np.flatnonzero((labels < 0) & shown[:count]).astype(np.int32)
        aside = np.sort(present.removed)
        tree, capped = clustering.tree, clustering.capped
        return Arrangement(groups, labels, without(unclustered, aside), edits, focus is not None, aside, tree, capped)

    def _groups(self, entries: list[_Entry]) -> tuple[Group, ...]:
        typed = [entry.kept.name for entry in entries if entry.kept and entry.kept.name]
        unnamed = [entry for entry in entries if not (entry.kept and entry.kept.name)]
        sources = [self._source_names(entry.judged.sources) for entry in unnamed]
        names = iter(self._naming([entry.members for entry in unnamed], typed, sources))
        groups = []
        for number, (rank, members, judged, kept, node) in enumerate(entries, 1):
            name = kept.name if kept and kept.name else next(names)
            facts = name or f"Cluster {number}", members, self._source_names(judged.sources), float(judged.score)
            marks = (kept.pinned, kept.edited) if kept else (False, False)
            groups.append(Group(kept.id if kept else rank, *facts, *marks, node, bool(name)))
        return tuple(groups)


def given_names(edits: Edits, sets: Sequence[Indices], count: int | None = None) -> list[Kept | None]:
    """For each set, the name-only cluster that it is: they share two thirds of the images that both could have."""
    names: list[Kept | None] = [None] * len(sets)
    parts = [kept for kept in edits.kept if kept.name_only]
    if not parts or not sets:
        return names
    members, owners = flatten(sets)
    batches, best = _batches(edits, int(members.max(initial=0)) + 1)[members], np.zeros(len(sets))
    for kept in parts:
        size = len(kept.shared) if count is None else int((kept.shared < count).sum())
        common = np.bincount(owners[np.isin(members, kept.shared)], minlength=len(sets))
        known = np.bincount(owners[batches <= kept.batch], minlength=len(sets))
        share = common / np.maximum(known + size - common, 1)
        position = int(share.argmax())
        if share[position] >= max(2 / 3, best[position]):
            names[position], best[position] = kept, share[position]
    return names


def _batches(edits: Edits, count: int) -> Indices:
    arrived = edits.notes.get(ARRIVED, {})
    batches = np.zeros(max(count, max(arrived, default=0) + 1), np.int32)
    batches[list(arrived)] = list(arrived.values())
    return batches


def _best_first(entries: list[_Entry], clusters: Sequence[Cluster]) -> list[_Entry]:
    """The clusterer's order, with each cluster that the edits changed put where its new score belongs."""
    falling = np.minimum.accumulate([cluster.score for cluster in clusters]).tolist()
    return sorted(
        entries, key=lambda e: (-(falling[e.rank] if isinstance(e.judged, Cluster) else e.judged.score), e.rank)
    )


class _Overlay:
    """Which automatic clusters are kept ones found again, and what is left of the others."""

    def __init__(self, clustering: Clustering, edits: Edits) -> None:
        self._clusters, self._labels, self._kept = clustering.clusters, clustering.labels, edits.kept
        count = len(clustering.labels)
        self._members, self._owners = flatten([cluster.members for cluster in self._clusters])
        self._sizes = np.bincount(self._owners, minlength=len(self._clusters))
        self._decided = np.zeros(count, bool)  # by the person, so they say nothing about which cluster is which
        self._decided[np.concatenate([edits.removed, *(kept.placed for kept in edits.kept)])] = True
        self._batches = _batches(edits, count)
        self._claimed = self._decided.copy()
        self._claimed[np.concatenate([NO_IMAGES, *(kept.found for kept in edits.kept)])] = True

        self.successors = self._find_successors()  # for each automatic cluster, the kept one that it is, or -1
        left = self._sizes - np.bincount(self._owners[self._claimed[self._members]], minlength=len(self._clusters))
        self.rest = [
            (rank, cluster.members if size == len(cluster.members) else self._unclaimed(cluster.members))
            for rank, (cluster, size, successor) in enumerate(
                zip(self._clusters, left.tolist(), self.successors.tolist(), strict=True)
            )
            if successor < 0 and size
        ]

    def place(self, position: int) -> tuple[int, Indices, Cluster | None]:
        """A kept cluster's rank, its members with any that join it, and the automatic cluster that it equals."""
        kept = self._kept[position]
        ranks = np.flatnonzero(self.successors == position)
        members = kept.members
        if not len(ranks):
            labels = self._labels[members]
            labels = labels[labels >= 0]
            return int(np.bincount(labels).argmax()) if len(labels) else len(self._clusters), members, None
        first = self._clusters[ranks[0]]
        if not kept.pinned:
            members = united(members, *(self._unclaimed(self._clusters[rank].members) for rank in ranks))
        if len(members) == len(first.members) and np.array_equal(np.sort(members), np.sort(first.members)):
            return int(ranks[0]), first.members, first
        return int(ranks[0]), members, None

    def _unclaimed(self, members: Indices) -> Indices:
        return members[~self._claimed[members]]

    def _find_successors(self) -> Indices:
        successors = np.full(len(self._clusters), -1, np.int32)
        if not self._kept:
            return successors
        undecided = np.bincount(self._owners[~self._decided[self._members]], minlength=len(self._clusters))
        found = self._overlaps([kept.found for kept in self._kept])
        shared = self._overlaps([kept.shared for kept in self._kept])
        for pair in sorted(found | shared, key=lambda pair: found.get(pair, 0)):  # the largest share is set last
            rank, position = divmod(pair, len(self._kept))
            kept, ours, overlapping = self._kept[position], found.get(pair, 0), shared.get(pair, 0)
            strangers = undecided[rank] - ours - overlapping
            if ours + overlapping >= GROWN_FROM * (len(kept.found) + len(kept.shared)):
                strangers -= int((self._batches[self._unclaimed(self._clusters[rank].members)] > kept.batch).sum())
            # A cluster that lay wholly inside another has only shared members to be known by.
            is_inner = not len(kept.found) and overlapping * 3 >= len(kept.shared) * 2
            if max(ours, overlapping * is_inner) >= max(MEMBERS_PER_STRANGER * strangers, 1):
                successors[rank] = position
        return successors

    def _overlaps(self, sets: list[Indices]) -> dict[int, int]:
        """How many images each automatic cluster and each set share, keyed by `rank * len(sets) + position`."""
        images, positions = flatten(sets)
        pairs: list[NDArray[np.int64]] = [np.zeros(0, np.int64)]
        while len(images):  # an image may be in several sets, so take one of them in each round
            holder = np.full(len(self._decided), -1, np.int32)
            holder[images] = positions
            holders = holder[self._members]
            pairs.append((self._owners.astype(np.int64) * len(sets) + holders)[holders >= 0])
            waiting = holder[images] != positions
            images, positions = images[waiting], positions[waiting]
        keys, counts = np.unique(np.concatenate(pairs), return_counts=True)
        return dict(zip(keys.tolist(), counts.tolist(), strict=True))


def _labels(entries: Sequence[_Entry], clustering: Clustering, edits: Edits, successors: Indices) -> Indices:
    """An image stays with its best automatic cluster if it is still in it, and else goes to the first that has it."""
    position_of = {e.kept.id if e.kept and not e.kept.name_only else e.rank: at for at, e in enumerate(entries)}
    ids = [edits.kept[position].id if position >= 0 else rank for rank, position in enumerate(successors.tolist())]
    preferred = np.array([*(position_of.get(each, -1) for each in ids), -1], np.int32)[clustering.labels]
    return best_labels([entry.members for entry in entries], preferred)
