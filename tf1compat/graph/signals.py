"""Keeps signal handlers, Ctrl-C's among them, from running while state is inconsistent."""

import contextlib
import signal
import threading
from collections.abc import Iterator
from types import FrameType


@contextlib.contextmanager
def defer_signals() -> Iterator[None]:
    """Defer the program's signal handlers until the block exits. Python runs them only on the main thread."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received: dict[int, FrameType | None] = {}
    handlers = {number: handler for number in range(1, signal.NSIG) if callable(handler := signal.getsignal(number))}
    is_deferring = True

    def receive_signal(number: int, frame: FrameType | None) -> None:
        if is_deferring:
            received[number] = frame
        else:  # Another handler raised before this one was reinstalled.
            handlers[number](number, frame)

    try:
        for number in handlers:
            signal.signal(number, receive_signal)
        yield
    finally:
        is_deferring = False
        for number, handler in handlers.items():
            signal.signal(number, handler)
        with contextlib.ExitStack() as stack:  # Each handler runs, even if an earlier one raises.
            for number, frame in reversed(received.items()):
                stack.callback(handlers[number], number, frame)
