"""Serving the `python` commands that a shell script or a program starts."""

import os
import stat
import sys
import zlib
from collections.abc import Sequence

INTERPRETER = sys.executable
"""The real interpreter. Under the launcher, `sys.executable` is the `python` that is served here."""

_OPTIONS_VARIABLE = "TF1COMPAT_OPTIONS"
_COMMANDS = {
    "python": "",
    "python2": "--python2",
    "python2.7": "--python2",
    "python3": "--python3",
    **{f"python3.{minor}": "--python3" for minor in range(4, 9)},
}
# Questions about the interpreter, and tools that manage its environment, go to the real one.
_SCRIPT = f"""\
#!/bin/sh
case "$1 $2" in
    "-V " | "--version " | "-m pip" | "-m venv" | "-m virtualenv" | "-m tf1compat") exec {{interpreter}} "$@" ;;
esac
exec {{interpreter}} -m tf1compat ${_OPTIONS_VARIABLE} {{option}} "$@"
"""


def _list_cache_directories() -> list[str]:
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    temporary = os.path.join(os.environ.get("TMPDIR") or "/tmp", f"tf1compat-interpreters-{os.getuid()}")
    return [path for path in (os.path.join(user_cache, "tf1compat", "interpreters"), temporary) if os.path.isabs(path)]


def _write_commands(directory: str) -> None:
    import shlex
    import shutil
    import tempfile

    staging_directory = tempfile.mkdtemp(dir=os.path.dirname(directory))
    try:
        for name, option in _COMMANDS.items():
            with open(os.path.join(staging_directory, name), "wb") as file:
                file.write(os.fsencode(_SCRIPT.format(interpreter=shlex.quote(INTERPRETER), option=option)))
                os.fchmod(file.fileno(), 0o700)
        os.rename(staging_directory, directory)
    except OSError:
        shutil.rmtree(staging_directory)
        if not os.path.isdir(directory):  # otherwise another process was first
            raise


def _prepare_commands() -> str | None:
    """Return a directory of `python` commands for this interpreter that no other user can write to."""
    key = zlib.crc32(os.fsencode(f"{INTERPRETER}{_SCRIPT}{_COMMANDS}"))
    for parent in _list_cache_directories():
        directory = os.path.join(parent, f"{key:08x}")
        try:
            os.makedirs(parent, 0o700, exist_ok=True)
            status = os.lstat(parent)
            if status.st_uid != os.getuid() or status.st_mode & (stat.S_IWGRP | stat.S_IWOTH) or os.pathsep in parent:
                continue
            if not os.path.exists(os.path.join(directory, "python")):
                _write_commands(directory)
        except OSError:
            continue
        if os.access(os.path.join(directory, "python"), os.X_OK):
            return directory
    return None


def serve_interpreters(options: Sequence[str] = ()) -> bool:
    """Make `python`, `python2`, `python3` and `sys.executable` start `tf1compat OPTIONS`. Return whether they do."""
    directory = _prepare_commands() if os.name == "posix" and INTERPRETER else None
    if directory is None:
        return False
    # The environment's own commands (pip, tensorboard) come next, as if it were activated.
    first = [directory, os.path.dirname(INTERPRETER)] if sys.prefix != sys.base_prefix else [directory]
    os.environ["PATH"] = os.pathsep.join([*first, *(path for path in os.get_exec_path() if path not in first)])
    os.environ[_OPTIONS_VARIABLE] = " ".join(options)
    sys.executable = os.path.join(directory, "python")
    return True
