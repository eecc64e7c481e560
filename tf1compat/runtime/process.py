"""What the runtime changes in the process: starting JAX, and tuning glibc's allocator."""

import contextlib
import ctypes
import logging
import os
import sys
import threading

from tf1compat.kernels.backend import jax

# LLVM unrolls inner loops of 12 to 48 elements and then vectorizes them with gathers, four times slower.
# XLA reads this option only from the environment, when it starts.
_START_FLAG = "--xla_backend_extra_options=xla_cpu_disable_loop_unrolling"
_ASYNC_DISPATCH = "jax_cpu_enable_async_dispatch"
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8
_TUNED_MALLOC = {_M_MMAP_THRESHOLD: 1 << 30, _M_TRIM_THRESHOLD: 1 << 30, _M_ARENA_MAX: 1}
_UNTUNED_MALLOC = {_M_MMAP_THRESHOLD: 32 << 20, _M_TRIM_THRESHOLD: 64 << 20}  # the most that glibc raises them to


class _ProcessState:
    is_jax_started = False
    has_compiled = False
    is_xla_usable = True
    open_session_count = 0


state = _ProcessState()
_start_lock = threading.Lock()


def _disable_xla_after_fork() -> None:
    # XLA's threads do not exist in the child, so a call would wait for ever.
    state.is_xla_usable = not state.is_jax_started


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disable_xla_after_fork)


def _is_warning(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING


def start_jax() -> None:
    """Start JAX, leaving the environment as it was. If the user has started it, their flags stand."""
    if not state.is_jax_started:
        with _start_lock:  # A pipeline's threads reach their first compile together.
            _start_backends()
            state.is_jax_started = True


def _start_backends() -> None:
    user_flags = os.environ.get("XLA_FLAGS")
    # Handing each call to another thread costs 30 to 300 microseconds, and only several CPU devices gain by it.
    has_several_cpus = jax.config.jax_num_cpu_devices > 1 or "device_count" in (user_flags or "")
    is_async = jax.config.read(_ASYNC_DISPATCH)
    logger = logging.getLogger("jax._src.xla_bridge")  # It reports each kind of accelerator that is absent.
    try:
        if "xla_backend_extra_options" not in (user_flags or ""):
            os.environ["XLA_FLAGS"] = f"{user_flags or ''} {_START_FLAG}"
        jax.config.update(_ASYNC_DISPATCH, is_async and has_several_cpus)
        logger.addFilter(_is_warning)
        jax.local_devices()
    finally:
        logger.removeFilter(_is_warning)
        jax.config.update(_ASYNC_DISPATCH, is_async)
        os.environ.pop("XLA_FLAGS", None)
        os.environ.update({} if user_flags is None else {"XLA_FLAGS": user_flags})


def _configure_malloc(settings: dict[int, int]) -> None:
    if sys.platform == "linux" and not any(name.startswith(("MALLOC_", "GLIBC_TUNABLES")) for name in os.environ):
        with contextlib.suppress(AttributeError):  # another C library
            library = ctypes.CDLL(None)
            for parameter, value in settings.items():
                library.mallopt(parameter, value)
            if settings is _UNTUNED_MALLOC:
                library.malloc_trim(0)


def register_session() -> None:
    """While a session is open, stop glibc from mapping a step's temporaries anew in every run.

    That takes a third of a convnet's time. It must come before other threads allocate: a second arena maps large
    blocks regardless.
    """
    state.open_session_count += 1
    if state.open_session_count == 1:
        _configure_malloc(_TUNED_MALLOC)


def unregister_session() -> None:
    """Return the retained memory to the operating system once the last session has closed."""
    state.open_session_count -= 1
    if not state.open_session_count:
        _configure_malloc(_UNTUNED_MALLOC)
