"""Time the real window on a folder: start, opening, sliders, scrolling, search, edits, Cancel and close.

    python -m benchmarks.window FOLDER [--captions FILE] [--cold] [--sources hsv,words] [--vectors FILE ...]

Each scenario runs the `msnn-gui` command in a process of its own, with throwaway edits and settings. An action's time
ends when the grid has been painted with its result. A stall is the longest gap in a timer that asks to run every 2 ms.
Use a display, or xvfb-run; without one, Qt paints offscreen.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

STARTS = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--captions", type=Path)
    parser.add_argument("--cold", action="store_true", help="start from an empty cache")
    parser.add_argument("--sources", help="compute only these, such as hsv,edges,words")
    parser.add_argument("--vectors", type=Path, nargs="*", default=[], help="own sources, to stand in for learned ones")
    parser.add_argument("--quick", action="store_true", help="fewer repeats")
    parser.add_argument("--cpu", action="store_true", help="for a busy machine: CPU time, blind to waits for the GIL")
    parser.add_argument("--tabs", nargs="*", default=["Map", "Overview"], help="the other tabs to open")
    parser.add_argument("--only", nargs="+", default=["start", "open", "use", "stop"], help="the scenarios to play")
    parser.add_argument("--scenario", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.scenario:
        from benchmarks.window_driver import play

        play(options)
        return
    with tempfile.TemporaryDirectory() as scratch:
        report(measure(options, Path(scratch)))


def measure(options, scratch):
    seconds, stalls, facts = defaultdict(list), defaultdict(float), {}
    empty_cache = {"MSNN_CACHE_DIR": str(scratch / "empty")}
    cache = {"MSNN_CACHE_DIR": str(scratch / "cache")} if options.cold else {}
    headless = sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
    platform = {"QT_QPA_PLATFORM": "offscreen"} if headless else {}
    runs = [("start", cache)] * (1 if options.quick else STARTS)
    runs += [("open", cache), ("use", cache), ("stop", empty_cache)]
    for number, (scenario, settings) in enumerate(run for run in runs if run[0] in options.only):
        environment = os.environ | platform | settings | {"MSNN_DATA_DIR": str(scratch / f"data{number}")}
        command = [sys.executable, "-m", "benchmarks.window", *sys.argv[1:], "--scenario", scenario]
        began = time.time()
        output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout
        ended, result = time.time(), json.loads(output.splitlines()[-1])
        if scenario == "start":
            seconds["Start to a usable window"].append(result["painted"] - began)
        if scenario == "stop":
            seconds["Close mid-run, until the process is gone"].append(ended - result["closed"])
        for name, values in result["seconds"].items():
            seconds[name] += values
        stalls.update(result["stalls"])
        facts.update(result["facts"])
    return seconds, stalls, facts


def report(measured):
    seconds, stalls, facts = measured
    print(", ".join(f"{value:,} {name}" for name, value in facts.items()) + "\n")
    print(
        "| Action | Times | Median, ms | 95%, ms | Worst, ms | Stall, ms |\n| --- | ---: | ---: | ---: | ---: | ---: |"
    )
    for name, values in seconds.items():
        stall = f"{1000 * stalls[name]:,.0f}" if name in stalls else ""
        median, worst = 1000 * statistics.median(values), 1000 * max(values)
        usual = 1000 * sorted(values)[(95 * len(values) - 1) // 100]
        print(f"| {name} | {len(values)} | {median:,.0f} | {usual:,.0f} | {worst:,.0f} | {stall} |")


if __name__ == "__main__":
    main()
