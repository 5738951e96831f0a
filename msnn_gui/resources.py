"""Files that ship with the app."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def sample_folder() -> Path:
    """The bundled collection: inside the package when installed from a wheel, and beside it in a checkout."""
    installed = _PACKAGE / "sample"
    return installed if installed.is_dir() else _PACKAGE.parent / "resources" / "sample"
