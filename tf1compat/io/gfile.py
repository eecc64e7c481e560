"""`tf.io.gfile`: `tf.gfile` under its later names."""

import os
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import gfile as _gfile
from tf1compat.formats.files import tf_error, to_local_path

GFile = _gfile.GFile


def copy(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Copy a file's content."""
    _gfile.Copy(src, dst, overwrite)


def exists(path: Any) -> bool:
    """Say whether there is a file or directory at a path."""
    return _gfile.Exists(path)


def glob(pattern: Any) -> list[str]:
    """Return the paths that match a pattern, or any of a list of them."""
    return _gfile.Glob(pattern)


def isdir(path: Any) -> bool:
    """Say whether a path is a folder."""
    return _gfile.IsDirectory(path)


def listdir(path: Any) -> list[str]:
    """Return the names in a folder."""
    return _gfile.ListDirectory(path)


def makedirs(path: Any) -> None:
    """Create a folder and its parents."""
    _gfile.MakeDirs(path)


def mkdir(path: Any) -> None:
    """Create a folder whose parent exists."""
    _gfile.MkDir(path)


def remove(path: Any) -> None:
    """Delete a file."""
    _gfile.Remove(path)


def rename(src: Any, dst: Any, overwrite: bool = False) -> None:
    """Move a file or directory."""
    _gfile.Rename(src, dst, overwrite)


def rmtree(path: Any) -> None:
    """Delete a folder with all that it holds."""
    _gfile.DeleteRecursively(path)


def stat(path: Any) -> _gfile.FileStatistics:
    """Return a path's size, time of last change and kind."""
    return _gfile.Stat(path)


def walk(top: Any, topdown: bool = True, onerror: Callable[[Any], Any] | None = None) -> Iterator[_gfile.Listing]:
    """Yield each folder under `top` with its subfolders and files; `onerror` hears of those it can't list."""

    def report(error: OSError) -> None:
        if onerror:
            onerror(tf_error(error, error.filename))

    return os.walk(to_local_path(top), topdown, report, followlinks=True)
