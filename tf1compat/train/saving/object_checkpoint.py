"""`tf.train.Checkpoint` and `CheckpointManager`, which know variables by the objects that hold them."""

import functools
import os
import time
from typing import Any

from tf1compat import ops
from tf1compat.formats import messages
from tf1compat.formats.checkpoint_files import open_checkpoint
from tf1compat.formats.files import to_local_path
from tf1compat.graph import dtypes, errors
from tf1compat.graph.defaults import executing_eagerly, get_default_session, init_scope
from tf1compat.ops.raw_ops import raw
from tf1compat.train.saving import checkpoint_state, object_graph
from tf1compat.train.saving.eager_restore import DeferredRestore, read_values, run_deferred_restores
from tf1compat.train.saving.saveables import SaveableObject, SaveSpec
from tf1compat.train.saving.saver import Saver


def _match_variables(graph: Any, keys: set[str], root: Any) -> dict[str, Any]:
    """Return the variables under `root` that a checkpoint has, by key. A Saver's has no object `graph`."""
    if graph is not None:
        return object_graph.match_objects(root, graph)
    items = object_graph.describe_objects(root)[1].values()
    return {item.op.name: item for item in items if isinstance(item, ops.Variable) and item.op.name in keys}


def _session(session: Any) -> Any:
    if executing_eagerly():
        return None
    from tf1compat.keras.engine.state import get_session

    return session or get_default_session() or get_session()


class _ObjectGraph(SaveableObject):
    def __init__(self, serialized: bytes) -> None:
        tensor = ops.constant(serialized)
        key = object_graph.OBJECT_GRAPH_KEY
        super().__init__(tensor, [SaveSpec(tensor, "", key)], key)

    def restore(self, restored_tensors: Any, restored_shapes: Any) -> Any:
        return ops.no_op()


class LoadStatus:
    """A restore that is yet to run. Variables made since `Checkpoint.restore` take part in it too."""

    def __init__(self, checkpoint: Checkpoint, path: str | None) -> None:
        self._checkpoint, self._path = checkpoint, path
        self._graph, self._keys = None, set()
        if path is not None:
            reader = open_checkpoint(path)
            self._keys = set(reader.tensors)
            if reader.has_tensor(object_graph.OBJECT_GRAPH_KEY):
                serialized = reader.get_tensor(object_graph.OBJECT_GRAPH_KEY)
                self._graph = messages.TrackableObjectGraph.FromString(serialized)
                self._keys = object_graph.list_saved_keys(self._graph)
            if executing_eagerly():
                match = functools.partial(_match_variables, self._graph, self._keys)
                DeferredRestore(checkpoint, reader, self._keys, match)

    def _match(self) -> tuple[dict[str, Any], list[Any]]:
        """Return the variables that the checkpoint has, by key, and those that it lacks."""
        variables = object_graph.describe_objects(self._checkpoint)[1].values()
        found = _match_variables(self._graph, self._keys, self._checkpoint)
        matched = set(found.values())
        return found, [variable for variable in variables if variable not in matched]

    def assert_nontrivial_match(self) -> LoadStatus:
        """Raise AssertionError unless some variable is in the checkpoint."""
        if not set(self._match()[0].values()) - {self._checkpoint._save_counter}:
            raise AssertionError(f"None of these objects' variables is in the checkpoint {self._path}")
        return self

    def assert_existing_objects_matched(self) -> LoadStatus:
        """Raise AssertionError unless every variable is in the checkpoint."""
        lacking = [v for v in self._match()[1] if v is not self._checkpoint._save_counter]
        if lacking or self._path is None:
            raise AssertionError(f"These variables are not in the checkpoint {self._path}: {lacking}")
        return self

    def assert_consumed(self) -> LoadStatus:
        """Raise AssertionError unless the variables and the checkpoint's values match one to one."""
        if self._graph is not None and (unused := sorted(self._keys - set(self._match()[0]))):
            raise AssertionError(f"No object takes these values of the checkpoint {self._path}: {unused}")
        return self.assert_existing_objects_matched()

    def expect_partial(self) -> LoadStatus:
        """Do nothing: a partial restore gives no warning here."""
        return self

    def run_restore_ops(self, session: Any = None) -> None:
        """Set the variables that the checkpoint has."""
        if self._path is None:
            raise AssertionError("No checkpoint was given, so there is nothing to restore")
        if not executing_eagerly() and (found := self._match()[0]):
            self._checkpoint._saver_of(found).restore(_session(session), self._path)

    def initialize_or_restore(self, session: Any = None) -> None:
        """Set the variables that the checkpoint has, and initialise the others."""
        if self._path is not None:
            self.run_restore_ops(session)
        if not executing_eagerly():
            _session(session).run([item.initializer for item in self._match()[1] if isinstance(item, ops.Variable)])


