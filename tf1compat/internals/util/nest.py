"""Private predicates and constructors of nested structures."""

from collections.abc import Mapping

from tf1compat.graph.nest import children as _yield_value
from tf1compat.graph.nest import rebuild as _sequence_like


def _is_namedtuple(instance: object, strict: bool = False) -> bool:
    """Return whether `instance` is a named tuple; with `strict`, of a class that `namedtuple` itself made."""
    is_named = isinstance(instance, tuple) and hasattr(instance, "_fields")
    return is_named and (not strict or type(instance).__base__ is tuple)


def _is_mapping(instance: object) -> bool:
    """Return whether `instance` is a mapping."""
    return isinstance(instance, Mapping)
