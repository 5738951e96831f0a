"""What can be done with the selection: three menus, and the same commands as a context menu."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from PySide6.QtCore import QMimeData, QObject, QPoint, QUrl, Signal
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from msnn_gui.qt.commands.actions import command, fill
from msnn_gui.qt.commands.editor import Editor
from msnn_gui.qt.dialogs.cluster_picker import ClusterPicker
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import show_dialog
from msnn_gui.workspace.terms.search import Similar

Standard = QKeySequence.StandardKey
FEWEST_TO_CLUSTER = 4
MOST_COPIED = 5000


class SelectionCommands(QObject):
    rename_requested = Signal()
    select_all_requested = Signal()
    regions_requested = Signal(int)

    def __init__(self, window: QWidget, session: Session, editor: Editor, export: QAction) -> None:
        super().__init__(window)
        self._window, self._session, self._editor = window, session, editor
        add = partial(command, window)
        self.undo = add("&Undo", "Undo the last edit", session.undo, Standard.Undo, icon="undo")
        self.redo = add(
            "&Redo", "Redo the edit that was undone", session.redo, "Ctrl+Shift+Z", Standard.Redo, "Ctrl+Y", icon="redo"
        )
        self.select_all = add(
            "Select &all",
            "Select the images of this cluster, and then all",
            self.select_all_requested.emit,
            Standard.SelectAll,
        )
        self.rename = add(
            "Re&name", "Give the cluster a name of your own", self.rename_requested.emit, "F2", icon="pencil"
        )
        self.merge = add(
            "Mer&ge",
            "Join the selected clusters, or one with another that you choose",
            self._merge,
            "Ctrl+J",
            icon="merge",
        )
        self.split = add(
            "Sp&lit in two",
            "Divide the cluster where it holds together least",
            editor.split,
            "Ctrl+Shift+J",
            icon="split",
        )
        self.pin = add(
            "&Pin", "Keep these images together, whatever the settings", editor.toggle_pin, "Ctrl+P", icon="pin"
        )
        self.finer = add(
            "&Finer",
            "Tell this branch's kinds apart, and leave the rest",
            partial(editor.adjust_detail, 1),
            "Ctrl+.",
            icon="plus",
        )
        self.coarser = add(
            "C&oarser",
            "Join this branch with its nearest, and leave the rest",
            partial(editor.adjust_detail, -1),
            "Ctrl+,",
            icon="minus",
        )
        self.release = add(
            "Forget my e&dits", "Leave this cluster's name and images to the clusterer again", editor.release
        )
        self.create = add("Ne&w cluster", "Make a cluster of the selected images", editor.create, "Ctrl+G", icon="plus")
        self.move = add(
            "&Move to…",
            "Move the selected images to a cluster that you choose",
            self._move,
            "Ctrl+Shift+M",
            icon="right",
        )
        self.remove = add(
            "Set &aside",
            "Take the images out of the cluster, and so out of a clean subset. No file is deleted.",
            editor.remove,
            Standard.Delete,
            "Backspace",
            icon="minus",
        )
        self.restore = add("Put &back", "Let the clusterer place these images again", editor.restore)
        self.similar = add(
            "Find &similar",
            "The images most like the selection, under the ticked sources",
            lambda: session.add_term(Similar(session.chosen_images(), session.runner.sources)),
            "Ctrl+L",
            icon="similar",
        )
        self.focus = add(
            "Loo&k inside",
            "Find clusters among these images alone",
            self._look_inside,
            "Ctrl+K",
            icon="focus",
        )
        self.view = add(
            "View lar&ge",
            "Fill the window with this image (Enter)",
            lambda: session.viewer_requested.emit(None),
            icon="image",
        )
        self.reveal = add(
            "Show in its cluster", "Go to this image in the grid of clusters", session.reveal_requested.emit
        )
        self.regions = add(
            "Show its regions",
            "Go to this image in the Contexts tab",
            lambda: self.regions_requested.emit(session.current_image),
        )
        self.locate = add(
            "Show in file manager", "Open the folder that holds this image", self._locate, "Ctrl+Shift+R", icon="folder"
        )
        self.copy = add("&Copy", "Copy the files, to paste them or their paths elsewhere", self._copy, Standard.Copy)
        self._for_clusters = [self.rename, self.merge, self.split, self.finer, self.coarser, self.pin, self.release]
        self._for_images = [self.create, self.move, self.remove, self.restore]
        self._for_either = [self.similar, self.focus]
        self._export = export
        self._added: dict[QAction, Callable[[], object]] = {}
        editing = [self.undo, self.redo, None, self.select_all, self.copy, None, *self._for_either, None]
        self.menus = {
            "either": fill(QMenu("&Edit", window), editing),
            "clusters": fill(QMenu("&Cluster", window), self._for_clusters),
            "images": fill(QMenu("&Image", window), [self.view, self.reveal, self.regions, self.locate, None]),
        }
        fill(self.menus["images"], self._for_images)
        for changed in (session.selection_changed, session.changed):
            changed.connect(self.enable)
        session.menu_requested.connect(self._pop_up)
        self.enable()

    def add(
        self, action: QAction, about: Literal["images", "clusters", "either"], applies: Callable[[], object]
    ) -> None:
        """For the Image, Cluster or Edit menu, and the context menu. It is enabled while `applies` is true."""
        {"images": self._for_images, "clusters": self._for_clusters, "either": self._for_either}[about].append(action)
        self._added[action] = applies
        self.menus[about].addAction(action)
        self.enable()

    def _look_inside(self) -> None:
        groups = self._session.selected_groups
        name = f"“{groups[0].name}”" if len(groups) == 1 else "your selection"
        self._session.look_inside(name, self._session.chosen_images())

    def _pop_up(self, point: QPoint) -> None:
        if self._session.selected_groups:
            entries = [*self._for_clusters, None, *self._for_either, None, self.copy, self._export]
        elif len(self._session.selection):
            places = [self.reveal, self.regions, self.locate, self.copy]
            entries = [self.view, *self._for_either, None, *self._for_images, None, *places]
        else:
            return
        menu = fill(QMenu(self._window), [entry for entry in entries if entry is None or entry.isEnabled()])
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(point)

    def enable(self) -> None:
        session, project = self._session, self._session.project
        arrangement, groups, images = session.arrangement, session.selected_groups, session.selection
        undo_label, redo_label = (project.undo_label, project.redo_label) if project else ("", "")
        self.undo.setText(f"&Undo {undo_label.lower()}".strip())
        self.redo.setText(f"&Redo {redo_label.lower()}".strip())
        self.pin.setText("Un&pin" if groups and all(group.pinned for group in groups) else "&Pin")
        self.merge.setText("Mer&ge with…" if len(groups) == 1 else "Mer&ge")
        count = len(images) + sum(len(group.members) for group in groups)
        automatic = groups and not any(group.edited or group.pinned for group in groups)
        branching = automatic and arrangement and arrangement.tree and not arrangement.focused
        for action, enabled in {
            self.undo: undo_label,
            self.redo: redo_label,
            self.select_all: session.collection,
            self.rename: len(groups) == 1,
            self.merge: groups and arrangement and len(arrangement.groups) > 1,
            self.split: len(groups) == 1 and count > 1,
            **dict.fromkeys([self.finer, self.coarser], branching),
            self.pin: groups,
            self.release: any(group.edited for group in groups),
            self.create: arrangement and len(images),
            self.move: arrangement and len(images),
            self.remove: arrangement and not np.isin(images, arrangement.set_aside).all(),
            self.restore: arrangement and np.isin(images, arrangement.set_aside).any(),
            self.similar: session.analysis and count,
            self.focus: arrangement and count >= FEWEST_TO_CLUSTER,
            self.copy: count,
            **dict.fromkeys([self.view, self.reveal, self.regions, self.locate], len(images)),
            **{action: applies() for action, applies in self._added.items()},
        }.items():
            action.setEnabled(bool(enabled))

    def _merge(self) -> None:
        if len(self._session.selected_groups) > 1:
            self._editor.merge()
        else:
            picker = ClusterPicker(self._session, "Merge with", self._window)
            picker.picked.connect(self._editor.merge)
            show_dialog(picker)

    def _move(self) -> None:
        picker = ClusterPicker(self._session, "Move to", self._window, may_create=True)
        picker.picked.connect(self._editor.move)
        picker.named.connect(self._editor.create)
        show_dialog(picker)

    def _paths(self) -> list[Path]:
        collection, images = self._session.collection, self._session.chosen_images()
        return (
            [collection.folder / collection.pictures[image].file for image in images[:MOST_COPIED]]
            if collection
            else []
        )

    def _copy(self) -> None:
        paths, data = self._paths(), QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        data.setText("\n".join(map(str, paths)))
        QApplication.clipboard().setMimeData(data)
        more = len(self._session.chosen_images()) > len(paths)
        self._session.notified.emit(f"Copied the first {MOST_COPIED:,}. Export handles more." if more else "Copied")

    def _locate(self) -> None:
        collection, image = self._session.collection, self._session.current_image
        if collection is None or image is None:
            return
        path = collection.folder / collection.pictures[image].file
        if sys.platform == "darwin":
            subprocess.Popen(["open", "-R", path])
        elif sys.platform == "win32":
            subprocess.Popen(["explorer", "/select,", path])
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(path.parent)):
            self._session.notified.emit(f"There is no file manager to open. The image is {path}")
