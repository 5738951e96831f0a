"""The tree as people read it: named parents above the clusters, and the kinds within each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msnn_gui.clustering.result import Indices, Tree
from msnn_gui.project.arrangement import Arrangement, Group, Naming
from msnn_gui.project.edits import united

MOST_SIBLINGS = 12
MOST_WITHOUT_PARENTS = 15  # so few clusters are quicker to read as a plain list
MOST_KINDS = 6
SMALLEST_KIND = 3


@dataclass(frozen=True, eq=False)
class Heading:
    """A parent, which has `children`; a cluster, which has `group`; or a kind within a cluster, which has neither."""

    name: str
    members: Indices
    node: int
    group: Group | None = None
    children: tuple["Heading", ...] = ()
    named: bool = True  # false if the name only stands in for one

    def groups(self) -> Iterator[Group]:
        if self.group:
            yield self.group
        for child in self.children:
            yield from child.groups()


class Outline:
    def __init__(self, arrangement: Arrangement, naming: Naming) -> None:
        self._tree, self._naming = arrangement.tree, naming
        self._taken = [group.name for group in arrangement.groups]
        groups = list(arrangement.groups)
        used = {source for group in groups for source in group.sources}
        self._by_events = sorted(used) if used <= {"time", "place"} else []  # then every heading is named like an event
        nested = self._tree is not None and len(groups) > MOST_WITHOUT_PARENTS
        self.top = self._headings(self._parts(-1, groups) if nested else [(group.node, [group]) for group in groups])

    @cached_property
    def groups(self) -> tuple[Group, ...]:
        """Each parent's clusters together, and otherwise best first."""
        return tuple(group for heading in self.top for group in heading.groups())

    def parents(self, group: Group) -> tuple[Heading, ...]:
        """From the top down."""
        return self._parents.get(group.id, ())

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
            Heading(name or f"Kind {number}", members, node, named=bool(name))
            for number, (name, members, node) in enumerate(zip(names, sets, nodes, strict=False), 1)
        )

    @cached_property
    def _parents(self) -> dict[int, tuple[Heading, ...]]:
        found = {}
        pending: list[tuple[Heading, tuple[Heading, ...]]] = [(heading, ()) for heading in self.top]
        while pending:
            heading, above = pending.pop()
            if heading.group:
                found[heading.group.id] = above
            pending += [(child, (*above, heading)) for child in heading.children]
        return found

    def _parts(self, node: int, groups: list[Group]) -> list[tuple[int, list[Group]]]:
        """Share the clusters out among about a dozen branches, by opening the fullest again and again."""
        assert self._tree
        parts = _by_child(self._tree, node, groups)
        while True:
            fullest = max(parts, key=lambda part: len(part[1]))
            opened = _by_child(self._tree, *fullest) if len(fullest[1]) > 1 else []
            crowded = len(parts) + len(opened) - 1 > MOST_SIBLINGS
            if not opened or (len(parts) > 1 and (crowded or len(fullest[1]) <= len(groups) / MOST_SIBLINGS + 2)):
                rank = {group.id: position for position, group in enumerate(groups)}
                return sorted(parts, key=lambda part: rank[part[1][0].id])
            parts = [part for part in parts if part is not fullest] + opened

    def _headings(self, parts: list[tuple[int, list[Group]]]) -> tuple[Heading, ...]:
        sets = [united(*(group.members for group in groups)) for _, groups in parts if len(groups) > 1]
        names = self._naming(sets, self._taken, [self._by_events] * len(sets)) if sets else []
        found = iter(zip(names, sets, strict=True))
        headings = []
        for node, groups in parts:
            if len(groups) == 1:
                (group,) = groups
                headings.append(Heading(group.name, group.members, group.node, group, named=group.named))
                continue
            name, members = next(found)
            self._taken.append(name)
            flat = len(groups) <= MOST_WITHOUT_PARENTS
            children = self._headings([(each.node, [each]) for each in groups] if flat else self._parts(node, groups))
            stand_in = f"{max(groups, key=lambda group: len(group.members)).name} and others"
            headings.append(Heading(name or stand_in, members, node, children=children, named=bool(name)))
        return tuple(headings)


def _by_child(tree: Tree, node: int, groups: list[Group]) -> list[tuple[int, list[Group]]]:
    """The clusters under each of a node's children. One that is under none stands alone."""
    children = tree.children(node)
    places = np.searchsorted(children, [group.node for group in groups], "right") - 1
    under: dict[int, list[Group]] = {}
    for group, place in zip(groups, places.tolist(), strict=True):
        under.setdefault(int(children[place]) if place >= 0 else -1, []).append(group)
    return [(group.node, [group]) for group in under.pop(-1, [])] + list(under.items())
