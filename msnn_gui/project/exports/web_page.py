"""The parts of a web page that holds its own pictures, and needs neither scripts nor the network."""

import base64
import io
from collections.abc import Iterator
from html import escape
from pathlib import Path

from PIL import Image

from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Picture
from msnn_gui.errors import UserError

SIDE = 208
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def page_head(title: str) -> Iterator[str]:
    yield '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    yield f'<meta http-equiv="Content-Security-Policy" content="{POLICY}"><title>{escape(title)}</title>'
    yield f"<style>{Path(__file__).with_name('gallery.css').read_text(encoding='utf-8')}</style>"


def picture_source(picture: Picture, thumbnails: Thumbnails) -> str:
    """The `src` attribute of its `img`, or nothing if the file has gone."""
    try:
        small = Image.fromarray(thumbnails.pixels(picture))
    except UserError:
        return ""
    small.thumbnail((SIDE, SIDE), Image.Resampling.HAMMING)
    small.save(encoded := io.BytesIO(), "JPEG", quality=72)
    return f' src="data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"'
