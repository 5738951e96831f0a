from hypothesis import given, settings
from hypothesis import strategies as st

from msnn_gui.qt.grid.geometry import Geometry, Place


@st.composite
def geometries(draw):
    sections = draw(st.lists(st.tuples(st.integers(1, 60), st.booleans(), st.booleans()), min_size=1, max_size=6))
    sizes, unfolded, tall = zip(*sections, strict=True)
    return Geometry(sizes, unfolded, draw(st.integers(100, 1500)), draw(st.integers(48, 320)), 2, tall)


quickly = settings(max_examples=40, derandomize=True, deadline=None, database=None)


def places(geometry):
    return [Place(section, n) for section in range(len(geometry)) for n in range(geometry.shown(section))]


@quickly
@given(geometries())
def test_a_click_in_a_cell_finds_that_cell(geometry):
    for place in places(geometry) + [Place(section) for section in range(len(geometry))]:
        left, top, width, height = geometry.box(place)
        assert left + width <= geometry.width
        assert geometry.place_at(left + width // 2, top + height // 2) == place


@quickly
@given(geometries(), st.integers(0, 2000))
def test_every_cell_in_a_band_is_painted(geometry, top):
    painted = {Place(section, n) for section, positions in geometry.between(top, top + 400) for n in positions}
    assert all(
        place in painted for place in places(geometry) if top - geometry.side < geometry.box(place)[1] < top + 400
    )
    assert len(painted) <= (400 // geometry.pitch + 2) * geometry.columns


@quickly
@given(geometries())
def test_the_arrows_visit_everything_in_order(geometry):
    every = places(geometry)
    assert [geometry.beside(place, 1) for place in every] == every[1:] + every[-1:]
    assert [geometry.beside(place, -1) for place in every] == every[:1] + every[:-1]
    for place in every:
        if place.position % geometry.columns == 0 and (lower := geometry.below(place, 0)) != place:
            assert geometry.above(lower, 0) == place
