"""Running a script, module or string of code as `__main__`, the way the interpreter does."""

import builtins
import contextlib
import importlib.machinery
import os
import runpy
import sys
from collections.abc import Iterator
from types import ModuleType, TracebackType
from typing import Any

from tf1compat.launcher.facade import find
from tf1compat.launcher.translation import loader as translation

# Python hides the import system's frames only where it raised the error itself.
_HIDDEN_MODULES = ("tf1compat.launcher.translation.", "importlib._bootstrap", "_frozen_importlib")


def _become_main(argv: list[str], search_first: str) -> dict[str, Any]:
    # runpy's public functions put the old __main__ back when they return, which breaks
    # pickling in the threads and exit handlers that outlive the script's last line.
    module = sys.modules["__main__"] = ModuleType("__main__")
    vars(module).update(__builtins__=builtins, __annotations__={})
    sys.argv = argv
    if not sys.flags.safe_path:
        sys.path[0] = search_first
    return vars(module)


def _execute(source: str | bytes, filename: str, namespace: dict[str, Any]) -> None:
    exec(translation.compile_program_file(os.fsencode(source), filename), namespace)


def run_module(name: str, arguments: list[str]) -> None:
    """Do what `python -m name` does."""
    _become_main(["-m", *arguments], os.getcwd())
    translation.decide_module_dialect(name)
    runpy._run_module_as_main(name)  # type: ignore[attr-defined]


def run_code(code: str, arguments: list[str]) -> None:
    """Do what `python -c code` does."""
    _execute(code, "<string>", _become_main(["-c", *arguments], ""))


def run_standard_input(name: str, arguments: list[str]) -> None:
    """Run the program that is piped in, or prompt for one on a terminal."""
    namespace = _become_main([name, *arguments], "")
    if sys.stdin.isatty():
        getattr(sys, "__interactivehook__", lambda: None)()
        find("code.interact")(local=namespace, exitmsg="")
    else:
        namespace["__file__"] = "<stdin>"
        _execute(sys.stdin.buffer.read(), "<stdin>", namespace)


def run_path(path: str, arguments: list[str]) -> None:
    """Do what `python path` does, for a script, or a folder or zip file with a `__main__.py`."""
    location = os.path.abspath(path)
    if os.path.isdir(path) or (not path.endswith(".py") and _is_archive(path)):
        _become_main([path, *arguments], location)
        if sys.flags.safe_path:
            sys.path.insert(0, location)
        runpy._run_module_as_main("__main__", alter_argv=False)  # type: ignore[attr-defined]
        return
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        print(f"tf1compat: can't open file {location!r}: {error.strerror}", file=sys.stderr)
        sys.exit(2)
    namespace = _become_main([path, *arguments], os.path.dirname(os.path.realpath(path)))
    loader = importlib.machinery.SourceFileLoader("__main__", location)
    namespace.update(__file__=location, __cached__=None, __loader__=loader)
    _execute(source, location, namespace)


def _is_archive(path: str) -> bool:
    return os.path.isfile(path) and find("zipfile.is_zipfile")(path)


@contextlib.contextmanager
def tracebacks_as_python_shows_them() -> Iterator[None]:
    """Leave the launcher's frames out of an uncaught error, and say if its cause is Python 2 source."""
    try:
        yield
    except Exception, KeyboardInterrupt:
        # The interpreter still does the reporting, so the exit status is its own, for Ctrl-C too.
        programs_hook = sys.excepthook

        def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
            trace = _remove_launcher_frames(trace)
            programs_hook(kind, error.with_traceback(trace), trace)
            from tf1compat.launcher.python2 import explain_error

            if advice := explain_error(error):
                print(f"tf1compat: {advice}", file=sys.stderr)

        sys.excepthook = hook
        raise


def _remove_launcher_frames(trace: TracebackType | None) -> TracebackType | None:
    """Return `trace` without the frames that started the program, and those of the translation."""
    entries: list[TracebackType] = []
    while trace:
        if trace.tb_frame.f_globals is globals():
            entries.clear()
        elif not trace.tb_frame.f_globals.get("__name__", "").startswith(_HIDDEN_MODULES):
            entries.append(trace)
        trace = trace.tb_next
    for entry in reversed(entries):
        entry.tb_next, trace = trace, entry
    return trace
