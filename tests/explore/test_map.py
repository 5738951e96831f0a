import numpy as np
import pytest
from scipy.sparse import csr_array

from msnn_gui.explore.layout import lay_out
from msnn_gui.explore.map import Mosaic, make_map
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
