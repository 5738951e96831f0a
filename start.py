"""Set up msnn-gui beside this file, then open it. Needs only Python 3.11 or newer.

    python start.py [FOLDER] [--captions FILE] [--sample]    open the window
    python start.py --test [PYTEST ARGUMENTS]                run the tests
    python start.py --check                                  run the linters, the type checker and the tests

The first run makes .venv and installs into it. On Debian and Ubuntu it also installs the libraries that Qt needs.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
CHECKS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"], ["lint-imports"], ["pytest"])


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"msnn-gui needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    mode = arguments[0] if arguments else ""
    if mode in ("-h", "--help"):
        print(__doc__)
        return 0
    install_system_packages()
    install_project(for_development=mode in ("--test", "--check"))
    if mode == "--test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    if mode == "--check":
        statuses = [subprocess.call([PROGRAMS / program, *rest], cwd=ROOT) for program, *rest in CHECKS]
        return int(any(statuses))
    return subprocess.call([PROGRAMS / "msnn-gui", *arguments])


def install_system_packages() -> None:
    """Failing here is not the end: the app names whatever is still missing."""
    from msnn_gui.qt.platform.system_libraries import missing_packages

    packages = missing_packages()
    if not (VENV / "installed").exists() and not find_spec("ensurepip"):  # Debian keeps it in a package of its own
        packages.append(f"python3.{sys.version_info.minor}-venv")
    if not packages or not shutil.which("apt-get"):
        return
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    if as_root and not shutil.which("sudo"):
        say(f"Ask an administrator to run: apt-get install {' '.join(packages)}")
        return
    say(f"Installing system packages: {' '.join(packages)}")
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    subprocess.call([*apt, "update"])
    subprocess.call([*apt, "install", "--yes", "--no-install-recommends", *packages])


def install_project(for_development: bool) -> None:
    """Does nothing if it has already succeeded here with the same pyproject.toml."""
    state = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)).hexdigest()
    receipt = VENV / ("installed-dev" if for_development else "installed")
    if PYTHON.exists() and receipt.exists() and receipt.read_text() == state:
        return
    say(f"Installing msnn-gui and its libraries into {VENV}. This takes a few minutes, once.")
    if not PYTHON.exists() or subprocess.run([PYTHON, "-m", "pip", "--version"], capture_output=True).returncode:
        must([sys.executable, "-m", "venv", "--clear", str(VENV)], "Could not make a virtual environment")
    project = ".[dev]" if for_development else "."
    options = ["--disable-pip-version-check", "--prefer-binary"]
    must([str(PYTHON), "-m", "pip", "install", *options, "-e", project], "Could not install")
    for path in {receipt, VENV / "installed"}:
        path.write_text(state)


def must(command: list[str], failure: str) -> None:
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"{failure}; the reason is above. Run the same command to try again.")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
