"""How kernels are compiled and cached."""

import ast
import hashlib
import logging
import pickle
import sys
from collections.abc import Callable
from functools import cache, partial, wraps
from pathlib import Path
from threading import Lock
from typing import Any

import numba
from numba.core.registry import cpu_target

_njit: Callable[..., Any] = numba.njit
# Division by zero gives infinity, so that no loop has to test for it. Without numba's runtime a
# function cannot allocate, and spends no atomic operations on counting references to its arrays.
_jit = partial(
    _njit, error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True
)

#: For functions that only kernels call. They are compiled as part of their caller.
subroutine, inline = _jit(), _jit(forceinline=True)
#: For a subroutine that makes an array.
allocator = _jit(_nrt=True)


def _source_digest(module: str) -> str:
    """Hash a module and every module of this package that it imports, directly or not."""
    sources: dict[str, bytes] = {}
    pending = [module]
    while pending:
        name = pending.pop()
        if name not in sources:
            sources[name] = Path(str(sys.modules[name].__file__)).read_bytes()
            pending += [
                str(node.module)
                for node in ast.parse(sources[name]).body
                if isinstance(node, ast.ImportFrom) and str(node.module).startswith("mrf.")
            ]
    return hashlib.sha256(b"".join(sources.values())).hexdigest()[:16]


def _processor_digest() -> str:
    """Hash the kind of processor that numba compiles for, and its features."""
    target = cpu_target.target_context.codegen().magic_tuple()
    return hashlib.sha256(repr(target).encode()).hexdigest()[:8]


@cache
def _report_no_cache() -> None:
    logging.getLogger("mrf").warning(
        "compiled code cannot be cached, so each run compiles it anew: set NUMBA_CACHE_DIR to an "
        "empty folder that can be written"
    )


def cached(*signatures: Any, **options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return `numba.njit` with a cache for this kind of processor, or else with none."""

    def decorate(function: Callable[..., Any]) -> Any:
        # numba numbers the files of one name without a lock, so two machines that compile at once
        # can each index the other's code. It names its files after the function.
        function.__qualname__ += f"_{_processor_digest()}"
        try:
            return _njit(*signatures, cache=True, **options)(function)
        except RuntimeError, OSError, EOFError, pickle.UnpicklingError:
            # No folder can be written, the disk is full, or the cache is damaged.
            dispatcher = _njit(*signatures, **options)(function)
            _report_no_cache()
            return dispatcher

    return decorate


def kernel(*argument_types: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile for these types at the first call, cache the result on disk, and release the GIL."""

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        lock = Lock()

        @cache
        def compiled() -> Any:
            # numba's cache misses edits to callees in other files, so their digest names it too.
            function.__qualname__ += f"_{_source_digest(function.__module__)}"
            return cached([argument_types], error_model="numpy", nogil=True)(function)

        @wraps(function)
        def call(*arguments: Any) -> Any:
            with lock:
                dispatcher = compiled()
            return dispatcher(*arguments)

        return call

    return decorate
