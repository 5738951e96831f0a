"""Fields in the window: to filter by, in the inspector, and to sort and label the grid by."""

from typing import TYPE_CHECKING

from msnn_gui.qt.features.fields.grid_choices import GridChoices
from msnn_gui.qt.features.fields.inspector import ClusterFields, ImageFields
from msnn_gui.qt.features.fields.panel import FieldsPanel
from msnn_gui.qt.grid.listing import Cell

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow


def install(window: "MainWindow") -> None:
    session, browser = window.session, window.browser
    browser.side.add_section("Fields", "Filter by date, place, folder or a table's columns", FieldsPanel(session))
    browser.inspector.add_section("image", ImageFields(session), last=True)
    browser.inspector.add_section("cluster", ClusterFields(session))
    choices = GridChoices(window.listing)
    window.status.add_grid_control(choices)
    window.menus["View"].addSeparator()
    for menu in choices.menus.values():
        window.menus["View"].addMenu(menu)

    def marked_if_new(image: int, cell: Cell) -> Cell:
        is_new = session.collection and session.project and image in session.project.new_images
        return cell._replace(badge="New") if is_new and not cell.badge else cell

    window.listing.decorators["new"] = marked_if_new
