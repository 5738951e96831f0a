"""The panel on the right: what is selected, why it is where it is, and what can be done with it."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSizePolicy, QWidget

from msnn_gui.qt.commands.actions import button_for
from msnn_gui.qt.commands.selection import SelectionCommands
from msnn_gui.qt.grid.header import facts
from msnn_gui.qt.grid.listing import Section
from msnn_gui.qt.widgets.basic import (
    ElidedLabel,
    button,
    clear,
    column,
    counted,
    framed,
    keep_room_for_scroll_bar,
    label,
    row,
    rule,
    shortened,
    tooltip,
)
from msnn_gui.qt.widgets.preview import Preview
from msnn_gui.qt.workspace import Workspace

if TYPE_CHECKING:
    from msnn_gui.qt.panels.why_cluster import WhyCluster
    from msnn_gui.qt.panels.why_image import WhyImage

WIDTH = 318
TALLEST_PREVIEW = 250
MOST_HOMES = 6
TIPS = (
    ("See why", "Select a cluster or an image, and this panel shows what holds it there."),
    ("Adjust", "Drag the sliders or change the sources. Click a coloured chip to see only its clusters."),
    ("Correct", "Drag images between clusters, and clusters onto each other. Right-click for more."),
    ("Take it with you", "Edits are saved as you go. Export makes folders, a table, keywords or a gallery."),
)


class Inspector(QScrollArea):
    def __init__(self, workspace: Workspace, commands: SelectionCommands) -> None:
        super().__init__()
        self._workspace, self._commands = workspace, commands
        self.why_cluster: WhyCluster | None = None
        self.why_image: WhyImage | None = None
        self.title, self.facts = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.preview, self.caption = Preview(workspace), label(wrap=True)
        self.preview.setToolTip(tooltip("Double-click to fill the window (Enter)"))
        self.preview.double_clicked.connect(workspace.viewer_requested)
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._homes = column(spacing=0)
        self._pin = button_for(commands.pin, "Pin")
        cluster_buttons = {commands.rename: "Rename", commands.merge: "Merge", commands.split: "Split"}
        image_buttons = {commands.move: "Move to…", commands.remove: "Remove", commands.create: "New cluster"}
        self._cluster_part = _button_grid(
            cluster_buttons,
            self._pin,
            button_for(commands.focus, "Look inside"),
            button_for(commands.similar, "Find similar"),
        )
        self._image_part = framed(
            column(self.caption, self._homes, _button_grid(image_buttons, button_for(commands.similar, "Find similar")))
        )
        tips = [column(label(title, "heading"), label(text, "muted", wrap=True), spacing=2) for title, text in TIPS]
        self._tips = framed(column(*tips, spacing=14))
        self._explanations = column()
        heading = column(self.title, self.facts, spacing=2)
        parts = self.preview, heading, self._cluster_part, self._image_part, rule(), self._tips, self._explanations
        self.setWidget(framed(column(*parts, None, spacing=10, margins=(14, 14, 6, 14))))
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        keep_room_for_scroll_bar(self)
        self.setMinimumWidth(WIDTH)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click here leaves the arrow keys with the grid
        self.setAccessibleName("Details of the selection")
        self._soon = QTimer(self, singleShot=True, interval=0)  # the grid repaints first, and bursts count once
        self._soon.timeout.connect(self._show)
        for changed in (workspace.selection_changed, workspace.arrangement_changed):
            changed.connect(self._soon.start)
        self._show()

    def _show(self) -> None:
        workspace = self._workspace
        image, groups = workspace.current_image, workspace.selected_groups
        for part, wanted in (
            (self.preview, image is not None),
            (self._image_part, image is not None),
            (self._cluster_part, bool(groups)),
            (self._tips, image is None and not groups),
        ):
            part.setVisible(wanted)
        if image is not None:
            self._show_image(image)
        elif len(groups) == 1:
            self._head(groups[0].name, facts(Section("", groups[0].members, groups[0])))
        elif groups:
            self._head(counted(len(groups), "cluster"), counted(len(workspace.chosen_images()), "image"))
        else:
            self._show_summary()
        self._pin.setText(self._commands.pin.text().replace("&", ""))
        self._explain()

    def _show_summary(self) -> None:
        arrangement = self._workspace.arrangement
        if arrangement is None:
            self._head("Getting to know your images", "Clusters appear as soon as they are found.")
            return
        grouped, left = int((arrangement.labels >= 0).sum()), len(arrangement.unclustered)
        self._head(
            counted(len(arrangement.groups), "cluster"), f"{grouped:,} of {counted(grouped + left, 'image')} grouped"
        )

    def _show_image(self, image: int) -> None:
        workspace = self._workspace
        if workspace.collection is None:
            return
        picture, count = workspace.collection.pictures[image], len(workspace.selection)
        self.preview.show_picture(picture)
        self.preview.setFixedHeight(min(round(self.viewport().width() * 0.7), TALLEST_PREVIEW * self.width() // WIDTH))
        folder, _, name = picture.file.rpartition("/")
        if count == 1:
            self._head(name, " · ".join(filter(None, [f"{picture.width:,} × {picture.height:,}", folder])))
        else:
            self._head(f"{count:,} images selected", picture.file)
        self.caption.setText(shortened(picture.caption, 320))
        self.caption.setToolTip(tooltip(picture.caption))
        self.caption.setVisible(bool(picture.caption))
        clear(self._homes)
        homes = workspace.arrangement.groups_of(image) if workspace.arrangement else []
        for position, group in enumerate(homes[:MOST_HOMES]):
            name = self.fontMetrics().elidedText(group.name, Qt.TextElideMode.ElideRight, WIDTH - 110)
            link = button(name, f"Go to the cluster {group.name}", partial(workspace.reveal_group, group), "link")
            self._homes.addWidget(framed(row(label("Also in" if position else "In", "muted"), link, None, spacing=0)))
        if workspace.arrangement and not homes:
            removed = image in workspace.arrangement.edits.removed
            self._homes.addWidget(label("You removed it from the clusters" if removed else "In no cluster", "muted"))

    def _explain(self) -> None:
        workspace = self._workspace
        group = workspace.selected_groups[0] if len(workspace.selected_groups) == 1 else None
        image = workspace.current_image if workspace.analysis else None
        if group and self.why_cluster is None:
            from msnn_gui.qt.panels.why_cluster import WhyCluster

            self.why_cluster = WhyCluster(workspace)
            self._explanations.addWidget(self.why_cluster)
        if image is not None and self.why_image is None:
            from msnn_gui.qt.panels.why_image import WhyImage

            self.why_image = WhyImage(workspace)
            self._explanations.addWidget(self.why_image)
        if self.why_cluster:
            self.why_cluster.setVisible(group is not None)
        if self.why_image:
            self.why_image.setVisible(image is not None)

    def _head(self, title: str, details: str) -> None:
        self.title.setText(title)
        self.facts.setText(details)


def _button_grid(actions: dict[QAction, str], *others: QWidget) -> QFrame:
    grid = QGridLayout()
    grid.setSpacing(6)
    grid.setContentsMargins(0, 0, 0, 0)
    for position, each in enumerate([*(button_for(action, text) for action, text in actions.items()), *others]):
        grid.addWidget(each, *divmod(position, 2))
    return framed(grid)
