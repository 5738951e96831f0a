from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from msnn_gui.clustering.result import Clustering
from msnn_gui.qt.panels.why_cluster import WhyCluster
from msnn_gui.qt.panels.why_image import WhyImage
from msnn_gui.qt.tabs.map import MapPanel
from msnn_gui.qt.tabs.map_canvas import PICTURES_FROM
from msnn_gui.qt.tabs.overview import HeatMap
from msnn_gui.workspace.result import Result

LEFT = Qt.MouseButton.LeftButton
PANELS = [WhyCluster, WhyImage, HeatMap, MapPanel]


def test_why_cluster_follows_the_selection(shown, settle, session):
    panel = shown(WhyCluster(session), 260)
    assert not panel.sources.isVisible()
    session.select_groups(session.arrangement.groups[1:2])
    assert [bar.ticked for bar in settle(panel).sources.bars] == [True, True, False]
    assert panel.words.bars[0].title == "forest" and panel.colours.tip_at(QPoint()).startswith("green")
    assert "selected this source" in panel.sources.tip_at(QPoint(5, 5))
    assert "This cluster has 20" in panel.curve.accessibleDescription()


def test_why_image_leads_to_a_neighbour_by_mouse_and_keys(qtbot, shown, settle, session):
    session.select_images([25])
    rows = (panel := shown(WhyImage(session), 260)).rows
    assert "Hues: 19 of 20 in the cluster" in rows.accessibleDescription()
    neighbour = rows.rows[0].images[2]
    qtbot.mouseClick(rows, LEFT, pos=rows.cell(0, 2).center())
    assert session.current_image == neighbour
    neighbour = settle(panel).rows.rows[1].images[0]
    qtbot.keyClick(rows, Qt.Key.Key_Down)
    qtbot.keyClick(rows, Qt.Key.Key_Return)
    assert session.current_image == neighbour


def test_the_heat_map_sorts_and_shares_the_selection(qtbot, shown, session):
    panel = shown(HeatMap(session))
    table, groups = panel.table, session.arrangement.groups
    assert table.model().index(0, 1).data().endswith("selected")
    table.sortByColumn(0, Qt.SortOrder.DescendingOrder)
    qtbot.mouseClick(table.viewport(), LEFT, pos=table.visualRect(table.model().index(0, 1)).center())
    assert session.selected_groups == (groups[2],)
    session.select_groups(groups[:1])
    assert [index.data() for index in table.selectionModel().selectedRows()] == ["Apple"]


def test_the_lasso_selects_what_it_surrounds(qtbot, shown, session):
    view = (panel := shown(MapPanel(session))).map
    qtbot.mouseClick(panel.lasso_button, LEFT)
    middle = view.mosaic.grid.shape[1] // 2
    edge = round(view.cell(middle, 0).left())
    qtbot.mousePress(view, LEFT, pos=QPoint(1, 1))
    for corner in (QPoint(edge, 1), QPoint(edge, view.height() - 1), QPoint(1, view.height() - 1)):
        qtbot.mouseMove(view, corner)
    qtbot.mouseRelease(view, LEFT, pos=corner)
    assert sorted(session.selection) == np.flatnonzero(view.mosaic.cells[:, 0] < middle).tolist()
    with qtbot.waitSignal(session.reveal_requested):
        qtbot.mouseClick(panel.show_button, LEFT)


def test_the_map_shows_pictures_when_near_and_answers_clicks_and_keys(qtbot, shown, settle, session):
    view = (panel := shown(MapPanel(session))).map
    box, group = view.names[0]
    qtbot.mouseClick(view, LEFT, pos=box.center())
    assert session.selected_groups == (group,)
    qtbot.keyClick(view, Qt.Key.Key_Escape)
    qtbot.keyClicks(view, "++++")
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert view.scale > PICTURES_FROM and session.current_image == 0
    settle(panel)
    spot = view.cell(*view.mosaic.cells[0].tolist()).center().toPoint() + QPoint(0, 25)
    colour = view.grab().toImage().pixelColor(spot)
    assert colour.red() > 2 * colour.blue()  # an apple, on its cluster's blue tile
    assert "a00.png" in view.tip_at(spot)


@pytest.mark.parametrize("kind", PANELS)
def test_a_panel_idles_while_hidden_and_outlives_its_collection(shown, settle, session, themed, kind):
    session.select_images([30], group=session.arrangement.groups[1])
    panel = kind(session)
    session.show(replace(session.result, arrangement=replace(themed.arrangement)))
    assert not panel.job.busy
    full = shown(panel).grab().toImage()
    nothing = themed.arranger.arrange(Clustering((), np.full(60, -1, np.int32)))
    session.show(replace(session.result, arrangement=nothing))
    settle(panel)
    session.show(None)
    session.show(
        Result(replace(themed.collection, pictures=themed.collection.pictures[:1]), themed.cache, None, session.edits)
    )
    assert settle(panel).grab().toImage() != full
