"""An iterator that deals a dataset's elements to several devices."""

from collections.abc import Sequence
from typing import Any

from tf1compat import data
from tf1compat.graph import nest
from tf1compat.graph.defaults import control_dependencies


class MultiDeviceIterator:
    """Gives consecutive elements to `devices` in turn. The runtime copies each to the device that uses it."""

    def __init__(
        self,
        dataset: data.Dataset,
        devices: Sequence[str],
        max_buffer_size: int = 1,
        prefetch_buffer_size: int = 1,
        source_device: str = "/cpu:0",
    ) -> None:
        self._devices = devices
        self._iterator = data.make_initializable_iterator(dataset.prefetch(prefetch_buffer_size * len(devices)))
        self.initializer = self._iterator.initializer

    def get_next(self) -> list[Any]:
        """Return the next element for each device."""
        elements: list[Any] = []
        for _ in self._devices:
            with control_dependencies(nest.flatten(elements[-1:], expand_composites=True)):
                elements.append(self._iterator.get_next())
        return elements
