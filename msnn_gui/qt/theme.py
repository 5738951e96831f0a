"""Colours, type and icons, in light and dark. Read `colours()` while painting: a change of theme repaints all."""

from dataclasses import dataclass, fields
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter, QPalette
from PySide6.QtWidgets import QApplication

from msnn_gui.sources.catalogue import MODALITIES

ICONS = Path(__file__).with_name("icons")
MODES = ("system", "light", "dark")


@dataclass(frozen=True)
class Colours:
    canvas: QColor  # behind pictures, and in fields
    panel: QColor  # side bars and dialogs
    raised: QColor  # hovered rows, empty cells, tracks
    line: QColor
    text: QColor
    muted: QColor
    faint: QColor  # disabled text
    accent: QColor  # a fill that takes white text
    link: QColor  # the accent as text or as a thin line
    tint: QColor  # behind what is selected
    warning: QColor


def _colours(codes: str) -> Colours:
    return Colours(*map(QColor, codes.split()))


LIGHT = _colours("#ffffff #f5f6f8 #e9ebf0 #dadde5 #1b1f29 #5f6777 #a3a9b6 #4459e0 #3c50d4 #e4e8fd #9a5b00")
DARK = _colours("#15171c #1d2027 #2a2e38 #353a46 #e8eaf0 #9ba3b4 #626a7a #5468ea #97a6ff #2a3158 #f0b45a")

_current = LIGHT


def colours() -> Colours:
    return _current


def is_dark() -> bool:
    return _current is DARK


def modality_colour(modality: str) -> QColor:
    return QColor(MODALITIES[modality].dark if is_dark() else MODALITIES[modality].light)


def series_colour(position: int) -> QColor:
    """A colour for the n-th cluster or context. Neighbours in the series are far apart in hue."""
    lightness = (0.62 if is_dark() else 0.46) + 0.07 * (position % 3 - 1)
    return QColor.fromHslF((0.62 + position * 0.381966) % 1, 0.66, lightness)


def faded(colour: QColor, opacity: float) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), round(255 * opacity))


def font(scale: float = 1, bold: bool = False) -> QFont:
    result = QFont(QApplication.font())
    result.setPointSizeF(result.pointSizeF() * scale)
    result.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return result


@cache
def icon(name: str) -> QIcon:
    """One of icons/*.svg. Their grey suits both themes."""
    result = QIcon(str(ICONS / f"{name}.svg"))
    dimmed = result.pixmap(64, 64)
    with QPainter(dimmed) as painter:
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationIn)
        painter.fillRect(dimmed.rect(), QColor(0, 0, 0, 95))
    result.addPixmap(dimmed, QIcon.Mode.Disabled)
    return result


def apply(mode: str = "system") -> None:
    """Dress the whole application in one of `MODES`."""
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if mode == "dark" or (mode == "system" and system_is_dark) else LIGHT
    if wanted is _current and application.styleSheet():
        return
    _current = wanted
    if not application.styleSheet():
        application.setStyle("Fusion")
        if application.platformName() not in ("cocoa", "windows"):  # those have a good typeface of their own
            typeface = application.font()
            typeface.setFamilies(["Inter", "Noto Sans", typeface.family()])
            typeface.setPointSizeF(max(typeface.pointSizeF(), 9.5))
            application.setFont(typeface)
    application.setPalette(_palette(wanted))
    size = application.font().pointSizeF()
    values = {field.name: getattr(wanted, field.name).name() for field in fields(wanted)}
    sizes = {"small": f"{size * 0.9:.1f}pt", "large": f"{size * 1.2:.1f}pt", "huge": f"{size * 2.2:.1f}pt"}
    sheet = Template(Path(__file__).with_name("theme.qss").read_text(encoding="utf-8"))
    ticks = "".join(  # a source's checkbox has the colour of its chip
        f'QCheckBox[modality="{name}"]::indicator:checked:!focus {{ background: {fill}; border-color: {fill}; }}'
        for name, fill in ((name, modality.light) for name, modality in MODALITIES.items())
    )
    application.setStyleSheet(sheet.substitute(values, icons=ICONS.as_posix(), **sizes) + ticks)


def _palette(scheme: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(scheme.raised, scheme.panel)
    for colour, roles in (
        (scheme.canvas, (role.Base, role.Button, role.ToolTipBase)),
        (scheme.panel, (role.Window, role.AlternateBase)),
        (scheme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (scheme.muted, (role.PlaceholderText,)),
        (scheme.line, (role.Mid,)),
        (scheme.accent, (role.Highlight, role.Accent)),
        (scheme.link, (role.Link, role.LinkVisited)),
        (QColor("white"), (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, colour)
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, scheme.faint)
    return palette
