"""Patching a library so that legacy callers get its old behavior, and every other caller the current one."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any

from tf1compat.launcher.shims.callers import is_legacy_entry, is_legacy_frame
from tf1compat.launcher.shims.installation import used_shims

type Function = Callable[..., Any]
type Adapter = Callable[..., Any]
"""Called as `adapter(original, *args, **kwargs)` in place of `original(*args, **kwargs)`."""

_ADAPTER = "_tf1compat_adapter"


def adapt(owner: object, names: str, adapter: Adapter, via: str = "") -> None:
    """Route legacy code's calls of the functions, methods or properties `names` of `owner` through `adapter`.

    Calls that legacy code makes through the package `via` count too.
    Names that this version of the library lacks are skipped. An adapter that is added later runs first.
    """
    for name in names.split():
        original = getattr(owner, name, None)
        if isinstance(original, property) and original.fget:
            setattr(owner, name, original.getter(_wrap(original.fget, adapter, via)))
        elif original is not None:
            wrapper = _wrap(original, adapter, via)
            if inspect.ismodule(owner):  # pickle finds a function by its module and name
                wrapper.__module__, wrapper.__qualname__ = owner.__name__, name
            setattr(owner, name, wrapper)


def _wrap(current: Function, adapter: Adapter, via: str) -> Function:
    unadapted, adapted = getattr(current, _ADAPTER, (current, current))

    @functools.wraps(unadapted)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        if is_legacy_entry(via) if via else is_legacy_frame(sys._getframe().f_back):
            return adapter(adapted, *args, **kwargs)
        return unadapted(*args, **kwargs)

    vars(wrapper)[_ADAPTER] = unadapted, functools.wraps(unadapted)(functools.partial(adapter, adapted))
    return wrapper


def add_missing(owner: object, **attributes: object) -> None:
    """Set those of `attributes` that `owner` lacks."""
    for name, value in attributes.items():
        if not hasattr(owner, name):
            setattr(owner, name, value)


def rename_keywords(**renames: str | None) -> Adapter:
    """Return an adapter that renames keywords. A keyword that maps to None affects no result, and is dropped."""

    def adapter(original: Function, /, *args: Any, **kwargs: Any) -> Any:
        for old_name in renames.keys() & kwargs.keys():
            if old_name not in inspect.signature(original).parameters:
                used_shims.add(f"{original.__qualname__}({old_name}=)")
                value = kwargs.pop(old_name)
                if new_name := renames[old_name]:
                    kwargs[new_name] = value
        return original(*args, **kwargs)

    return adapter


def name_positionals(start: int, names: str) -> Adapter:
    """Return an adapter that passes the positional arguments from index `start` on as the keywords `names`."""

    def adapter(original: Function, /, *args: Any, **kwargs: Any) -> Any:
        keywords = names.split()
        if len(args) > start + len(keywords):
            return original(*args, **kwargs)
        return original(*args[:start], **dict(zip(keywords, args[start:])), **kwargs)

    return adapter


def convert_argument(index: int, keyword: str, convert: Callable[[Any], Any]) -> Adapter:
    """Return an adapter that converts one argument, whether it is given at `index` or as `keyword`."""

    def adapter(original: Function, /, *args: Any, **kwargs: Any) -> Any:
        if keyword in kwargs:
            kwargs[keyword] = convert(kwargs[keyword])
        elif index < len(args):
            args = (*args[:index], convert(args[index]), *args[index + 1 :])
        return original(*args, **kwargs)

    return adapter
