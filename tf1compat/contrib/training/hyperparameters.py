"""HParams: named settings that keep their types, and the `name=value,...` text that overrides them."""

import json
import numbers
import re
from collections.abc import Mapping
from typing import Any, Self

_CLAUSE = re.compile(
    r"(?P<name>[a-zA-Z][\w.]*)(?:\[\s*(?P<index>\d+)\s*\])?\s*=\s*(?:\[(?P<list>[^\]]*)\]|(?P<one>[^,[]*))(?:,\s*|$)"
)
_TRUTHS = {"true": True, "True": True, "false": False, "False": False}


def _read(name: str, kind: type, text: str) -> Any:
    try:
        if kind is bool:
            return _TRUTHS[text] if text in _TRUTHS else bool(int(text))
        return kind(text)
    except ValueError:
        raise ValueError(f"hyperparameter '{name}' is of type {kind.__name__}, which {text!r} is not") from None


def parse_values(values: str, type_map: Mapping[str, type], ignore_unknown: bool = False) -> dict[str, Any]:
    """Read `a=1,b=[2,3],c[0]=4` into a dict; an indexed name gives a dict from index to value."""
    results: dict[str, Any] = {}
    position = 0
    while position < len(values):
        if not (clause := _CLAUSE.match(values, position)):
            raise ValueError(f"expected name=value at {values[position : position + 80]!r}")
        position, name = clause.end(), clause["name"]
        if name not in type_map:
            if ignore_unknown:
                continue
            raise ValueError(f"there is no hyperparameter '{name}'")
        if clause["list"] is None:
            value = _read(name, type_map[name], clause["one"])
        elif clause["index"] is None:
            value = [_read(name, type_map[name], text) for text in re.findall(r"[^ ,]+", clause["list"])]
        else:
            raise ValueError(f"one element of '{name}' can't be a list")
        holder: Any
        holder, key = (results.setdefault(name, {}), int(clause["index"])) if clause["index"] else (results, name)
        if not isinstance(holder, dict) or key in holder:
            raise ValueError(f"hyperparameter '{name}' is set twice")
        holder[key] = value
    return results


def _converted(name: str, kind: type, value: Any) -> Any:
    """Convert to `kind` where nothing is lost by it."""
    if kind is type(None):
        return value
    if issubclass(kind, str | bytes):
        fits = isinstance(value, str | bytes)
    elif issubclass(kind, bool) != isinstance(value, bool):
        fits = False
    else:
        fits = all(isinstance(value, n) for n in (numbers.Integral, numbers.Number) if issubclass(kind, n))
    if not fits:
        raise ValueError(f"hyperparameter '{name}' is of type {kind.__name__}, which {value!r} is not")
    return value if type(value) is kind else kind(value)


def _without_callables(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_callables(item) for key, item in value.items() if not callable(item)}
    if isinstance(value, list):
        return [_without_callables(item) for item in value if not callable(item)]
    return value


class HParams:
    """A set of hyperparameters, read as attributes."""

    def __init__(self, hparam_def: Any = None, model_structure: Any = None, **kwargs: Any) -> None:
        if hparam_def is not None:
            raise NotImplementedError("HParams can't be made from hparam_def: use parse_json() or keywords")
        # Programs read both, under these names.
        self._hparam_types: dict[str, tuple[type, bool]] = {}
        self._model_structure = model_structure
        for name, value in kwargs.items():
            self.add_hparam(name, value)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"there is no hyperparameter '{name}'")

    def add_hparam(self, name: str, value: Any) -> None:
        """Add a hyperparameter, whose type is that of `value` or of its first element."""
        if getattr(self, name, None) is not None:
            raise ValueError(f"the name '{name}' is taken")
        is_list = isinstance(value, list | tuple)
        if is_list and not value:
            raise ValueError(f"hyperparameter '{name}' is an empty list, which has no type")
        self._hparam_types[name] = type(value[0] if is_list else value), is_list
        setattr(self, name, value)

    def set_hparam(self, name: str, value: Any) -> None:
        """Change a hyperparameter to another value of its type."""
        kind, is_list = self._hparam_types[name]
        if isinstance(value, list) != is_list:
            raise ValueError(f"hyperparameter '{name}' takes {'a list' if is_list else 'one value'}, not {value!r}")
        setattr(
            self,
            name,
            [_converted(name, kind, v) for v in value] if is_list else _converted(name, kind, value),
        )

    def del_hparam(self, name: str) -> None:
        """Remove a hyperparameter, if it is there."""
        if self._hparam_types.pop(name, None):
            delattr(self, name)

    def override_from_dict(self, values_dict: Mapping[str, Any]) -> Self:
        """Set each hyperparameter in a dict."""
        for name, value in values_dict.items():
            self.set_hparam(name, value)
        return self

    def set_from_map(self, values_map: Mapping[str, Any]) -> Self:
        """The old name of `override_from_dict`."""
        return self.override_from_dict(values_map)

    def parse(self, values: str) -> Self:
        """Set hyperparameters from `name=value,name=[a,b]` text."""
        kinds = {name: kind for name, (kind, _) in self._hparam_types.items()}
        return self.override_from_dict(parse_values(values, kinds))

    def parse_json(self, values_json: str) -> Self:
        """Set hyperparameters from a JSON object."""
        return self.override_from_dict(json.loads(values_json))

    def to_json(self, indent: Any = None, separators: Any = None, sort_keys: bool = False) -> str:
        """Return the hyperparameters, other than functions, as a JSON object."""
        return json.dumps(_without_callables(self.values()), indent=indent, separators=separators, sort_keys=sort_keys)

    def values(self) -> dict[str, Any]:
        """Return the hyperparameters as a dict."""
        return {name: getattr(self, name) for name in self._hparam_types}

    def get(self, key: str, default: Any = None) -> Any:
        """Return a hyperparameter, or `default` if there is none. A default must suit its type."""
        if key not in self:
            return default
        kind, is_list = self._hparam_types[key]
        if default is not None:
            if isinstance(default, list) != is_list:
                raise ValueError(f"the default {default!r} doesn't suit hyperparameter '{key}'")
            for value in default if is_list else [default]:
                _converted(key, kind, value)
        return getattr(self, key)

    def set_model_structure(self, model_structure: Any) -> None:
        """Keep a description of the model beside its hyperparameters."""
        self._model_structure = model_structure

    def get_model_structure(self) -> Any:
        """Return that description."""
        return self._model_structure

    def __contains__(self, key: str) -> bool:
        return key in self._hparam_types

    def __str__(self) -> str:
        return ",".join(f"{name}={value}" for name, value in sorted(self.values().items()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({sorted(self.values().items())})"
