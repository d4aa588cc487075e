"""The decorator of the Numba kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(**options: Any) -> Callable[[Function], Function]:
    """Releases the GIL, and keeps the machine code wherever Numba finds a folder that it may write to."""

    def compile_(function: Function) -> Function:
        try:
            return cast(Function, njit(cache=True, nogil=True, **options)(function))
        except RuntimeError:  # a read-only install, and no home folder
            return cast(Function, njit(nogil=True, **options)(function))

    return compile_
