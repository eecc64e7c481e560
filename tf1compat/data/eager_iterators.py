"""Python iterators over datasets, for eager mode."""

import weakref
from collections.abc import Callable
from typing import Any, Self

from tf1compat.data import iterators
from tf1compat.graph import errors
from tf1compat.graph.defaults import executing_eagerly
from tf1compat.ops.io import specs


class EagerIterator(specs.Described):
    """One pass over a dataset. Its threads stop when it is collected."""

    def __init__(self, dataset: Any) -> None:
        if not executing_eagerly():
            raise RuntimeError("Iterating over a Dataset needs eager mode: use make_one_shot_iterator().get_next().")
        self._iterator = iterators.create_initializable_iterator(dataset)
        self.element_spec, self._iterator_resource = dataset.element_spec, self._iterator._iterator_resource
        weakref.finalize(self, self._iterator_resource.array.item().release)  # type: ignore[attr-defined]

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        try:
            return self.get_next()
        except errors.OutOfRangeError:
            raise StopIteration from None

    next = __next__

    def get_next(self, name: str | None = None) -> Any:
        """Return the next element, or raise OutOfRangeError."""
        return self._iterator.get_next(name)

    _next_internal = get_next

    def _gather_saveables_for_checkpoint(self) -> dict[str, Any]:
        return self._iterator._gather_saveables_for_checkpoint()

    def _make_optional_reader(self) -> Callable[[], specs.Optional]:
        return self._iterator._make_optional_reader()
