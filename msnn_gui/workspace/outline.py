"""The tree as people read it: named parents above the clusters, and the kinds within each."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import cast

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices, Tree
from msnn_gui.project.arrangement import Arrangement, Group, Naming
from msnn_gui.project.edits import united

MOST_SIBLINGS = 12
MOST_WITHOUT_PARENTS = 15  # so few clusters are quicker to read as a plain list
MOST_KINDS = 6
SMALLEST_KIND = 3
MOST_TAKEN = 200  # of the best clusters under some parents, whose names those avoid


_Part = tuple[int, list[Group]]  # a node, and the clusters under it


@dataclass(eq=False)  # never changed, but freezing would slow the making of thousands
class Heading:
    """A parent, which has `children`; a cluster, which has `group`; or a kind within a cluster, which has neither.

    Of a thousand parents only a few are ever looked at, so names and members wait until they are asked for.
    """

    node: int
    find_name: Callable[[], str]  # "" if there is none
    stand_in: str
    group: Group | None = None
    children: tuple["Heading", ...] = ()
    images: Indices | None = None  # of a kind

    @property
    def name(self) -> str:
        return self.find_name() or self.stand_in

    @property
    def named(self) -> bool:
        return bool(self.find_name())

    @cached_property
    def members(self) -> Indices:
        if self.children:
            return _joined(list(self.groups()))
        return self.group.members if self.group else cast(Indices, self.images)

    def groups(self) -> Iterator[Group]:
        if self.group:
            yield self.group
        for child in self.children:
            yield from child.groups()


class Outline:
    def __init__(self, arrangement: Arrangement, naming: Naming, times: NDArray[np.float64] | None = None) -> None:
        """With each image's `times`, the earliest cluster comes first instead of the best, and the undated last."""
        self._tree, self._naming = arrangement.tree, naming
        groups = list(arrangement.groups)
        if times is not None:
            groups.sort(key=lambda group: np.fmin.reduce(times[group.members], initial=np.inf))
        used = {source for sources in {group.sources for group in groups} for source in sources}
        self._by_events = sorted(used) if used <= {"time", "place"} else []  # then every heading is named like an event
        self.groups: list[Group] = []  # each parent's clusters together, and otherwise best first
        self._parent: dict[Heading | int, Heading] = {}  # of a heading, or of a cluster by its id
        self.top = self._headings(-1, groups, lambda: "")
        for heading in self.top:
            heading.find_name()

    def parents(self, group: Group) -> tuple[Heading, ...]:
        """From the top down."""
        found: list[Heading] = []
        while parent := self._parent.get(found[0] if found else group.id):
            found.insert(0, parent)
        return tuple(found)

    def path(self, group: Group) -> tuple[str, ...]:
        """The names of a cluster's parents, then its own."""
        return (*(parent.name for parent in self.parents(group)), group.name)

    def has_kinds(self, heading: Heading) -> bool:
        return self._tree is not None and heading.node >= 0 and self._tree.ends[heading.node] > heading.node + 2

    def kinds(self, heading: Heading) -> tuple[Heading, ...]:
        """The main branches within a cluster or a kind, largest first."""
        tree = self._tree
        if tree is None or heading.node < 0:
            return ()
        leaves = tree.leaves[heading.members]

        def within(node: int) -> Indices:
            return heading.members[(leaves >= node) & (leaves < tree.ends[node])]

        def below(node: int) -> list[int]:
            return [child for child in tree.children(node).tolist() if len(within(child)) >= SMALLEST_KIND]

        nodes = below(heading.node)
        while nodes:  # a branch that holds most of the images is no news, so show what it parts into
            largest = max(nodes, key=lambda node: len(within(node)))
            parts = below(largest)
            if not parts or len(nodes) + len(parts) > MOST_KINDS + 1 or 2 * len(within(largest)) < len(leaves):
                break
            nodes = [node for node in nodes if node != largest] + parts
        nodes.sort(key=lambda node: -len(within(node)))
        sets = [within(node) for node in nodes] if len(nodes) > 1 else []
        names = self._naming(sets, [heading.name], [self._by_events] * len(sets))
        return tuple(
            Heading(node, name.__str__, f"Kind {number}", images=members)
            for number, (name, members, node) in enumerate(zip(names, sets, nodes, strict=False), 1)
        )

    def _parts(self, node: int, groups: list[Group]) -> list[_Part]:
        """Share the clusters out among about a dozen branches, by opening the fullest again and again."""
        if self._tree is None or len(groups) <= MOST_WITHOUT_PARENTS:
            return [(group.node, [group]) for group in groups]
        parts = _by_child(self._tree, node, groups)
        while True:
            fullest = max(parts, key=lambda part: len(part[1]))
            if len(parts) > 1 and len(fullest[1]) <= len(groups) / MOST_SIBLINGS + 2:
                break
            opened = _by_child(self._tree, *fullest)
            if len(parts) > 1 and len(parts) + len(opened) - 1 > MOST_SIBLINGS:
                break
            parts = [part for part in parts if part is not fullest] + opened
        rank = {group.id: position for position, group in enumerate(groups)}
        return sorted(parts, key=lambda part: rank[part[1][0].id])

    def _headings(self, node: int, groups: list[Group], above: Callable[[], str]) -> tuple[Heading, ...]:
        parts = self._parts(node, groups)

        @cache
        def names() -> dict[int, str]:
            sets = {node: _joined(under) for node, under in parts if len(under) > 1}
            taken = [above(), *(group.name for group in groups[:MOST_TAKEN])]
            found = self._naming(list(sets.values()), taken, [self._by_events] * len(sets))
            return dict(zip(sets, found, strict=True))

        def name_of(node: int) -> str:
            return names()[node]

        headings = []
        for node, under in parts:
            if len(under) == 1:
                self.groups.append(group := under[0])
                headings.append(Heading(group.node, (group.name if group.named else "").__str__, group.name, group))
                continue
            name = partial(name_of, node)
            largest = max(under, key=lambda group: len(group.members))
            stand_in = f"{largest.name} and others" if largest.named else f"{len(under):,} clusters"
            headings.append(parent := Heading(node, name, stand_in, children=self._headings(node, under, name)))
            self._parent |= {child.group.id if child.group else child: parent for child in parent.children}
        return tuple(headings)


def _joined(groups: list[Group]) -> Indices:
    members = np.concatenate([group.members for group in groups])
    return members if np.bincount(members).max() < 2 else united(members)


def _by_child(tree: Tree, node: int, groups: list[Group]) -> list[_Part]:
    """The clusters under each of a node's children. One that is under none stands alone."""
    children = [-1, *tree.children(node).tolist()]
    under: dict[int, list[Group]] = {}
    for group in groups:
        under.setdefault(children[bisect_right(children, group.node) - 1], []).append(group)
    return [(group.node, [group]) for group in under.pop(-1, [])] + list(under.items())