class Checkpoint(object_graph.Trackable):
    """Saves and restores the variables of the layers, optimizers and containers that are its attributes."""

    __slots__ = ("_save_counter", "_savers")

    def __init__(self, **kwargs: Any) -> None:
        self._savers: dict[Any, Saver] = {}
        self._save_counter: Any = None
        for name, item in sorted(kwargs.items()):
            if not object_graph.is_trackable(item):
                raise ValueError(f"A Checkpoint holds variables, layers, optimizers and lists of them, not {item!r}")
            setattr(self, name, item)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in vars(self):
            run_deferred_restores()

    def _counter(self) -> Any:
        if self._save_counter is None:
            with init_scope():
                self._save_counter = ops.Variable(0, False, name="save_counter", dtype=dtypes.int64, use_resource=True)
            vars(self)["save_counter"] = self._save_counter
        return self._save_counter

    @property
    def save_counter(self) -> Any:
        """The variable that counts calls of `save`."""
        return self._counter()

    def _saver_of(self, variables: dict[str, Any], serialized: bytes | None = None) -> Saver:
        key = (*variables.items(), serialized)
        if key not in self._savers:
            extra = {} if serialized is None else {object_graph.OBJECT_GRAPH_KEY: _ObjectGraph(serialized)}
            saveables = {
                name: item.make_saveable(name) if isinstance(item, object_graph.StateAttribute) else item
                for name, item in variables.items()
            }
            self._savers[key] = Saver(saveables | extra, max_to_keep=None)
        return self._savers[key]

    def write(self, file_prefix: Any, session: Any = None) -> str:
        """Write a checkpoint under just this prefix, and return it."""
        graph, variables = object_graph.describe_objects(self)
        if executing_eagerly():
            values = read_values(variables) | {object_graph.OBJECT_GRAPH_KEY: graph.SerializeToString()}
            raw.SaveV2(os.fsencode(file_prefix), list(values), [""] * len(values), list(values.values()))
            return os.fsdecode(file_prefix)
        saver = self._saver_of(variables, graph.SerializeToString())
        _session(session).run(
            saver.saver_def.save_tensor_name, {saver.saver_def.filename_tensor_name: os.fsencode(file_prefix)}
        )
        return os.fsdecode(file_prefix)

    def _count_save(self, session: Any) -> int:
        if executing_eagerly():
            return int(self._counter().assign_add(1))
        try:
            count = 0 if self._save_counter is None else int(session.run(self._save_counter))
        except errors.FailedPreconditionError:
            count = 0
        self._counter().load(count + 1, session)
        return count + 1

    def save(self, file_prefix: Any, session: Any = None) -> str:
        """Write a checkpoint numbered by `save_counter`, name it in the state file, and return its prefix."""
        session = _session(session)
        path = self.write(f"{to_local_path(file_prefix)}-{self._count_save(session)}", session)
        directory = os.path.dirname(path)
        state = checkpoint_state.generate_checkpoint_state_proto(directory, path)
        checkpoint_state.write_state(directory, state, None, relative=True)
        return path

    def restore(self, save_path: Any) -> LoadStatus:
        """Prepare a restore, which the result's `run_restore_ops` or `initialize_or_restore` carries out."""
        self._counter()
        return LoadStatus(self, None if save_path is None else os.fsdecode(save_path))


class CheckpointManager:
    """Saves a Checkpoint into one directory, and deletes the oldest there."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        directory: Any,
        max_to_keep: int | None,
        keep_checkpoint_every_n_hours: float | None = None,
        checkpoint_name: str = "ckpt",
    ) -> None:
        if max_to_keep is not None and max_to_keep <= 0:
            raise ValueError(f"max_to_keep must be None or positive, not {max_to_keep}")
        self._checkpoint, self._directory, self._name = checkpoint, to_local_path(directory), checkpoint_name
        self._max_to_keep, self._hours = max_to_keep, keep_checkpoint_every_n_hours
        state = checkpoint_state.get_checkpoint_state(directory) or messages.CheckpointState()
        self.latest_checkpoint: str | None = state.model_checkpoint_path or None
        self._last_preserved = min(state.last_preserved_timestamp or time.time() - 1, time.time())
        # A checkpoint without a time is a Saver's, and is never ours to delete.
        times = zip(state.all_model_checkpoint_paths, state.all_model_checkpoint_timestamps)
        self._times = {path: saved_at for path, saved_at in times if saved_at > self._last_preserved}

    @property
    def checkpoints(self) -> list[str]:
        """The checkpoints that are yet to be deleted, oldest first."""
        return list(self._times)

    def save(self, checkpoint_number: Any = None) -> str:
        """Write a checkpoint, and return its prefix."""
        session = _session(None)
        count = self._checkpoint._count_save(session)
        number = count if checkpoint_number is None else checkpoint_number
        number = session.run(number) if session and ops.is_tensor(number) else number
        path = self._checkpoint.write(os.path.join(self._directory, f"{self._name}-{int(number)}"), session)
        self._times.pop(path, None)
        self._times[path], self.latest_checkpoint, expired = time.time(), path, []
        for old in self.checkpoints[: -self._max_to_keep] if self._max_to_keep else ():
            saved_at = self._times.pop(old)
            if self._hours and saved_at - self._hours * 3600 >= self._last_preserved:
                self._last_preserved = saved_at
            else:
                expired.append(old)
        state = checkpoint_state.generate_checkpoint_state_proto(
            self._directory, path, self._times, list(self._times.values()), self._last_preserved
        )
        if expired:
            checkpoint_state.sync_checkpoint(path)
        checkpoint_state.write_state(self._directory, state, None, relative=True, sync=bool(expired))
        for old in expired:
            checkpoint_state.remove_checkpoint(old)
        return path
