"""Keeping BLAS to one thread while our own threads use every core."""

from contextlib import AbstractContextManager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the loaded libraries takes longer than clustering a small input


def serial_blas() -> AbstractContextManager[object]:
    return _controller().limit(limits=1, user_api="blas")
