"""The `tf1compat` command line. It is read by hand: argparse would claim the program's own options."""

import os
import sys
from typing import NamedTuple, NoReturn

from tf1compat.launcher import programs, shell_scripts
from tf1compat.launcher.facade import find
from tf1compat.launcher.installation import install
from tf1compat.launcher.interpreters import INTERPRETER, serve_interpreters


class Switch(NamedTuple):
    """An option that changes how the program runs."""

    help: str
    enable: str  # dotted path of the function to call before the program starts
    value: str = ""  # what `--name=VALUE` is called in the help; the function is given that text


SWITCHES = {
    "--python2": Switch("run the program as Python 2", "tf.launcher.translation.loader.force_python2"),
    "--python3": Switch("run the program as Python 3", "tf.launcher.translation.loader.force_python3"),
    "--report": Switch("end with a table of runs, compiles and host ops", "tf.launcher.report.enable"),
    "--soft-placement": Switch(
        "run ops on the default device if the requested device is unavailable",
        "tf.runtime.devices.enable_soft_placement",
    ),
    "--data-parallel": Switch(
        "shard each step's batch over all local devices", "tf.runtime.devices.enable_data_parallel"
    ),
}

_USAGE = """\
usage: tf1compat [options] (script.py | script.sh | -m module | -c code | -) [arguments]
       tf1compat (--check PATH... | --install-requirements FILE... | --install-kernel)

Runs a TensorFlow 1 program as python would, with `import tensorflow` served by tf1compat.
Python's own options, such as -u and -W, work too.

options:"""
_ACTIONS = {
    "--check PATH...": "list what would stop these scripts, notebooks or directories, without running them",
    "--install-requirements FILE...": "install old requirements files, without TensorFlow and unusable pins",
    "--install-kernel": "add a Jupyter kernel for TF1 notebooks",
    "-V, --version": "print the version",
    "-h, --help": "print this text",
}
_PYTHON_FLAGS = set("bBdEiIOPqsSuv")
_PYTHON_OPTIONS_WITH_VALUE = ("-W", "-X")


def _help() -> str:
    rows = {f"{name}={s.value}" if s.value else name: s.help for name, s in SWITCHES.items()} | _ACTIONS
    width = max(map(len, rows))
    return "\n".join([_USAGE, *(f"  {name:{width}}  {text}" for name, text in rows.items())])


def _refuse(message: str) -> NoReturn:
    print(f"tf1compat: {message}\nTry `tf1compat --help`.", file=sys.stderr)
    sys.exit(2)


def _take_options(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Remove the options that come before the program, and return ours and Python's."""
    ours: list[str] = []
    pythons: list[str] = []
    while arguments and arguments[0].startswith("-") and arguments[0][:2] not in ("-", "-m", "-c"):
        option = arguments.pop(0)
        if option == "--":
            break
        if option.startswith(_PYTHON_OPTIONS_WITH_VALUE):
            pythons.append(option if option[2:] or not arguments else option + arguments.pop(0))
        elif option[1] in _PYTHON_FLAGS:
            pythons.append(option[:2])
            if option[2:]:  # joined, as in -um
                arguments.insert(0, "-" + option[2:])
        else:
            ours.append(option)
    return ours, pythons


def _parse_switch(option: str) -> tuple[Switch, list[str]]:
    """Return the switch that `option` names, and the arguments of its function."""
    name, _, value = option.partition("=")
    switch = SWITCHES.get(name) or _refuse(f"unknown option {name}")
    if bool(value) != bool(switch.value):
        _refuse(f"write {name}={switch.value}" if switch.value else f"{name} takes no value")
    return switch, [value] if value else []


def _run(arguments: list[str]) -> None:
    first, *rest = arguments or [""]
    if first[:2] in ("-m", "-c"):
        if not first[2:] and not rest:
            _refuse(f"{first} needs an argument")
        runner = programs.run_module if first[:2] == "-m" else programs.run_code
        runner(first[2:] or rest.pop(0), rest)
    elif first in ("", "-"):
        programs.run_standard_input(first, rest)
    else:
        programs.run_path(first, rest)


def main() -> None:
    """Do what the command line asks."""
    arguments = sys.argv[1:]
    ours, pythons = _take_options(arguments)
    if pythons:  # they only take effect as an interpreter starts
        os.execv(INTERPRETER, [INTERPRETER, *pythons, "-m", "tf1compat", *ours, *arguments])
    if "-h" in ours or "--help" in ours:
        print(_help())
    elif "-V" in ours or "--version" in ours:
        version = find("importlib.metadata.version")("tf1compat")
        print(f"tf1compat {version} (the API of TensorFlow 1.15.5) on Python {sys.version.split()[0]}")
    elif "--check" in ours:
        from tf1compat.launcher.check.command import check_paths

        sys.exit(check_paths(arguments or _refuse("--check needs a file or directory")))
    elif "--install-requirements" in ours:
        from tf1compat.launcher.requirements.installer import install_requirements

        sys.exit(install_requirements(arguments or _refuse("--install-requirements needs a file")))
    elif "--install-kernel" in ours:
        from tf1compat.launcher.jupyter import install_kernels

        sys.exit(install_kernels())
    else:
        switches = list(map(_parse_switch, ours))
        if arguments and shell_scripts.is_shell_script(arguments[0]):
            shell_scripts.run_shell_script(arguments[0], arguments[1:], ours)
        # Helper processes, such as those of a worker pool, would each print an empty report.
        serve_interpreters([option for option in ours if option != "--report"])
        install()
        for switch, values in switches:
            find(switch.enable)(*values)
        with programs.tracebacks_as_python_shows_them():
            _run(arguments)
