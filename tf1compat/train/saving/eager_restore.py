"""Restores object checkpoints in eager mode, including variables that are created after `restore`."""

import threading
import weakref
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.eager.context import eager_mode
from tf1compat.eager.recording import record_only_on
from tf1compat.formats.checkpoint import CheckpointReader
from tf1compat.ops.variables import variables
from tf1compat.train.saving.object_graph import StateAttribute

type Matcher = Callable[[Any], dict[str, Any]]  # the variables under a root object, by checkpoint key


class _Root:
    """Stands for a Checkpoint that has been collected while the objects that it held are still in use."""


class DeferredRestore:
    """Assigns each value of a checkpoint once, as soon as its variable is reachable from `root`."""

    def __init__(self, root: Any, reader: CheckpointReader, keys: set[str], match: Matcher) -> None:
        self._reader, self._unrestored_keys, self._match = reader, set(keys), match
        self._root = weakref.ref(root)
        self._children = {name: _refer_weakly(child) for name, child in vars(root).items() if name != "save_counter"}
        with _lock:
            _pending[:] = [other for other in _pending if other._get_child_ids() != self._get_child_ids()]
            if not self._restore_matches():
                _pending.append(self)
            variables.first_use_hooks[__name__] = run_deferred_restores

    def _get_child_ids(self) -> dict[str, int]:
        return {name: id(get_child()) for name, get_child in self._children.items()}

    def _restore_matches(self) -> bool:
        """Assign the variables that are newly reachable, and return whether nothing is left to wait for."""
        if (root := self._root()) is None:
            root = _Root()
            vars(root).update({name: child for name, get in self._children.items() if (child := get()) is not None})
            if not vars(root):
                return True
        with eager_mode(), record_only_on():
            matches = {key: item for key, item in self._match(root).items() if key in self._unrestored_keys}
            # Everything is read and checked first, so that a checkpoint of another model changes nothing.
            actions = [self._prepare_restore(key, _resolve_state(key, item)) for key, item in matches.items()]
            self._unrestored_keys -= matches.keys()
            while actions:
                actions.pop()()
        return not self._unrestored_keys

    def _prepare_restore(self, key: str, item: Any) -> Callable[[], Any]:
        """Read the value of a variable or SaveableObject, and return the function that sets it."""
        if not isinstance(item, variables.ResourceVariable):
            tensors = [ops.convert_to_tensor(self._reader.get_tensor(spec.name)) for spec in item.specs]
            return lambda: item.restore(tensors, None)
        value = ops.convert_to_tensor(self._reader.get_tensor(key))
        if value.dtype != item.dtype or not item.shape.is_compatible_with(value.shape):
            raise ValueError(
                f"The checkpoint's '{key}' is {value.dtype.name} of shape {value.shape}, but the variable "
                f"'{item.name}' is {item.dtype.name} of shape {item.shape}."
            )

        def assign() -> None:
            item.handle.before_first_use = None  # type: ignore[attr-defined]
            item.assign(value)

        return assign


def _resolve_state(key: str, item: Any) -> Any:
    return item.make_saveable(key) if isinstance(item, StateAttribute) else item


def read_values(items: dict[str, Any]) -> dict[str, Any]:
    """Return the tensors to save for the variables and other state in `items`, by checkpoint key."""
    values: dict[str, Any] = {}
    for key, item in items.items():
        state = _resolve_state(key, item)
        values |= {key: state} if isinstance(state, ops.Variable) else {spec.name: spec.tensor for spec in state.specs}
    return values


def _refer_weakly(item: Any) -> Callable[[], Any]:
    try:
        return weakref.ref(item)
    except TypeError:  # a list, tuple or dict
        return lambda: item


_pending: list[DeferredRestore] = []
_lock = threading.RLock()


def run_deferred_restores() -> None:
    """Restore the variables that have become reachable. Called before the first use of each new variable."""
    with _lock:
        _pending[:] = [restore for restore in list(_pending) if not restore._restore_matches()]
        if not _pending:
            variables.first_use_hooks.pop(__name__, None)
