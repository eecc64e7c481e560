"""Giving variables their values from a checkpoint, or from arrays, without a Saver of the whole model."""

import logging
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.formats.checkpoint import CheckpointReader
from tf1compat.formats.checkpoint_files import open_checkpoint
from tf1compat.formats.tensor_slice import parse_slice_spec
from tf1compat.graph.defaults import GraphKeys, control_dependencies, device, get_collection
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.variable_scopes.store import default_store
from tf1compat.ops.variables.variables import Variable
from tf1compat.train.saving.checkpoint_state import resolve_checkpoint
from tf1compat.train.saving.saveables import gather_saveables, op_list_to_dict, variable_parts
from tf1compat.train.saving.saver import Saver
from tf1compat.train.saving.variable_sums import get_variable_sum

_log = logging.getLogger("tensorflow")


def initialize_from(path: str, key: str, variable: Any) -> None:
    """Make a variable's initializer read a key of the checkpoint at `path`."""
    info = variable._save_slice_info
    with variable.graph.as_default(), control_dependencies(None), device(variable.device), device("/cpu:0"):
        spec, dtype = info.spec if info else "", variable.dtype.base_dtype
        (value,) = raw.RestoreV2(path, [key], [spec], dtypes=[dtype], name="checkpoint_initializer")
        value.set_shape(variable.shape)
        (saveable,) = gather_saveables([variable])
        assignment = saveable.restore([value], None)
    variable._initial_value = value
    for member in variable_sum.members if (variable_sum := get_variable_sum(variable)) else [variable]:
        member._initializer_op = getattr(assignment, "op", assignment)


def _pairs(source: str, target: Any, known: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield the key and the variable, or list of slices, for one entry of an assignment map."""
    if not isinstance(target, str) or target in known:
        yield source, known.get(target, target) if isinstance(target, str) else target
        return
    if not source.endswith("/"):
        raise ValueError(
            f"'{target}' is no variable's name. If it is a scope, '{source}' must be one too, and end in '/'"
        )
    scope = target.rpartition("/")[0]
    inside = scope + "/" if scope else ""
    for name in sorted(known):
        if name.startswith(inside):
            yield ("" if source == "/" else source) + name.removeprefix(inside), known[name]


def init_from_checkpoint(ckpt_dir_or_file: Any, assignment_map: dict[str, Any]) -> None:
    """Make the initializers of some variables read a checkpoint. The map leads from its keys or scopes to ours."""
    path = resolve_checkpoint(ckpt_dir_or_file)
    reader = open_checkpoint(path)
    # As in TF, names and scopes find only what `get_variable` made.
    known = op_list_to_dict(list(default_store()._vars.values()))
    for source, target in sorted(assignment_map.items(), key=lambda item: item[0]):
        for key, found in _pairs(source, target, known):
            if not reader.has_tensor(key):
                raise ValueError(f"Tensor {key} is not found in checkpoint {path}")
            for variable in variable_parts(found) or [found]:
                if not isinstance(variable, Variable):
                    raise TypeError(f"assignment_map leads '{key}' to {variable!r}, which is no variable")
                shape, info = reader.describe(key).shape, variable._save_slice_info
                if not (tuple(info.full_shape) == shape if info else variable.shape.is_compatible_with(shape)):
                    raise ValueError(f"{variable!r} doesn't match '{key}', whose shape in the checkpoint is {shape}")
                initialize_from(path, key, variable)


def assign_from_values(var_names_to_values: dict[str, Any]) -> tuple[Operation, dict[Tensor, Any]]:
    """Return a node that sets the named variables, and the feed_dict to run it with."""
    by_name = {variable.op.name: variable for variable in get_collection(GraphKeys.GLOBAL_VARIABLES)}
    pairs = []
    for name, value in var_names_to_values.items():
        found = by_name.get(name.removesuffix(":0"))
        matches = get_collection(GraphKeys.GLOBAL_VARIABLES, name) if found is None else [found]
        if len(matches) != 1:
            raise ValueError(f"'{name}' must name one variable, and it names {len(matches)}")
        pairs.append((matches[0], value))
    return _fed_assignments(pairs)


def _fed_assignments(pairs: list[tuple[Any, Any]]) -> tuple[Operation, dict[Tensor, Any]]:
    feeds, assignments = {}, []
    for variable, value in pairs:
        source = ops.placeholder(variable.dtype.base_dtype, variable.shape, f"placeholder/{variable.op.name}")
        assignments.append(variable.assign(source))
        feeds[source] = np.reshape(value, variable.shape.as_list())
    return ops.group(*assignments), feeds


def assign_from_values_fn(var_names_to_values: dict[str, Any]) -> Callable[[Any], None]:
    """Return a function that sets the named variables in a session."""
    assignment, feeds = assign_from_values(var_names_to_values)
    return lambda session: session.run(assignment, feeds)


def _by_key(var_list: Any, reader: CheckpointReader | None) -> dict[str, Any]:
    """Return variables by their keys, without those that `reader` lacks."""
    found = {}
    for key, variable in (var_list if isinstance(var_list, dict) else op_list_to_dict(list(var_list))).items():
        if reader is None or reader.has_tensor(key):
            found[key] = variable
        else:
            _log.warning("Variable %s is missing from checkpoint %s, and is not restored", key, reader.path)
    return found


def assign_from_checkpoint(
    model_path: Any, var_list: Any, ignore_missing_vars: bool = False
) -> tuple[Operation, dict[Tensor, Any]]:
    """Return a node that sets variables to their values in a checkpoint, and the feed_dict to run it with."""
    reader, pairs = open_checkpoint(model_path), []
    for key, found in _by_key(var_list, reader if ignore_missing_vars else None).items():
        if not reader.has_tensor(key):
            raise ValueError(f"Checkpoint {reader.path} is missing the variable '{key}'")
        for variable in variable_parts(found) or [found]:
            info = variable._save_slice_info
            extents = parse_slice_spec(info.spec)[1] if info else None
            value = reader.read(key, extents)
            if not variable.shape.is_compatible_with(value.shape):
                raise ValueError(f"{variable!r} doesn't match '{key}', whose shape in the checkpoint is {value.shape}")
            pairs.append((variable, value))
    return _fed_assignments(pairs)


def assign_from_checkpoint_fn(
    model_path: Any, var_list: Any, ignore_missing_vars: bool = False, reshape_variables: bool = False
) -> Callable[[Any], None] | None:
    """Return a function that restores variables in a session, or None if the checkpoint has none of them."""
    if not var_list:
        raise ValueError("var_list cannot be empty")
    present = _by_key(var_list, open_checkpoint(model_path) if ignore_missing_vars else None)
    if not present:
        _log.warning("No variables to restore")
        return None
    saver = Saver(present, reshape=reshape_variables)
    return lambda session: saver.restore(session, model_path)
