"""Requests for XLA compilation, which the runtime applies to every graph that repeats."""

import contextlib
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import control_dependencies
from tf1compat.graph.nodes import Operation


def compile(computation: Callable[..., Any], inputs: Sequence[object] | None = None) -> Any:
    """Call `computation`. Flat results come back as a list of tensors that depend on the operations among them."""
    results = computation(*nest.map_structure(ops.convert_to_tensor, list(inputs or ())))
    leaves = list(results) if type(results) in (list, tuple) else [] if results is None else [results]
    if any(map(nest.is_sequence, leaves)):
        return nest.map_structure(ops.convert_to_tensor, results)
    effects = [leaf for leaf in leaves if isinstance(leaf, Operation)]
    with control_dependencies(effects):
        return [ops.identity(leaf) for leaf in leaves if not isinstance(leaf, Operation)] or ops.no_op()


def jit_scope(
    compile_ops: object = True, separate_compiled_gradients: bool = False
) -> contextlib.AbstractContextManager[None]:
    """Open a block whose nodes the runtime compiles as it does any others."""
    return contextlib.nullcontext()
