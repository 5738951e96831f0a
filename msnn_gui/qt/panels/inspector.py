"""The panel on the right: what is selected, why it is where it is, and what can be done with it."""

from functools import partial
from typing import TYPE_CHECKING, Literal

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea, QSizePolicy, QWidget

from msnn_gui.qt.commands.actions import button_for
from msnn_gui.qt.commands.selection import SelectionCommands
from msnn_gui.qt.session import Session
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

if TYPE_CHECKING:
    from msnn_gui.qt.panels.why_cluster import WhyCluster
    from msnn_gui.qt.panels.why_image import WhyImage

WIDTH = 318
TALLEST_PREVIEW = 250
MOST_HOMES = 6
TIPS = (
    ("See why", "Select a cluster or an image, and this panel shows what holds it there."),
    ("Correct", "Drag images onto a cluster, or clusters onto each other. Right-click for more."),
    ("Narrow down", "Search, click a coloured chip, or open Fields. Esc takes a step back."),
    ("Make it yours", "Select some images and press T to tag them. The app suggests more like them."),
    ("Take it with you", "Edits are saved as you go. Export makes folders, a table, keywords or a gallery."),
)


class Inspector(QScrollArea):
    def __init__(self, session: Session, commands: SelectionCommands) -> None:
        super().__init__()
        self._session, self._commands = session, commands
        self.why_cluster: WhyCluster | None = None
        self.why_image: WhyImage | None = None
        self.title, self.facts = ElidedLabel(role="title"), ElidedLabel(role="muted")
        self.preview, self.caption = Preview(session), label(wrap=True)
        self.preview.setToolTip(tooltip("Double-click to fill the window (Enter)"))
        self.preview.double_clicked.connect(lambda: session.viewer_requested.emit(None))
        self.caption.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._homes = column(spacing=0)
        self._pin = button_for(commands.pin, "Pin")
        cluster_buttons = {commands.rename: "Rename", commands.merge: "Merge", commands.split: "Split"}
        image_buttons = {commands.move: "Move to…", commands.remove: "Set aside", commands.create: "New cluster"}
        cluster_grid = _button_grid(
            cluster_buttons,
            self._pin,
            button_for(commands.finer, "Finer"),
            button_for(commands.coarser, "Coarser"),
            button_for(commands.focus, "Look inside"),
            button_for(commands.similar, "Find similar"),
        )
        image_grid = _button_grid(image_buttons, button_for(commands.similar, "Find similar"))
        self._columns = {"cluster": column(cluster_grid), "image": column(self.caption, self._homes, image_grid)}
        self._buttons = {"cluster": cluster_grid, "image": image_grid}
        self._cluster_part, self._image_part = map(framed, self._columns.values())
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
        for changed in (session.selection_changed, session.arrangement_changed):
            changed.connect(self._soon.start)
        self._show()

    def add_section(self, about: Literal["image", "cluster"], section: QWidget, last: bool = False) -> None:
        """It shows while images, or clusters, are selected: above the buttons, or below them if `last`."""
        layout = self._columns[about]
        layout.insertWidget(layout.count() if last else layout.indexOf(self._buttons[about]), section)

    def add_below_caption(self, section: QWidget) -> None:
        self._columns["image"].insertWidget(1, section)

    def _show(self) -> None:
        session = self._session
        image, groups = session.current_image, session.selected_groups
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
            score = f"score {groups[0].score:,.{0 if groups[0].score >= 100 else 1}f}"
            self._head(groups[0].name, f"{counted(len(groups[0].members), 'image')} · {score}")
        elif groups:
            self._head(counted(len(groups), "cluster"), counted(len(session.chosen_images()), "image"))
        else:
            self._show_summary()
        self._pin.setText(self._commands.pin.text().replace("&", ""))
        self._explain()

    def _show_summary(self) -> None:
        arrangement = self._session.arrangement
        if arrangement is None:
            self._head("Getting to know your images", "Clusters appear as soon as they are found.")
            return
        grouped, left = int((arrangement.labels >= 0).sum()), len(arrangement.unclustered)
        self._head(
            counted(len(arrangement.groups), "cluster"), f"{grouped:,} of {counted(grouped + left, 'image')} grouped"
        )

    def _show_image(self, image: int) -> None:
        session = self._session
        if session.collection is None:
            return
        picture, count = session.collection.pictures[image], len(session.selection)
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
        homes = session.arrangement.groups_of(image) if session.arrangement else []
        for position, group in enumerate(homes[:MOST_HOMES]):
            name = self.fontMetrics().elidedText(group.name, Qt.TextElideMode.ElideRight, WIDTH - 110)
            link = button(name, f"Go to the cluster {group.name}", partial(session.reveal_group, group), "link")
            self._homes.addWidget(framed(row(label("Also in" if position else "In", "muted"), link, None, spacing=0)))
        if session.arrangement and not homes:
            aside = image in session.arrangement.set_aside
            self._homes.addWidget(label("You set it aside" if aside else "In no cluster", "muted"))

    def _explain(self) -> None:
        session = self._session
        group = session.selected_groups[0] if len(session.selected_groups) == 1 else None
        image = session.current_image if session.analysis else None
        if group and self.why_cluster is None:
            from msnn_gui.qt.panels.why_cluster import WhyCluster

            self.why_cluster = WhyCluster(session)
            self._explanations.addWidget(self.why_cluster)
        if image is not None and self.why_image is None:
            from msnn_gui.qt.panels.why_image import WhyImage

            self.why_image = WhyImage(session)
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
