"""Banners above the grid, for what the user should know and may act on."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QFrame, QLabel, QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.widgets.basic import button, column, framed, icon_button, label, row


class Offer(NamedTuple):
    text: str
    tip: str
    act: Callable[[], object]


class Notices(QWidget):
    """One banner for each topic. Taking up an offer removes the banner."""

    def __init__(self) -> None:
        super().__init__()
        self.texts: dict[str, str] = {}
        self._banners: dict[str, QFrame] = {}
        self._column = column(spacing=0)
        self.setLayout(self._column)

    def post(self, topic: str, text: str, *offers: Offer, warning: bool = False) -> None:
        """An empty text withdraws the topic."""
        if self.texts.get(topic, "") == text:
            return
        self.withdraw(topic)
        if not text:
            return
        sign = QLabel()
        sign.setPixmap(theme.icon("warning" if warning else "info").pixmap(18, 18))
        role = "primary" if len(offers) == 1 else "link"
        buttons = [button(offer.text, offer.tip, partial(self._take_up, topic, offer), role) for offer in offers]
        close = icon_button("close", "Dismiss", "Dismiss this notice", partial(self.withdraw, topic))
        parts = row(sign, label(text, wrap=True), *buttons, close, margins=(14, 4, 8, 4))
        parts.setStretch(1, 1)
        self.texts[topic], self._banners[topic] = text, framed(parts, "banner")
        self._column.addWidget(self._banners[topic])

    def withdraw(self, *topics: str) -> None:
        for topic in topics:
            if banner := self._banners.pop(topic, None):
                del self.texts[topic]
                banner.hide()
                banner.deleteLater()

    def _take_up(self, topic: str, offer: Offer) -> None:
        self.withdraw(topic)
        offer.act()
