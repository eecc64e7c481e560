"""`slim.data_decoder`."""

import abc
from typing import Any


class DataDecoder(abc.ABC):
    """Turns a record into named items."""

    @abc.abstractmethod
    def decode(self, data: Any, items: Any) -> list[Any]:
        """Return a tensor for each of `items`."""

    @abc.abstractmethod
    def list_items(self) -> list[str]:
        """Return the names of the items."""
