"""Running a shell script whose `python` commands are served by tf1compat."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from tf1compat.launcher.interpreters import serve_interpreters

_SHELLS = ("bash", "dash", "ksh", "sh", "zsh")
_MAX_HEADER_BYTES = 4096
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def _read_first_line(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.readline(_MAX_HEADER_BYTES)


def _parse_shebang(first_line: bytes) -> list[str]:
    """Return the shell that a `#!` line names, followed by its options. For any other line, return nothing."""
    line = os.fsdecode(first_line.removeprefix(_BYTE_ORDER_MARK))
    words = line[2:].split() if line.startswith("#!") else []
    for index, word in enumerate(words):
        if os.path.basename(word) in _SHELLS:
            return [os.path.basename(word), *words[index + 1 :]]
    return []


def is_shell_script(path: str) -> bool:
    """Return whether the suffix or the `#!` line of the regular file `path` says that it is a shell script."""
    if path.endswith(".py") or not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    return path.endswith((".sh", ".bash")) or bool(_parse_shebang(_read_first_line(path)))


def _exit_with_error(message: str) -> NoReturn:
    print(f"tf1compat: {message}", file=sys.stderr)
    sys.exit(2)


def run_shell_script(path: str, arguments: Sequence[str], options: Sequence[str]) -> NoReturn:
    """Replace this process with the shell. Each Python program that it starts gets the launcher's `options`."""
    import shutil
    import signal

    first_line = _read_first_line(path)
    if first_line.endswith(b"\r\n") or first_line.startswith(_BYTE_ORDER_MARK):
        _exit_with_error(
            f"{path} has Windows line endings or a byte order mark, which shells misread: run dos2unix on it"
        )
    if not serve_interpreters(options):
        _exit_with_error(
            "cannot write the `python` commands for a shell script: set XDG_CACHE_HOME to a private directory"
        )
    shell, *shell_options = _parse_shebang(first_line) or ["sh"]
    # Scripts that say sh, or nothing, were often written where sh is bash.
    executable = (shell == "sh" and shutil.which("bash")) or shutil.which(shell)
    if executable is None:
        _exit_with_error(f"{path} needs {shell}, which is not on PATH")
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the shell would inherit that
    os.execv(executable, [executable, *shell_options, "--", path, *arguments])
