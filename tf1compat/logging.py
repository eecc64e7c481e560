"""`tf.logging`: functions over Python's logger named "tensorflow"."""

import collections
import logging
import sys
from typing import Any

DEBUG, INFO, WARN, ERROR, FATAL = logging.DEBUG, logging.INFO, logging.WARNING, logging.ERROR, logging.FATAL

_logger = logging.getLogger("tensorflow")
_calls: collections.Counter[tuple[str, int]] = collections.Counter()


class _ConsoleHandler(logging.StreamHandler):
    """Looks its stream up at each message, as tests and notebooks replace it. At a prompt that is stdout."""

    def emit(self, record: logging.LogRecord) -> None:
        self.stream = sys.stdout if hasattr(sys, "ps1") else sys.stderr
        super().emit(record)

    def flush(self) -> None:
        if not self.stream.closed:
            super().flush()


def _add_console() -> None:
    handler = _ConsoleHandler()
    handler.setFormatter(logging.Formatter(logging.BASIC_FORMAT))
    _logger.addHandler(handler)
    if hasattr(sys, "ps1"):
        _logger.setLevel(INFO)


_add_console()


def get_logger() -> logging.Logger:
    """Return the logger that these functions write to."""
    return _logger


def get_verbosity() -> int:
    """Return the lowest level that is logged."""
    return _logger.getEffectiveLevel()


def set_verbosity(v: int | str) -> None:
    """Set the lowest level that is logged."""
    _logger.setLevel(v)


def _log(level: int, msg: Any, args: tuple[Any, ...], options: dict[str, Any]) -> None:
    options.setdefault("stacklevel", 3)
    _logger.log(level, msg, *args, **options)


def log(level: int, msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log `msg % args` at a level."""
    _log(level, msg, args, kwargs)


def debug(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log at DEBUG."""
    _log(DEBUG, msg, args, kwargs)


def info(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log at INFO."""
    _log(INFO, msg, args, kwargs)


def warning(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log at WARN."""
    _log(WARN, msg, args, kwargs)


def error(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log at ERROR."""
    _log(ERROR, msg, args, kwargs)


def fatal(msg: Any, *args: Any, **kwargs: Any) -> None:
    """Log at FATAL. The program goes on."""
    _log(FATAL, msg, args, kwargs)


vlog, warn = log, warning


def log_if(level: int, msg: Any, condition: Any, *args: Any) -> None:
    """Log if `condition` holds."""
    if condition:
        _log(level, msg, args, {})


def _earlier_calls() -> int:
    caller = sys._getframe(2)
    place = caller.f_code.co_filename, caller.f_lineno
    _calls[place] += 1
    return _calls[place] - 1


def log_every_n(level: int, msg: Any, n: int, *args: Any) -> None:
    """Log the first call from this line, and every `n`th after it."""
    if _earlier_calls() % n == 0:
        _log(level, msg, args, {})


def log_first_n(level: int, msg: Any, n: int, *args: Any) -> None:
    """Log the first `n` calls from this line."""
    if _earlier_calls() < n:
        _log(level, msg, args, {})


def TaskLevelStatusMessage(msg: Any) -> None:
    """Log at ERROR."""
    _log(ERROR, msg, (), {})


def flush() -> None:
    """Write out what the logger's handlers hold."""
    for handler in _logger.handlers:
        handler.flush()
