import numpy as np
import pytest
from scipy.sparse import csr_array

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.explore import layout
from msnn_gui.explore.layout import lay_out
from msnn_gui.explore.map import Mosaic, make_map
from msnn_gui.pipeline import analyse, score
from msnn_gui.progress import Progress


def test_every_image_has_a_cell_beside_its_own_kind(themed):
    mosaic = make_map(themed.analysis, themed.scores, Progress())
    assert [mosaic.image_at(*cell) for cell in mosaic.cells] == list(range(60))
    distances = np.linalg.norm(mosaic.cells[:, None] - mosaic.cells, axis=2) + 99 * np.eye(60)
    assert (distances.argmin(axis=1) // 20 == np.arange(60) // 20).mean() > 0.9
    assert np.array_equal(make_map(themed.analysis, themed.scores, Progress()).cells, mosaic.cells)


@pytest.mark.parametrize("count", [1, 2, 50])
def test_items_without_links_get_cells_too(count):
    cells = lay_out(csr_array((count, count), dtype=np.float32), Progress())
    assert len(np.unique(cells, axis=0)) == count


@pytest.mark.parametrize("seed", range(8))
def test_the_lasso_takes_what_it_winds_around(seed):
    cells = np.int32([(column, row) for row in range(9) for column in range(12)])
    corners = np.random.default_rng(seed).uniform(-3, 14, (7, 2))
    rays = corners @ (1, 1j) - ((cells + 0.5) @ (1, 1j))[:, None]
    turns = np.angle(np.roll(rays, -1, axis=1) / rays).sum(axis=1)
    inside = Mosaic(cells, np.arange(108, dtype=np.int32).reshape(9, 12)).inside(corners)
    assert inside.tolist() == np.flatnonzero(np.abs(turns) > 1).tolist()


def test_images_keep_their_places_as_the_folder_changes(themed, tmp_path, monkeypatch):
    cache = Cache(tmp_path)

    def mapped(images, within=None):
        pictures = tuple(themed.collection.pictures[image] for image in images)
        *_, analysis = analyse(Collection(themed.collection.folder, pictures), cache, Progress(), ("hsv", "words"))
        return make_map(analysis, score(analysis, cache, Progress(), within=within), Progress()).cells

    mapped(range(20))  # too little of what comes to be kept
    old = [image for image in range(60) if image not in (5, 25, 45)]
    before = mapped(old)
    mapped(old, within=np.arange(30, dtype=np.int32))
    monkeypatch.setattr(layout, "lay_out", None)
    after = mapped(range(60))
    assert len(np.unique(after, axis=0)) == 60
    assert np.abs(after[old] - before).max() <= 1
    for new in (5, 25, 45):
        beside = np.flatnonzero(np.abs(after - after[new]).max(axis=1) == 1)
        assert new // 20 in beside // 20
    assert np.array_equal(mapped(range(2, 60)), after[2:])
    monkeypatch.setattr(layout, "extended", None)
    assert np.array_equal(mapped(range(2, 60)), after[2:])
    cache.close()


@pytest.mark.parametrize("seed", range(4))
def test_items_squeezed_into_a_full_map_each_get_a_cell(seed):
    cells = np.int32([(column, row) for row in range(10) for column in range(10)] + [(-1, -1)] * 25)
    links = csr_array((np.random.default_rng(seed).random((125, 125)) < 0.02).astype(np.float32))
    cells = layout.extended(links, cells)
    assert cells.min() == 0 and len(np.unique(cells, axis=0)) == 125
