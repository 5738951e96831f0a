"""The start of the double-click application, which has no Python beside it to start its workers with."""

import os
import runpy
import sys
from pathlib import Path

if __name__ == "__main__":
    for stream in ("stdout", "stderr"):  # Windows gives a program without a console neither
        if getattr(sys, stream) is None:
            setattr(sys, stream, Path(os.devnull).open("w"))  # noqa: SIM115
    if sys.argv[1:2] == ["-P"]:
        del sys.argv[1]
    if sys.argv[1:2] == ["-m"]:
        module = sys.argv[2]
        del sys.argv[1:3]
    else:
        module = "msnn_gui.cli" if Path(sys.executable).stem == "msnn" else "msnn_gui.qt"
    runpy.run_module(module, run_name="__main__")
