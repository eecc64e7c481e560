"""Keeps executables on disk between processes. A failure here costs only the time to compile again."""

import contextlib
import hashlib
import os
import pickle
import stat
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from tf1compat.kernels.backend import jax
from tf1compat.runtime.xla.traced_function import ResultLayout

if TYPE_CHECKING:
    from jax.stages import Compiled

_DEFAULT_MEGABYTES = 512
_DIGEST_SIZE = hashlib.sha256().digest_size


def _get_size_limit() -> int:
    setting = os.environ.get("TF1COMPAT_CACHE_MB", str(_DEFAULT_MEGABYTES))
    if not setting.isdecimal():
        raise ValueError(f"TF1COMPAT_CACHE_MB must be a whole number of megabytes, not {setting!r}")
    return int(setting) << 20


def _is_private(status: os.stat_result) -> bool:
    return not hasattr(os, "getuid") or (status.st_uid == os.getuid() and not status.st_mode & 0o077)


def _get_directory() -> Path | None:
    """Return the cache directory, if the cache is on and no other user can access it: its entries are machine code."""
    if not _get_size_limit():
        return None
    try:
        directory = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "tf1compat", "executables")
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        status = directory.lstat()
    except OSError, RuntimeError:
        return None
    return directory if _is_private(status) and stat.S_ISDIR(status.st_mode) else None


def load_executable(key: str) -> tuple[Compiled, ResultLayout] | None:
    from jax.experimental.serialize_executable import deserialize_and_load

    if (directory := _get_directory()) is None:
        return None
    try:
        with open(directory / key, "rb") as file:
            if not _is_private(os.fstat(file.fileno())):
                return None
            digest, payload = file.read(_DIGEST_SIZE), file.read()
        if hashlib.sha256(key.encode() + payload).digest() != digest:
            return None
        (serialized, in_tree, out_tree), platform, device_ids, layout = pickle.loads(payload)
        devices = {device.id: device for device in jax.local_devices(backend=platform)}
        compiled = deserialize_and_load(
            serialized, in_tree, out_tree, platform, [devices[device_id] for device_id in device_ids]
        )
    except Exception:
        return None
    with contextlib.suppress(OSError):
        os.utime(directory / key)
    return compiled, ResultLayout(*layout)


def store_executable(key: str, compiled: Compiled, layout: ResultLayout) -> None:
    """Add an entry atomically, and delete the least recently used ones that no longer fit."""
    from jax.experimental.serialize_executable import serialize

    if (directory := _get_directory()) is None or (executable := compiled.runtime_executable()) is None:
        return
    with contextlib.suppress(OSError, ValueError, NotImplementedError, jax.errors.JaxRuntimeError):
        devices = executable.local_devices()
        payload = pickle.dumps((serialize(compiled), devices[0].platform, [d.id for d in devices], tuple(layout)))
        with tempfile.NamedTemporaryFile(dir=directory, delete=False) as file:
            file.write(hashlib.sha256(key.encode() + payload).digest() + payload)
        os.replace(file.name, directory / key)
        remaining_bytes = _get_size_limit()
        for entry in sorted(os.scandir(directory), key=lambda entry: -entry.stat().st_mtime_ns):
            remaining_bytes -= entry.stat().st_size
            if remaining_bytes < 0:
                os.unlink(entry.path)
