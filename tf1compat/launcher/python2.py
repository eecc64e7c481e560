"""Recognising Python 2 code as the cause of an uncaught error in a program that ran as Python 3."""

import re

from tf1compat.launcher.translation.evidence import PYTHON2_BUILTINS, PYTHON2_FUNCTIONS
from tf1compat.launcher.translation.loader import get_decision
from tf1compat.launcher.translation.python2.names import ADDED_MODULE_ATTRIBUTES, RENAMED_MODULES

_DICTIONARY_METHODS = ("has_key", "iteritems", "iterkeys", "itervalues")
_PYTHON2_TYPE_ERRORS = re.compile(
    r"'float' object cannot be interpreted|indices must be integers|'(dict_\w+|filter|map|range|zip)'|bytes-like object"
)


def _is_python2_name(error: BaseException) -> bool:
    """Say whether `error` is about a name that Python 2 had."""
    match error:
        case NameError(name=name):
            return name in PYTHON2_BUILTINS | PYTHON2_FUNCTIONS
        case ModuleNotFoundError(name=name):
            return name in RENAMED_MODULES
        case AttributeError(name=name, obj=dict()):
            return name in _DICTIONARY_METHODS
        case AttributeError(name=name, obj=owner):
            return name in ADDED_MODULE_ATTRIBUTES.get(getattr(owner, "__name__", ""), ())
    return False


def explain_error(error: BaseException) -> str | None:
    """Return advice for an error that Python 2 code would cause."""
    dialect, reason = get_decision()
    if dialect == 2:
        return None
    advice = f"The program ran as Python 3{reason and f' because {reason}'} (--python2 overrides)."
    if _is_python2_name(error):
        return f"`{error.name}` is Python 2. {advice}"  # type: ignore[attr-defined]
    if isinstance(error, TypeError) and _PYTHON2_TYPE_ERRORS.search(str(error)):
        return f"Python 2 code fails like this on Python 3. {advice}"
    return None
