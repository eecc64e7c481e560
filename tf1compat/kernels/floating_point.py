"""The floating-point mode in which kernels run: subnormal numbers flushed to zero, and no NumPy warnings.

TF and XLA both set the processor's flush-to-zero mode while they compute. NumPy has no such setting, so this module
sets it for the current thread through C's `fesetenv`. On a platform outside `_CONTROL_REGISTERS` nothing is flushed.
"""

import ctypes
import os
import sys

import numpy as np

_X86_FLUSH_BITS = 0x8040  # MXCSR: flush-to-zero and denormals-are-zero
_ARM_FLUSH_BITS = 1 << 24  # FPCR: flush-to-zero
# The index of the control register among the 32-bit words of `fenv_t`, and its flush bits.
_CONTROL_REGISTERS = {
    ("linux", "x86_64"): (7, _X86_FLUSH_BITS),
    ("linux", "aarch64"): (0, _ARM_FLUSH_BITS),
    ("darwin", "x86_64"): (1, _X86_FLUSH_BITS),
    ("darwin", "arm64"): (2, _ARM_FLUSH_BITS),
}
_Environment = ctypes.c_uint32 * 8  # at least as large as each of those `fenv_t`
_PLATFORM = sys.platform, os.uname().machine if hasattr(os, "uname") else ""
_REGISTER_INDEX, _FLUSH_BITS = _CONTROL_REGISTERS.get(_PLATFORM, (0, 0))
_c_library = ctypes.PyDLL(None) if _FLUSH_BITS else None  # Python links the math library. PyDLL keeps the GIL.


class _FloatingPointMode:
    """Sets flush-to-zero and NumPy's error handling for a block, in the current thread."""

    __slots__ = ("_environment", "_error_state", "_flush_bits", "_register")

    def __init__(self, flush_bits: int, error_state: np.errstate) -> None:
        self._flush_bits, self._error_state = flush_bits, error_state

    def __enter__(self) -> None:
        self._error_state.__enter__()
        if _c_library:
            self._environment = environment = _Environment()
            _c_library.fegetenv(environment)
            self._register = register = environment[_REGISTER_INDEX]
            environment[_REGISTER_INDEX] = register & ~_FLUSH_BITS | self._flush_bits
            _c_library.fesetenv(environment)

    def __exit__(self, *exception: object) -> None:
        if _c_library:
            self._environment[_REGISTER_INDEX] = self._register
            _c_library.fesetenv(self._environment)
        self._error_state.__exit__(None, None, None)


def kernel_floating_point() -> _FloatingPointMode:
    """Return a context manager for running kernels. New threads inherit the mode, so start none for user code in it."""
    return _FloatingPointMode(_FLUSH_BITS, np.errstate(all="ignore"))


def default_floating_point() -> _FloatingPointMode:
    """Return a context manager for the mode in which Python and NumPy start, for a user's callback or an import."""
    return _FloatingPointMode(0, np.errstate(all="warn", under="ignore"))
