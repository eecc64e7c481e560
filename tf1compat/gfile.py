"""`tf.gfile`: local files and folders, with TF's error classes."""

import errno
import glob
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple, Self, cast

from tf1compat.compat.python_types import as_bytes
from tf1compat.formats import files
from tf1compat.formats.files import to_local_path
from tf1compat.graph import errors

Listing = tuple[str, list[str], list[str]]


def _failure(code: int, path: str) -> errors.OpError:
    return files.tf_error(OSError(code, os.strerror(code)), path)


class GFile:
    """A file that is opened on first use. Sizes and positions count bytes, in text modes too.

    As in TF, reading and writing have separate positions, and the first write empties the file unless the mode is "a".
    """

    def __init__(self, name: Any, mode: str = "r") -> None:
        self._files: dict[str, BinaryIO] = {}  # by "r" and "w"
        self._name, self._mode = name, mode
        if mode.replace("b", "") not in ("r", "w", "a", "r+", "w+", "a+"):
            raise errors.InvalidArgumentError(None, None, f"mode {mode!r} isn't r, w or a, with any of + and b")
        self._directions = "rw" if "+" in mode else "r" if "r" in mode else "w"
        self._appends = "a" in mode

    @property
    def name(self) -> Any:
        """The path, as it was given."""
        return self._name

    @property
    def mode(self) -> str:
        """The mode, as it was given."""
        return self._mode

    def _use(self, action: Callable[[BinaryIO], Any], direction: str = "") -> Any:
        """Apply `action` to the file for reading ("r") or writing ("w"); by default to the first that the mode has."""
        direction = direction or self._directions[0]
        if direction not in self._directions:
            raise errors.PermissionDeniedError(None, None, f"{self._name} was opened with mode {self._mode!r}")
        with files.tf_errors(self._name):
            if direction not in self._files:
                mode = "rb" if direction == "r" else "ab" if self._appends else "wb"
                self._files[direction] = cast("BinaryIO", open(to_local_path(self._name), mode))  # noqa: SIM115
            if direction == "r":
                self.flush()
            return action(self._files[direction])

    def _as_mode_says(self, content: bytes) -> Any:
        return content if "b" in self._mode else content.decode()

    def read(self, n: int = -1) -> Any:
        """Return the next `n` bytes, or all that are left."""
        return self._as_mode_says(self._use(lambda file: file.read(n), "r"))

    def readline(self) -> Any:
        """Return the next line with its newline, and without carriage returns, in any mode."""
        return self._as_mode_says(self._use(lambda file: file.readline(), "r").replace(b"\r", b""))

    def readlines(self) -> list[Any]:
        """Return the lines that are left."""
        return list(self)

    def write(self, file_content: Any) -> None:
        """Write text or bytes."""
        content = as_bytes(file_content) if isinstance(file_content, str) else file_content
        self._use(lambda file: file.write(content), "w")
        self._appends = True  # a write after close() must not empty the file

    def seek(self, offset: int | None = None, whence: int = 0, position: int | None = None) -> None:
        """Move to a byte position. `position` is the old name of `offset`."""
        if (offset is None) == (position is None):
            raise TypeError("seek() needs either offset or position")
        self._use(lambda file: file.seek(offset or position or 0, whence))

    def seekable(self) -> bool:
        """Say that `seek` works."""
        return True

    def tell(self) -> int:
        """Return the byte position."""
        return self._use(lambda file: file.tell())

    def size(self) -> int:
        """Return the file's length in bytes."""
        self.flush()
        return Stat(self._name).length

    def flush(self) -> None:
        """Hand what was written to the operating system."""
        if "w" in self._files:
            self._use(lambda file: file.flush(), "w")

    def close(self) -> None:
        """Flush and close. Further use opens the file again."""
        while self._files:
            with files.tf_errors(self._name):
                self._files.popitem()[1].close()

    def next(self) -> Any:
        """Return the next line, or raise StopIteration."""
        if line := self.readline():
            return line
        raise StopIteration

    __next__ = next
    __del__ = close  # programs rarely close theirs: `FastGFile(path, "rb").read()`

    def __iter__(self) -> Self:
        return self

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


FastGFile = Open = GFile


class FileStatistics(NamedTuple):
    """What `Stat` says of a path."""

    length: int
    mtime_nsec: int
    is_directory: bool


def Stat(filename: Any) -> FileStatistics:
    """Return a path's size, time of last change and kind."""
    with files.tf_errors(filename):
        status = os.stat(to_local_path(filename))
    return FileStatistics(status.st_size, status.st_mtime_ns, stat.S_ISDIR(status.st_mode))


def Exists(filename: Any) -> bool:
    """Say whether there is a file or directory at a path."""
    return os.path.exists(to_local_path(filename))


def IsDirectory(dirname: Any) -> bool:
    """Say whether a path is a folder."""
    return os.path.isdir(to_local_path(dirname))


def ListDirectory(dirname: Any) -> list[str]:
    """Return the names in a folder, sorted."""
    if not IsDirectory(dirname):
        raise errors.NotFoundError(None, None, f"there is no directory {os.fsdecode(dirname)}")
    with files.tf_errors(dirname):
        return sorted(os.listdir(to_local_path(dirname)))


def Glob(filename: Any) -> list[str]:
    """Return the paths that match a pattern, sorted, or those of each pattern in a list."""
    if not isinstance(filename, str | bytes | os.PathLike):
        return [path for pattern in filename for path in Glob(pattern)]
    pattern = to_local_path(filename).replace("[^", "[!")
    folder = os.path.dirname(re.split(r"[*?[]", pattern)[0])
    Stat(folder or ".")  # TF reports a missing folder, where glob would just find nothing
    return sorted(glob.glob(pattern if folder else os.path.join(".", pattern), include_hidden=True))


def Walk(top: Any, in_order: bool = True) -> Iterator[Listing]:
    """Yield each folder under `top` with its subfolders and files, parents first if `in_order`."""
    return os.walk(to_local_path(top), in_order, followlinks=True)


def MkDir(dirname: Any) -> None:
    """Create a folder, whose parent must exist, unless it is there."""
    if not Exists(dirname):
        with files.tf_errors(dirname):
            os.mkdir(to_local_path(dirname))


def MakeDirs(dirname: Any) -> None:
    """Create a folder and its parents, unless it is there."""
    if not Exists(dirname):
        files.make_directories(to_local_path(dirname))


def Remove(filename: Any) -> None:
    """Delete a file."""
    with files.tf_errors(filename):
        os.remove(to_local_path(filename))


def DeleteRecursively(dirname: Any) -> None:
    """Delete a folder with all that it holds."""
    with files.tf_errors(dirname):
        shutil.rmtree(to_local_path(dirname))


def _destination(path: Any, overwrite: bool) -> str:
    if not overwrite and Exists(path):
        raise _failure(errno.EEXIST, path)
    return to_local_path(path)


def Copy(oldpath: Any, newpath: Any, overwrite: bool = False) -> None:
    """Copy a file's content. The copy appears whole or not at all."""
    with files.tf_errors(oldpath), open(to_local_path(oldpath), "rb") as source:
        with files.atomic_write(_destination(newpath, overwrite)) as copy:
            shutil.copyfileobj(source, copy)


def Rename(oldname: Any, newname: Any, overwrite: bool = False) -> None:
    """Move a file or directory."""
    with files.tf_errors(oldname):
        os.replace(to_local_path(oldname), _destination(newname, overwrite))
