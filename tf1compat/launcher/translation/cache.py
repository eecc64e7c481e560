"""The disk cache of translations, keyed by the source's content."""

import contextlib
import functools
import importlib.util
import marshal
import os
import sys
from collections.abc import Callable

MAX_ENTRY_COUNT = 5000
_CHECKSUM_BYTES = 8


@functools.cache
def _get_directory() -> str | None:
    """Return the cache's directory, unless it is turned off or others can write to it: its entries are code."""
    if os.environ.get("TF1COMPAT_CACHE_MB") == "0":
        return None
    root = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    directory = os.path.abspath(os.path.join(root, "tf1compat", "translations"))
    try:
        os.makedirs(directory, mode=0o700, exist_ok=True)
        status = os.lstat(directory)
    except OSError:
        return None
    is_private = not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
    return directory if is_private else None


@functools.cache
def _describe_translator() -> bytes:
    directories = [os.path.join(os.path.dirname(__file__), name) for name in ("", "numpy1", "python2")]
    modules = [entry for directory in directories for entry in os.scandir(directory) if entry.name.endswith(".py")]
    versions = sorted((entry.path, entry.stat().st_mtime_ns, entry.stat().st_size) for entry in modules)
    return repr((sys.version, sys.flags.optimize, versions)).encode()


def load_or_compute[T](purpose: str, source: bytes, compute: Callable[[], T]) -> T:
    """Return the stored result for `purpose` and `source`, or store that of `compute`, which marshal must accept."""
    if (directory := _get_directory()) is None:
        return compute()
    key = importlib.util.source_hash(_describe_translator() + source).hex()
    path = os.path.join(directory, f"{key}-{len(source)}.{purpose}")
    with contextlib.suppress(OSError), open(path, "rb") as file:
        checksum, payload = file.read(_CHECKSUM_BYTES), file.read()
        if checksum == importlib.util.source_hash(payload):
            return marshal.loads(payload)
    result = compute()
    payload = marshal.dumps(result)  # type: ignore[arg-type]
    with contextlib.suppress(OSError):
        _evict_oldest_entries(directory)
        with open(path, "wb") as output:  # a reader rejects a partial entry by its checksum
            output.write(importlib.util.source_hash(payload) + payload)
    return result


@functools.cache
def _evict_oldest_entries(directory: str) -> None:
    entries = list(os.scandir(directory))
    if len(entries) > MAX_ENTRY_COUNT:
        for entry in sorted(entries, key=lambda entry: entry.stat().st_mtime)[: -MAX_ENTRY_COUNT // 2]:
            os.remove(entry)
