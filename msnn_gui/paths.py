"""The folder for what must outlive the cache."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """Where edits, settings and the log are kept."""
    return Path(os.environ.get("MSNN_DATA_DIR") or platformdirs.user_data_dir("msnn-gui", appauthor=False))
