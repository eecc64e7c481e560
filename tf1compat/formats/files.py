"""File access that fails with TF's error classes, and writing that is all or nothing."""

import contextlib
import errno
import os
import re
import secrets
from collections.abc import Iterator
from typing import Any, BinaryIO

from tf1compat.graph import errors

_ERROR_BY_ERRNO: dict[int | None, type[Any]] = {
    errno.ENOENT: errors.NotFoundError,
    errno.EEXIST: errors.AlreadyExistsError,
    **dict.fromkeys((errno.EACCES, errno.EPERM, errno.EROFS), errors.PermissionDeniedError),
    **dict.fromkeys((errno.EISDIR, errno.ENOTDIR, errno.ENOTEMPTY), errors.FailedPreconditionError),
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE), errors.ResourceExhaustedError),
    **dict.fromkeys((errno.EINVAL, errno.ENAMETOOLONG), errors.InvalidArgumentError),
}


def tf_error(error: OSError, path: Any) -> errors.OpError:
    """Return the error that TF raises where the operating system gives `error`."""
    cls = _ERROR_BY_ERRNO.get(error.errno, errors.UnknownError)
    return cls(None, None, f"{os.fsdecode(path)}; {error.strerror or error}")


@contextlib.contextmanager
def tf_errors(path: Any) -> Iterator[None]:
    """Turn an OSError in the block into TF's error for `path`."""
    try:
        yield
    except OSError as error:
        raise tf_error(error, path) from None


def to_local_path(path: Any) -> str:
    """Return a path without its `file://`. Any other scheme is refused, since it would pass for a relative path."""
    name = os.fsdecode(path).removeprefix("file://")
    if "://" in name and (scheme := re.match(r"[a-zA-Z][\w.]*://", name)):
        raise errors.UnimplementedError(None, None, f"{name}: only local files can be used, not {scheme[0]}")
    return name


def data_loss(path: Any, problem: str) -> errors.DataLossError:
    """Return the error for a damaged file."""
    return errors.DataLossError(None, None, f"{os.fsdecode(path)} is damaged: {problem}")


def read_bytes(path: Any) -> bytes:
    """Return a whole file."""
    try:
        with open(to_local_path(path), "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise tf_error(error, path) from None


def make_directories(path: Any) -> None:
    """Create a directory and its parents, if they are missing."""
    with tf_errors(path):
        os.makedirs(to_local_path(path) or ".", exist_ok=True)


def temporary_name(path: str) -> str:
    """Return an unused name beside `path`."""
    return f"{path}.tmp{secrets.token_hex(8)}"


def remove_if_present(path: str) -> None:
    """Delete a file that may not exist."""
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def sync_to_disk(*paths: str) -> None:
    """Wait until these files, and the entries of these directories, would survive a power failure."""
    for path in paths:
        try:
            # Windows syncs only a file that is open for writing, and cannot open a directory.
            descriptor = os.open(path or ".", os.O_RDWR if os.name == "nt" else os.O_RDONLY)
        except PermissionError:
            continue
        try:
            os.fsync(descriptor)
        except OSError as error:
            if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):  # A file system may lack fsync.
                raise
        finally:
            os.close(descriptor)


@contextlib.contextmanager
def atomic_write(path: Any, sync: bool = False) -> Iterator[BinaryIO]:
    """Open a file that replaces `path` only if the block succeeds. With `sync`, a power failure leaves either whole."""
    path = to_local_path(path)
    temporary = temporary_name(path)
    with tf_errors(path):
        try:
            with open(temporary, "wb") as file:
                yield file
            if sync:
                sync_to_disk(temporary)
            os.replace(temporary, path)
            if sync:
                sync_to_disk(os.path.dirname(path))
        finally:
            remove_if_present(temporary)


def write_bytes(path: Any, content: bytes, sync: bool = False) -> None:
    """Replace a file, atomically."""
    with atomic_write(path, sync) as file:
        file.write(content)
