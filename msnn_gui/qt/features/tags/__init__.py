"""Tags, stars and suggestions in the window."""

from typing import TYPE_CHECKING

from msnn_gui.qt.features.tags.commands import TagCommands
from msnn_gui.qt.features.tags.details import TagDetails
from msnn_gui.qt.features.tags.panel import TagPanel
from msnn_gui.qt.features.tags.suggestions import Suggestions

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow


def install(window: "MainWindow") -> None:
    commands, suggestions = TagCommands(window), Suggestions(window)
    commands.about_to_tag.connect(suggestions.move_past)
    panel = TagPanel(window, commands, suggestions)
    section = window.browser.side.add_section("Tags", "Your own categories", panel, *panel.heading_buttons)
    commands.created.connect(lambda: section.set_open(True))
    window.browser.inspector.add_section("image", TagDetails(window.session, commands, suggestions, for_images=True))
    window.browser.inspector.add_section("cluster", TagDetails(window.session, commands, suggestions, for_images=False))
