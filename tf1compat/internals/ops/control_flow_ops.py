"""The primitives of conditionals and loops."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat.graph import nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.nodes import Tensor
from tf1compat.ops.control_flow import cases
from tf1compat.ops.control_flow.contexts import Context as ControlFlowContext
from tf1compat.ops.control_flow.contexts import get_routing_builder, merge, switch
from tf1compat.ops.core.constants import internal_convert_to_tensor
from tf1compat.ops.core.routing import with_dependencies
from tf1compat.ops.raw_ops import raw

loop_cond = raw.LoopCond
_SwitchRefOrTensor = switch


def _route(op_type: str, data: Any, name: str | None, use_ref: bool = True, **attrs: Any) -> Any:
    """Pass each tensor of `data` through a node of `op_type`, or of its `Ref` form."""

    def route_tensor(value: Any) -> Tensor:
        tensor = internal_convert_to_tensor(value, as_ref=True)
        builder = get_routing_builder(op_type, tensor) if use_ref else getattr(raw, op_type)
        return builder(tensor, name=name, **attrs)

    return (
        data.with_components([*map(route_tensor, data.components())])
        if isinstance(data, Composite)
        else route_tensor(data)
    )


def _Identity(data: Any, name: str | None = None) -> Any:
    """Return `data` through new nodes. A variable's reference stays mutable."""
    return _route("Identity", data, name)


def _Enter(
    data: Any,
    frame_name: str,
    is_constant: bool = False,
    parallel_iterations: int = 10,
    use_ref: bool = True,
    use_input_shape: bool = True,
    name: str | None = None,
) -> Any:
    """Make `data` available inside the loop `frame_name`."""
    attrs = {"frame_name": frame_name, "is_constant": is_constant, "parallel_iterations": parallel_iterations}
    result = _route("Enter", data, name, use_ref, **attrs)
    for tensor in () if use_input_shape else nest.flatten(result, expand_composites=True):
        tensor.static_shape = None
    return result


def next_iteration(data: Any, name: str | None = None) -> Any:
    """Make `data` available to a loop's next iteration."""
    return _route("NextIteration", data, name)


def exit(data: Any, name: str | None = None) -> Any:
    """Make `data` available after its loop."""
    return _route("Exit", data, name)


def ref_switch(data: Any, pred: Any, name: str | None = None) -> Any:
    """Return `switch` of a variable's mutable reference."""
    return switch(internal_convert_to_tensor(data, as_ref=True), pred, name=name)


def ref_merge(inputs: Sequence[Any], name: str | None = None) -> Any:
    """Return `merge` of variables' mutable references."""
    return merge([internal_convert_to_tensor(value, as_ref=True) for value in inputs], name)


_NextIteration = next_iteration


def _case_helper(
    cond_fn: Callable[..., Any],
    pred_fn_pairs: Any,
    default: Callable[[], Any] | None,
    exclusive: bool,
    name: str,
    allow_python_preds: bool = False,
    **cond_kwargs: Any,
) -> Any:
    """Build a `tf.case` whose conditionals are made by `cond_fn`."""
    pairs = list(pred_fn_pairs.items() if isinstance(pred_fn_pairs, dict) else pred_fn_pairs)
    return cases.build_case(functools.partial(cond_fn, **cond_kwargs), pairs, default, exclusive, name)
