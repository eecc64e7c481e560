"""The OpDef of each op type."""

import functools
from typing import Any

from tf1compat.graph.signatures import load_signature_table
from tf1compat.ops.serialization.graph_export import op_def_proto


@functools.cache
def get_registered_ops() -> dict[str, Any]:
    """Return the mutable dict from op type to OpDef."""
    return {op_type: op_def_proto(op_type) for op_type in load_signature_table()}


def get(name: str) -> Any:
    """Return the OpDef of the op type `name`, or None."""
    return op_def_proto(name) if name in load_signature_table() else None


def sync() -> None:
    """Return at once: no op library can be loaded, so the registry is always current."""
