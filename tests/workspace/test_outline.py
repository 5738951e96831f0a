import numpy as np
import pytest

from msnn_gui.clustering.result import Tree
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import Edits
from msnn_gui.workspace.branches import branches_in, with_detail, without_detail
from msnn_gui.workspace.outline import MOST_WITHOUT_PARENTS, Outline


def random_tree(random, depth):
    """Depth first, with four items in each leaf."""
    parents, depths = [], []

    def grow(parent, level):
        parents.append(parent)
        depths.append(level)
        node = len(parents) - 1
        for _ in range(random.integers(2, 4) if level < depth else 0):
            grow(node, level + 1)

    grow(-1, 0)
    depths = np.array(depths)
    return Tree(np.array(parents, np.int32), np.repeat(np.flatnonzero(depths == depth), 4).astype(np.int32)), depths


def outline_at(tree, nodes):
    groups = tuple(Group(n, f"G{node}", tree.members(node), (), 1.0, node=int(node)) for n, node in enumerate(nodes))
    none = np.zeros(0, np.int32)
    arrangement = Arrangement(groups, np.zeros(len(tree.leaves), np.int32), none, Edits(), tree=tree)
    return groups, Outline(arrangement, lambda sets, *_: [f"{len(members)}" for members in sets])


@pytest.mark.parametrize("seed", range(5))
def test_many_clusters_fold_under_a_few_parents_that_are_branches_of_the_tree(seed):
    random = np.random.default_rng(seed)
    tree, depths = random_tree(random, 7)
    groups, outline = outline_at(tree, random.permutation(np.flatnonzero(depths == 6)))
    assert sorted(group.id for group in outline.groups) == list(range(len(groups))) and outline.groups[0] is groups[0]
    assert 1 < len(outline.top) <= 12
    for group in groups:
        assert outline.path(group)[-1] == group.name
        for parent in outline.parents(group):
            assert 1 < len(parent.children) <= MOST_WITHOUT_PARENTS
            assert np.array_equal(np.sort(parent.members), tree.members(parent.node))
            assert parent.node < group.node < tree.ends[parent.node]


def test_a_few_clusters_stay_a_plain_list_and_open_into_their_kinds():
    tree, depths = random_tree(np.random.default_rng(0), 3)
    groups, outline = outline_at(tree, np.flatnonzero(depths == 1))
    assert [heading.group for heading in outline.top] == list(groups)
    for heading in outline.top:
        kinds = outline.kinds(heading)
        assert outline.has_kinds(heading) and len(kinds) > 1
        assert sorted(np.concatenate([kind.members for kind in kinds])) == heading.members.tolist()


def test_a_branch_is_found_again_by_its_images_and_steps_add_up():
    tree, depths = random_tree(np.random.default_rng(1), 4)
    one, other = np.flatnonzero(depths == 2)[:2].tolist()
    edits = with_detail(with_detail(Edits(), tree.members(one)[1:], 1), tree.members(one), 1)
    edits = with_detail(edits, tree.members(other), -1)
    assert branches_in(tree, edits) == ((one, 2), (other, -1))
    assert branches_in(tree, without_detail(edits)) == ()
