"""Read and write access to the variables and members that a converted block assigns."""

import contextlib
from collections.abc import Callable, Sequence
from types import CellType
from typing import Any, Protocol

UNDEFINED: Any = object()


class Slot(Protocol):
    """One assignment target. Its value is UNDEFINED while it is unbound."""

    name: str

    def get_value(self) -> Any: ...

    def set_value(self, value: Any) -> None: ...


class _CellSlot:
    def __init__(self, name: str, cell: CellType) -> None:
        self.name, self._cell = name, cell

    def get_value(self) -> Any:
        try:
            return self._cell.cell_contents
        except ValueError:
            return UNDEFINED

    def set_value(self, value: Any) -> None:
        self._cell.cell_contents = value
        if value is UNDEFINED:
            del self._cell.cell_contents


class AttributeSlot:
    """The target `owner.name`."""

    def __init__(self, get_owner: Callable[[], Any], name: str) -> None:
        self.name, self._get_owner = name, get_owner

    def get_value(self) -> Any:
        with contextlib.suppress(AttributeError, LookupError, NameError):
            return getattr(self._get_owner(), self.name)
        return UNDEFINED

    def set_value(self, value: Any) -> None:
        if value is not UNDEFINED:
            setattr(self._get_owner(), self.name, value)


class ItemSlot:
    """The target `owner[key]`."""

    def __init__(self, get_owner: Callable[[], Any], key: Any) -> None:
        self.name, self._get_owner, self._key = f"[{key!r}]", get_owner, key

    def get_value(self) -> Any:
        with contextlib.suppress(AttributeError, LookupError, NameError):
            return self._get_owner()[self._key]
        return UNDEFINED

    def set_value(self, value: Any) -> None:
        if value is not UNDEFINED:
            self._get_owner()[self._key] = value


class BlockState:
    """The targets of a block. `closure` is a function that closes over exactly the variables among them."""

    def __init__(self, closure: Any, live_names: Sequence[str], members: Sequence[Slot]) -> None:
        self._closure, self._live_names, self._members = closure, live_names, members

    def get_slots(self) -> tuple[list[Slot], list[Slot]]:
        """Return the targets whose values are used after the block, and the others."""
        cells = list(map(_CellSlot, self._closure.__code__.co_freevars, self._closure.__closure__ or ()))
        live: list[Slot] = [slot for slot in cells if slot.name in self._live_names]
        return [*live, *self._members], [slot for slot in cells if slot.name not in self._live_names]


def get_values(slots: Sequence[Slot]) -> list[Any]:
    """Return the value of each slot."""
    return [slot.get_value() for slot in slots]


def set_values(slots: Sequence[Slot], values: Sequence[Any]) -> None:
    """Assign each slot whose value differs."""
    for slot, value in zip(slots, values, strict=True):
        if slot.get_value() is not value:
            slot.set_value(value)
