"""Runs a Saver's restore op so that a bad checkpoint changes nothing, and a large one needs no second copy."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tf1compat.formats.checkpoint import CheckpointReader
from tf1compat.formats.checkpoint_files import open_checkpoint
from tf1compat.formats.tensor_slice import Extents, spec_shape
from tf1compat.graph import errors
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import OpKind
from tf1compat.graph.shapes import compatible
from tf1compat.graph.signals import defer_signals
from tf1compat.kernels.serialization.checkpoints import texts
from tf1compat.runtime.session import InteractiveSession, Session
from tf1compat.runtime.state import SessionState

# A variable of this many bytes lets go of its old value before the new one is read.
_LARGE = 1 << 20


class _Load(NamedTuple):
    """An assignment of one key of the checkpoint, just as it is, to a variable."""

    assignment: Operation
    key: str
    spec: str

    @property
    def variable(self) -> Operation:
        return self.assignment.inputs[0].op


def _leaves(restore_op: Operation) -> Iterator[Operation]:
    pending, seen = [restore_op], {restore_op}
    for op in pending:
        if op.type != "NoOp":
            yield op
            continue
        fresh = [control for control in op.control_inputs if control not in seen]
        seen.update(fresh)
        pending += fresh


def _loads(restore_op: Operation, filename: Any) -> list[_Load | None]:
    """Return what each assignment under a restore op loads, or None where it does anything more."""
    keys: dict[Operation, list[tuple[str, str]]] = {}

    def parse(op: Operation) -> _Load | None:
        if op.type not in ("Assign", "AssignVariableOp") or op.control_inputs:
            return None
        target, value = op.inputs
        value = value.op.inputs[0] if value.op.type == "Identity" else value
        source = value.op
        if source.type != "RestoreV2" or source.inputs[0] is not filename or source.control_inputs:
            return None
        if target.op.kind is not OpKind.VARIABLE or any(t.op.type != "Const" for t in source.inputs[1:]):
            return None
        if source not in keys:
            keys[source] = list(zip(*(texts(t.op.attrs["value"]) for t in source.inputs[1:])))
        return _Load(op, *keys[source][value.value_index]) if len(keys[source]) == len(source.outputs) else None

    return [parse(op) for op in _leaves(restore_op)]


def _check(reader: CheckpointReader, load: _Load) -> Extents | None:
    target, value = load.assignment.inputs
    try:
        extents = reader.select(load.key, load.spec, value.dtype)
    except errors.OpError as error:
        error.op = load.variable
        raise
    shape = spec_shape(load.spec) if load.spec else reader.describe(load.key).shape
    if load.assignment.attrs.get("validate_shape", True) and not compatible(target.static_shape, shape):
        message = (
            f"Variable '{load.variable.name}' has shape {target.shape}, "
            f"but '{load.key}' has shape {shape} in checkpoint {reader.path}."
        )
        raise errors.InvalidArgumentError(None, load.variable, message)
    return extents


def _load_directly(state: SessionState, reader: CheckpointReader, loads: dict[_Load, Extents | None]) -> None:
    ready, checked = {}, []
    for load, extents in loads.items():
        if getattr(state.variables.arrays.get(load.variable), "nbytes", 0) < _LARGE:
            ready[load.variable] = reader.read(load.key, extents)
        else:
            reader.verify(load.key, extents)
            checked.append(load)
    with state.variables.lock, defer_signals():
        state.variables.commit(ready)
        for load in checked:
            state.variables.arrays.pop(load.variable, None)
            state.variables.arrays[load.variable] = reader.read(load.key, loads[load])


def run_restore(sess: Any, saver_def: Any, path: str) -> None:
    """Restore a session's variables from the checkpoint at `path`."""
    graph = sess.graph
    filename = graph.as_graph_element(saver_def.filename_tensor_name)
    restore = graph.as_graph_element(saver_def.restore_op_name)
    loads = _loads(getattr(restore, "op", restore), filename)
    reader = open_checkpoint(path)
    loads = [load and load._replace(key=reader.resolve_key(load.key)) for load in loads]
    absent = sorted({load.key for load in loads if load and not reader.has_tensor(load.key)})
    if len(absent) > 1:
        message = f"Key {absent[0]} not found in checkpoint {path}, nor are {len(absent) - 1} more: {absent[1:20]}"
        raise errors.NotFoundError(None, None, message)
    checked = {load: _check(reader, load) for load in loads if load}
    if all(loads) and type(sess) in (Session, InteractiveSession) and not (sess.sess_str or sess._closed):
        _load_directly(sess._state, reader, checked)
    else:
        sess.run(restore, {filename: path})
