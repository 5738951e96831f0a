import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the cache, edits or settings of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MSNN_CACHE_DIR", str(home / "cache"))
    monkeypatch.setenv("MSNN_DATA_DIR", str(home / "data"))
