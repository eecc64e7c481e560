"""The save and restore nodes that a Saver adds to a graph."""

import collections
import uuid
from typing import Any

from tf1compat import ops
from tf1compat.formats.messages import SaverDef
from tf1compat.graph.defaults import control_dependencies, device, name_scope
from tf1compat.graph.devices import DeviceSpec
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.raw_ops import raw


def cpu_beside(name: str) -> str:
    """Return the name of the CPU on the same task as a device."""
    return DeviceSpec.from_string(name).replace(device_type="CPU", device_index=0).to_string()


def _keys(saveables: list[Any]) -> tuple[list[Any], list[str], list[str]]:
    specs = [spec for saveable in saveables for spec in saveable.specs]
    return specs, [spec.name for spec in specs], [spec.slice_spec for spec in specs]


def _save(filename: Tensor, saveables: list[Any], version: int) -> Tensor:
    """Return the file's name, once it is written."""
    specs, names, slices = _keys(saveables)
    tensors = [spec.tensor for spec in specs]
    if version == SaverDef.V1:
        written = raw.SaveSlices(filename, names, slices, tensors, name="save")
    else:
        written = raw.SaveV2(filename, names, slices, tensors)
    with name_scope("control_dependency") as scope, control_dependencies([written]):
        return raw.Identity(filename, name=scope)


def _save_v1_shards(filename: Tensor, shards: dict[str, list[Any]]) -> Tensor:
    count, written = ops.constant(len(shards), name="num_shards"), []
    for number, (place, saveables) in enumerate(shards.items()):
        with device(place):
            written.append(_save(raw.ShardedFilename(filename, number, count), saveables, SaverDef.V1))
    with control_dependencies(written):
        return raw.ShardedFilespec(filename, count)


def _save_v2_shards(filename: Tensor, shards: dict[str, list[Any]]) -> Tensor:
    temporary = raw.StringJoin([filename, f"_temp_{uuid.uuid4().hex}/part"])
    count, prefixes, written = ops.constant(len(shards), name="num_shards"), [], []
    for number, (place, saveables) in enumerate(shards.items()):
        with device(cpu_beside(place)):
            prefixes.append(raw.ShardedFilename(temporary, number, count))
            written.append(_save(prefixes[-1], saveables, SaverDef.V2))
    with control_dependencies(written), device(cpu_beside(place)):
        with control_dependencies([raw.MergeV2Checkpoints(prefixes, filename)]):
            return raw.Identity(filename)


def _restore(filename: Tensor, saveables: list[Any], reshape: bool, name: str) -> Operation:
    specs, names, slices = _keys(saveables)
    with device("cpu:0"):
        restored = iter(raw.RestoreV2(filename, names, slices, dtypes=[spec.dtype.base_dtype for spec in specs]))
    assignments = []
    for saveable in saveables:
        tensors = [spec.tensor for spec in saveable.specs] if reshape else []
        shapes = [t.shape if t.shape.is_fully_defined() else ops.shape(t) for t in tensors]
        assignments.append(saveable.restore([next(restored) for _ in saveable.specs], shapes or None))
    return ops.group(*assignments, name=name)


def build_saver_nodes(
    saveables: list[Any], name: str | None, filename: str | None, version: int, sharded: bool, reshape: bool
) -> Any:
    """Add the nodes, and return a SaverDef that names them."""
    with name_scope(name, "save", [saveable.op for saveable in saveables]):
        default = raw.PlaceholderWithDefault(filename or "model", shape=(), name="filename")
        path = raw.PlaceholderWithDefault(default, shape=(), name="Const")
        if sharded:
            by_device = collections.defaultdict(list)
            for saveable in saveables:
                by_device[saveable.specs[0].device].append(saveable)
            shards = dict(sorted(by_device.items()))
            saved = (_save_v1_shards if version == SaverDef.V1 else _save_v2_shards)(path, shards)
            restores = []
            for place, members in shards.items():
                with device(place):
                    restores.append(_restore(path, members, reshape, "restore_shard"))
            restore = ops.group(*restores, name="restore_all")
        else:
            saved, restore = _save(path, saveables, version), _restore(path, saveables, reshape, "restore_all")
    return SaverDef(
        filename_tensor_name=path.name,
        save_tensor_name=saved.name,
        restore_op_name=restore.name,
        sharded=sharded,
        version=version,
    )
