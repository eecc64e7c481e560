"""The parts of `distutils` that programs use at run time."""

import functools
import os
import re
import shutil

type Path = str | os.PathLike[str]


@functools.total_ordering
class LooseVersion:
    """A version string that compares component by component."""

    def __init__(self, vstring: str) -> None:
        self.vstring = vstring
        self.version = [int(p) if p.isdigit() else p for p in re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)]

    def __eq__(self, other: object) -> bool:
        return self.version == LooseVersion(str(other)).version

    def __lt__(self, other: object) -> bool:
        return self.version < LooseVersion(str(other)).version

    def __str__(self) -> str:
        return self.vstring

    def __repr__(self) -> str:
        return f"LooseVersion ({self.vstring!r})"


def strtobool(val: str) -> int:
    """Return 1 for a word that means true, and 0 for one that means false."""
    for truth, words in enumerate(["n no f false off 0", "y yes t true on 1"]):
        if val.lower() in words.split():
            return truth
    raise ValueError(f"{val!r} is neither true nor false")


def find_executable(executable: str, path: str | None = None) -> str | None:
    """Return the path of `executable`, or None."""
    return shutil.which(executable, path=path)


def mkpath(name: Path, mode: int = 0o777, verbose: int = 1) -> None:
    """Create a directory and its missing parents."""
    os.makedirs(name or os.curdir, mode, exist_ok=True)


def remove_tree(directory: Path, verbose: int = 1) -> None:
    """Remove a directory and its contents."""
    shutil.rmtree(directory)


def copy_file(src: Path, dst: Path, *, update: bool = False, verbose: int = 1) -> tuple[str, bool]:
    """Copy a file, unless `update` is set and `dst` is up to date. Return its new path and whether it was copied."""
    target = os.path.join(dst, os.path.basename(src)) if os.path.isdir(dst) else os.fspath(dst)
    if update and os.path.exists(target) and os.path.getmtime(target) >= os.path.getmtime(src):
        return target, False
    return shutil.copy2(src, target), True


def copy_tree(
    src: Path, dst: Path, *, preserve_symlinks: bool = False, update: bool = False, verbose: int = 1
) -> list[str]:
    """Copy the contents of `src` into `dst`, and return the paths of the copies."""
    targets: list[str] = []

    def copy(source: str, target: str) -> None:
        targets.append(copy_file(source, target, update=update)[0])

    shutil.copytree(src, dst, symlinks=preserve_symlinks, copy_function=copy, dirs_exist_ok=True)
    return targets
