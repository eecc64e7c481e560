"""The nodes that write and read checkpoints."""

import os
from typing import Any

import numpy as np

from tf1compat.formats.files import to_local_path
from tf1compat.graph.nodes import Operation
from tf1compat.graph.registry import kernel
from tf1compat.kernels.backend import Array, Namespace
from tf1compat.kernels.shape_rules import scalar_shapes


def texts(strings: Array) -> list[str]:
    """Return the paths or names in a string tensor."""
    return [os.fsdecode(item) for item in np.asarray(strings, object).flat]


def _decode_path(string: Array) -> str:
    (path,) = texts(string)
    return to_local_path(path)


def _saved(op: Operation, names: Array, specs: list[str], values: tuple[Array, ...]) -> list[Any]:
    from tf1compat.formats import checkpoint, tensor_slice

    types = [tensor.dtype.base_dtype for tensor in op.inputs[len(op.inputs) - len(values) :]]
    return [
        checkpoint.Saved(name, dtype, value, tensor_slice.parse_slice_spec(spec, value.shape) if spec else None)
        for name, spec, dtype, value in zip(texts(names), specs, types, values, strict=True)
    ]


@kernel("SaveV2", host_only=True, stateful=True)
def save(xp: Namespace, prefix: Array, names: Array, specs: Array, *values: Array, op: Operation) -> None:
    from tf1compat.formats import tensor_bundle

    tensor_bundle.write_bundle(_decode_path(prefix), _saved(op, names, texts(specs), values))


@kernel("SaveSlices", host_only=True, stateful=True)
def save_slices(xp: Namespace, path: Array, names: Array, specs: Array, *values: Array, op: Operation) -> None:
    from tf1compat.formats import slice_tables

    slice_tables.write_slice_table(_decode_path(path), _saved(op, names, texts(specs), values))


@kernel("Save", host_only=True, stateful=True)
def save_whole(xp: Namespace, path: Array, names: Array, *values: Array, op: Operation) -> None:
    from tf1compat.formats import slice_tables

    slice_tables.write_slice_table(_decode_path(path), _saved(op, names, [""] * len(values), values))


@kernel("MergeV2Checkpoints", host_only=True, stateful=True)
def merge(xp: Namespace, sources: Array, prefix: Array, *, delete_old_dirs: bool) -> None:
    from tf1compat.formats import tensor_bundle

    tensor_bundle.merge_bundles(list(map(to_local_path, texts(sources))), _decode_path(prefix), delete_old_dirs)


def _restored_shapes(node: Any) -> list[Any]:
    from tf1compat.formats import tensor_slice

    specs = node.value(2)
    if specs is None or specs.size != node.num_outputs:
        return [None] * node.num_outputs
    return [tensor_slice.spec_shape(spec) if spec else None for spec in texts(specs)]


@kernel("RestoreV2 RestoreSlice", host_only=True, stateful=True, infer_shape=_restored_shapes)
@kernel("Restore", host_only=True, stateful=True)
def restore(xp: Namespace, prefix: Array, names: Array, specs: Array = b"", *, op: Operation) -> list[Array]:
    from tf1compat.formats import checkpoint_files

    reader = checkpoint_files.open_checkpoint(*texts(prefix))
    wanted = zip(map(reader.resolve_key, texts(names)), texts(specs), op.outputs, strict=True)
    return [reader.read(name, reader.select(name, spec, output.dtype)) for name, spec, output in wanted]


@kernel("ShardedFilename", host_only=True, infer_shape=scalar_shapes)
def sharded_filename(xp: Namespace, base: Array, shard: Array, count: Array) -> bytes:
    return base.item() + b"-%05d-of-%05d" % (shard, count)


@kernel("ShardedFilespec", host_only=True, infer_shape=scalar_shapes)
def sharded_pattern(xp: Namespace, base: Array, count: Array) -> bytes:
    return base.item() + b"-?????-of-%05d" % count
