"""What a Saver saves: variables and other objects, each under a key of the checkpoint."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tf1compat import ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import colocate_with
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.raw_ops import raw
from tf1compat.ops.variables.variables import ResourceVariable, Variable
from tf1compat.train.saving.variable_sums import VariableSum, get_variable_sum, is_saved_by_another


class SaveSpec:
    """One tensor of a checkpoint, or one slice of it. `tensor` may be a function that builds it."""

    def __init__(
        self, tensor: Tensor | Callable[[], Tensor], slice_spec: str, name: str, dtype: Any = None, device: Any = None
    ) -> None:
        self._tensor, self.slice_spec, self.name = tensor, slice_spec, name
        if callable(tensor):
            self.dtype, self.device = dtype, device
        else:
            self.dtype, self.device = tensor.dtype, tensor.device if device is None else device

    @property
    def tensor(self) -> Tensor:
        return self._tensor() if callable(self._tensor) else self._tensor


class SaveableObject:
    """Something with state that a Saver can write as tensors and put back."""

    def __init__(self, op: Any, specs: list[SaveSpec], name: str) -> None:
        self.op, self.specs, self.name = op, specs, name

    @property
    def device(self) -> str:
        return self.specs[0].device

    def restore(self, restored_tensors: list[Tensor], restored_shapes: Any) -> Any:
        """Return a node that sets the state from one tensor per spec."""
        raise ValueError(f"{type(self).__name__} must define restore")


class _VariableSaveable(SaveableObject):
    def __init__(self, variable: Any, name: str) -> None:
        info = getattr(variable, "_save_slice_info", None)
        if isinstance(variable, ResourceVariable):
            target, value = variable.handle, variable._as_graph_element()
        elif isinstance(variable, Variable):
            target, value = variable._ref(), variable.value() if info else variable._ref()
        elif isinstance(variable, Tensor) and variable.op.type in ("Variable", "VariableV2"):
            target = value = variable
        elif isinstance(variable, Tensor) and variable.op.type == "ReadVariableOp":
            target, value = variable.op.inputs[0], variable
        else:
            raise TypeError(f"A Saver saves variables, and '{name}' is not one: {variable!r}")
        super().__init__(target, [SaveSpec(value, info.spec if info else "", name)], name)

    def restore(self, restored_tensors: list[Tensor], restored_shapes: Any) -> Any:
        value = restored_tensors[0]
        if restored_shapes is not None:
            value = ops.reshape(value, restored_shapes[0])
        with colocate_with(self.op):
            if self.op.dtype is dtypes.resource:
                return raw.AssignVariableOp(self.op, raw.Identity(value))
            checked = restored_shapes is None and self.op.shape.is_fully_defined()
            return raw.Assign(self.op, value, validate_shape=checked)


class _SumSaveable(SaveableObject):
    def __init__(self, variable_sum: VariableSum, name: str) -> None:
        self._members = [_VariableSaveable(member, name) for member in variable_sum.members]
        count = len(self._members)
        self._shares = 1 if variable_sum.is_averaged else count
        total = raw.AddN([member.specs[0].tensor for member in self._members])
        super().__init__(self._members[0].op, [SaveSpec(total * (self._shares / count), "", name)], name)

    def restore(self, restored_tensors: list[Tensor], restored_shapes: Any) -> Any:
        share = restored_tensors[0] / self._shares
        return ops.group([member.restore([share], restored_shapes) for member in self._members])


def _make_saveable(item: Any, name: str) -> Any:
    if variable_sum := get_variable_sum(item):
        return _SumSaveable(variable_sum, name)
    return item if _is_saveable(item) else _VariableSaveable(item, name)


def _is_saveable(item: Any) -> bool:
    return hasattr(item, "specs") and hasattr(item, "restore")


def variable_parts(item: Any) -> list[Any] | None:
    """Return the variables of a list or a PartitionedVariable, or None for anything else."""
    if isinstance(item, list | tuple) or hasattr(item, "_get_variable_list"):
        return list(item)
    return None


def _flattened(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if hasattr(item, "resource_handle") and hasattr(item, "_gather_saveables_for_checkpoint"):  # a mutable table
            yield from (make(item.name) for make in item._gather_saveables_for_checkpoint().values())
        elif not is_saved_by_another(item):
            parts = variable_parts(item)
            yield from [item] if parts is None else _flattened(parts)


def op_list_to_dict(op_list: Any, convert_variable_to_tensor: bool = True) -> dict[str, Any]:
    """Return variables by their checkpoint keys. The slices of a partitioned one come as a list."""
    if not isinstance(op_list, list | tuple | set):
        raise TypeError(f"The variables to save must come in a dict or a list, not {op_list!r}")
    found: dict[str, Any] = {}
    for item in dict.fromkeys(_flattened(op_list)):
        info = getattr(item, "_save_slice_info", None)
        if not (_is_saveable(item) or isinstance(item, Variable | Tensor)):
            raise TypeError(f"A Saver saves variables, and this is not one: {item!r}")
        name = item.name if _is_saveable(item) else info.full_name if info else item.op.name
        known = found.setdefault(name, [] if info else item)
        if info and isinstance(known, list):
            known.append(item)
        elif known is not item:
            raise ValueError(f"At least two variables have the same name: {name}")
    return found


def gather_saveables(var_list: Any) -> list[Any]:
    """Return the objects to save for a Saver's `var_list`, in the order of their keys."""
    saveables: dict[Any, Any] = {}
    for name, item in sorted((var_list if isinstance(var_list, dict) else op_list_to_dict(var_list)).items()):
        if not isinstance(name, str):
            raise TypeError(f"A checkpoint's keys are strings, not {name!r}")
        if is_saved_by_another(item):
            continue
        parts = variable_parts(item)
        infos = [getattr(part, "_save_slice_info", None) for part in parts or ()]
        if None in infos or len({info.full_name for info in infos if info}) > 1:
            raise ValueError(f"The variables listed for '{name}' must be slices of one variable")
        for part in [item] if parts is None else sorted(parts, key=lambda part: part.name):
            saveable = _make_saveable(part, name)
            if parts is None and not _is_saveable(part):
                saveable.specs[0].slice_spec = ""
            if saveables.setdefault(saveable.op, saveable) is not saveable:
                raise ValueError(f"The same saveable would be restored under two names: {name}")
    return list(saveables.values())
