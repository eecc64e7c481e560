"""`tf.flags`: absl's flags, parsed on first use, with the argument names from before TF 1.5."""

import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

import absl.app
import absl.flags

from tf1compat.flag_clashes import yield_absl_flags

_OLD_ARGUMENTS = {"flag_name": "name", "default_value": "default", "docstring": "help"}
_values = absl.flags.FLAGS

yield_absl_flags()
absl.flags.disclaim_key_flags()  # so that --help lists a flag under the program that defines it


class _SelfParsingFlags:
    """absl's FLAGS, except that reading one before `app.run` parses the command line."""

    def __getattr__(self, name: str) -> Any:
        if name in _values and not _values.is_parsed():
            _values(sys.argv)
        return getattr(_values, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(_values, name, value)

    def __delattr__(self, name: str) -> None:
        delattr(_values, name)

    def __dir__(self) -> list[str]:
        return dir(_values)

    def __getitem__(self, name: str) -> Any:
        return _values[name]

    def __setitem__(self, name: str, flag: Any) -> None:
        _values[name] = flag

    def __contains__(self, name: str) -> bool:
        return name in _values

    def __len__(self) -> int:
        return len(_values)

    def __iter__(self) -> Iterator[str]:
        return iter(_values)

    def __str__(self) -> str:
        return str(_values)

    def __call__(self, argv: list[str], known_only: bool = False) -> list[str]:
        return _values(argv, known_only)

    def flag_values_dict(self) -> dict[str, Any]:
        """Return every flag's value, by name."""
        if not _values.is_parsed():
            _values(sys.argv)
        return _values.flag_values_dict()

    def _parse_flags(self, args: list[str] | None = None) -> list[str]:
        """Parse the known flags and return the other arguments, as programs did before TF 1.5."""
        return _values(sys.argv if args is None else [sys.argv[0], *args], known_only=True)[1:]


def _with_old_arguments(define: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(define)
    def defining(*args: Any, **kwargs: Any) -> Any:
        return define(*args, **{_OLD_ARGUMENTS.get(name, name): value for name, value in kwargs.items()})

    return defining


FLAGS = _SelfParsingFlags()
DEFINE_bool = DEFINE_boolean = _with_old_arguments(absl.flags.DEFINE_boolean)
DEFINE_float = _with_old_arguments(absl.flags.DEFINE_float)
DEFINE_integer = _with_old_arguments(absl.flags.DEFINE_integer)
DEFINE_string = _with_old_arguments(absl.flags.DEFINE_string)

__all__ = list(absl.flags.__all__)


def __getattr__(name: str) -> Any:
    if name.startswith("__") or not hasattr(absl.flags, name):
        raise AttributeError(f"module 'tf.flags' has no attribute '{name}'")
    return getattr(absl.flags, name)


def __dir__() -> list[str]:
    return __all__
