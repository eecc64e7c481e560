"""The base class of libraries' own values that are made of several tensors."""

from collections.abc import Sequence
from typing import Any

from tf1compat.graph import nest
from tf1compat.graph.composites import Composite


class CompositeTensor(Composite):
    """A Composite whose subclasses define `_type_spec`, with `_to_components` and `_from_components`."""

    _type_spec: Any

    def components(self) -> list[Any]:
        return nest.flatten(self._type_spec._to_components(self), expand_composites=True)

    def with_components(self, tensors: Sequence[Any]) -> Any:
        structure = self._type_spec._to_components(self)
        return self._type_spec._from_components(nest.pack_sequence_as(structure, tensors, expand_composites=True))

    def fetched(self, arrays: Sequence[Any]) -> Any:
        raise TypeError(f"Cannot fetch a {type(self).__name__}: fetch its component tensors.")
