"""Keeps an exception in an overridden Qt method from killing the process.

Python 3.11 makes an exception's object only when something catches it. PySide 6.12 reads that object without checking,
and crashes on an IndexError in a resizeEvent. Catching the exception and raising it again is enough.
"""

import sys
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any

from PySide6.QtCore import QObject


def guard_overrides() -> None:
    """Affects the classes that are defined afterwards."""
    if sys.version_info < (3, 12):
        QObject.__init_subclass__ = classmethod(_guard_class)  # type: ignore[assignment]


def _guard_class(cls: type) -> None:
    qt_class = next(base for base in cls.__mro__ if base.__module__.startswith("PySide6."))
    for name, method in list(vars(cls).items()):
        if isfunction(method) and not name.startswith("_") and hasattr(qt_class, name):
            setattr(cls, name, _guarded(method))


def _guarded(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def guarded(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except Exception:
            raise

    return guarded
