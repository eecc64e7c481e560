"""Behavior that the standard library, absl and PyYAML changed after Python 3.7."""

from collections.abc import Callable, MutableSequence, Set
from types import ModuleType
from typing import Any

from tf1compat.launcher.shims.patching import Function, adapt, add_missing, rename_keywords


def let_programs_redefine_flags(_: ModuleType) -> None:
    """Let a program's flag take a name that absl uses, whichever is defined first."""
    import absl.logging  # noqa: F401 - it defines the flags that clash

    from tf1compat import flag_clashes

    flag_clashes.yield_absl_flags()


def _add_argument(original: Function, container: Any, /, *names: str, **options: Any) -> Any:
    """Skip the validation of `help`, in which a bare % fails only when the help is printed."""
    help_text = options.get("help")
    if not isinstance(help_text, str) or "%" not in help_text:
        return original(container, *names, **options)
    action = original(container, *names, **options | {"help": None})
    action.help = help_text
    return action


def adjust_argparse(argparse: ModuleType) -> None:
    """Accept any help text."""
    adapt(argparse._ActionsContainer, "add_argument", _add_argument)


def _sample(original: Function, generator: Any, population: Any, *args: Any, **kwargs: Any) -> list[Any]:
    return original(generator, tuple(population) if isinstance(population, Set) else population, *args, **kwargs)


def _seed(original: Function, generator: Any, /, *args: Any, **kwargs: Any) -> None:
    if args and not isinstance(args[0], int | float | str | bytes | bytearray | None):
        args = (hash(args[0]) % 2**64, *args[1:])
    original(generator, *args, **kwargs)


def _draw_integer(original: Function, generator: Any, /, *bounds: Any, **kwargs: Any) -> int:
    """Accept floats that hold integers."""
    try:
        return original(generator, *bounds, **kwargs)
    except TypeError:
        if not all(hasattr(bound, "__float__") and bound == int(bound) for bound in bounds):
            raise
    return original(generator, *map(int, bounds), **kwargs)


def _shuffle(
    original: Function, generator: Any, x: MutableSequence[Any], random: Callable[[], float] | None = None
) -> None:
    if random is None:
        original(generator, x)
        return
    for index in range(len(x) - 1, 0, -1):
        other = int(random() * (index + 1))
        x[index], x[other] = x[other], x[index]


def adjust_random(random: ModuleType) -> None:
    """Accept sets, hashable seeds, integral floats and a shuffle's own generator."""
    adapt(random.Random, "sample", _sample)
    adapt(random.Random, "seed __init__", _seed)
    adapt(random.Random, "randint randrange", _draw_integer)
    adapt(random.Random, "shuffle", _shuffle)
    for name in ("sample", "seed", "randint", "randrange", "shuffle"):
        setattr(random, name, getattr(random._inst, name))


def adjust_json(json: ModuleType) -> None:
    """Accept `encoding`, which Python 3 always ignored."""
    adapt(json, "load loads", rename_keywords(encoding=None))


def adjust_configparser(configparser: ModuleType) -> None:
    """Restore the old names."""
    add_missing(configparser, SafeConfigParser=configparser.ConfigParser)
    add_missing(configparser.RawConfigParser, readfp=configparser.RawConfigParser.read_file)


def adjust_yaml(yaml: ModuleType) -> None:
    """Make `Loader` optional again. The default is the safe loader, where it once executed arbitrary code."""
    adapt(yaml, "load load_all", lambda original, stream, Loader=yaml.SafeLoader: original(stream, Loader))


def escape_html(s: str, quote: bool = False) -> str:
    """`cgi.escape`."""
    import html

    escaped = html.escape(s, quote=False)
    return escaped.replace('"', "&quot;") if quote else escaped


def adjust_html_parser(parser: ModuleType) -> None:
    """Restore `HTMLParser.unescape`."""
    add_missing(parser.HTMLParser, unescape=staticmethod(parser.unescape))
