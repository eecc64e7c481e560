"""Name-based checkpoints in eager mode."""

import contextlib
import os
from collections.abc import Callable, Iterator
from typing import Any

from tf1compat import ops, train
from tf1compat.graph.defaults import executing_eagerly


def _require_eager_mode(name: str) -> None:
    if not executing_eagerly():
        raise RuntimeError(f"tfe.{name} needs eager mode: use tf.train.Saver in a graph.")


class Saver:
    """A tf.train.Saver that needs no session."""

    def __init__(self, var_list: Any) -> None:
        _require_eager_mode("Saver")
        self._saver = train.Saver(var_list)

    def save(self, file_prefix: Any, global_step: Any = None) -> str | None:
        """Write a checkpoint, and return its prefix."""
        return self._saver.save(None, file_prefix, global_step)

    def restore(self, file_prefix: Any) -> None:
        """Set the variables from a checkpoint."""
        self._saver.restore(None, file_prefix)


@contextlib.contextmanager
def restore_variables_on_create(save_path: Any, map_func: Callable[[str], str] | None = None) -> Iterator[None]:
    """Give each variable created in a block the value that the checkpoint has under `map_func(name)`."""
    _require_eager_mode("restore_variables_on_create")
    if map_func is not None and not callable(map_func):
        raise ValueError(f"map_func must be callable, not {map_func!r}.")
    if not save_path:
        yield
        return
    reader = train.load_checkpoint(os.fsdecode(save_path))

    def create_and_restore(create: Callable[..., Any], **options: Any) -> Any:
        variable = create(**options)
        key = map_func(variable._shared_name) if map_func else variable._shared_name
        variable.assign(reader.get_tensor(key))
        return variable

    with ops.variable_creator_scope(create_and_restore):
        yield


def get_optimizer_variables(optimizer: Any) -> list[Any]:
    """Return the slots and accumulators of an optimizer."""
    return optimizer.variables()
