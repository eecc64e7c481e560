"""`slim.data_provider`: the tensors of one example, by name."""

from typing import Any


class DataProvider:
    """Hands out the tensors of one example by name."""

    def __init__(self, items_to_tensors: dict[str, Any], num_samples: int) -> None:
        self._items_to_tensors, self._num_samples = items_to_tensors, num_samples

    def get(self, items: Any) -> list[Any]:
        """Return the tensors with these names."""
        if not isinstance(items, list | tuple) or any(item not in self._items_to_tensors for item in items):
            raise ValueError(f"items must be a list of names from {self.list_items()}, not {items!r}")
        return [self._items_to_tensors[item] for item in items]

    def list_items(self) -> list[str]:
        """Return the names."""
        return list(self._items_to_tensors)

    def num_samples(self) -> int:
        """Return the number of examples in the data set."""
        return self._num_samples
