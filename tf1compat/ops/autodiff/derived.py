"""`tf.hessians`, and decorators that change a function's gradient."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import executing_eagerly, get_default_graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.autodiff.cotangents import source_of
from tf1compat.ops.raw_ops import add_node


def hessians(
    ys: Any,
    xs: Any,
    name: str = "hessians",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
) -> list[Tensor]:
    """Return the second derivatives of the sum of `ys` for each of `xs`, shaped like that x twice over."""
    xs = list(xs) if isinstance(xs, list | tuple) else [xs]

    def hessian(x: Any, gradient: Any) -> Tensor:
        flat, size, shape = ops.reshape(gradient, [-1]), ops.size(x), ops.shape(x)
        _, rows = ops.while_loop(
            lambda i, _: i < size,
            lambda i, rows: (i + 1, rows.write(i, ops.gradients(flat[i], x)[0])),
            [ops.constant(0), ops.TensorArray(x.dtype, size)],
        )
        return ops.reshape(rows.stack(), ops.concat([shape, shape], 0))

    return [hessian(x, g) for x, g in zip(xs, ops.gradients(ys, xs, None, name, colocate_gradients_with_ops))]


def find_source_nodes(results: list[Tensor], arguments: list[Tensor], first_id: int = 0) -> set[Operation]:
    """Return the nodes behind `results`, going back as far as `arguments` and the nodes before `first_id`."""
    nodes, worklist, visited = set(), list(results), set(arguments)
    for tensor in worklist:
        if tensor not in visited:
            visited.add(tensor)
            nodes.add(source_of(tensor).op)
            worklist += tensor.op.inputs if tensor.op._id >= first_id else ()
    return nodes


def _variables_read(results: list[Tensor], first_id: int, arguments: list[Tensor]) -> list[Any]:
    """Return the trainable resource variables that the nodes from `first_id` on read to make `results`."""
    nodes = find_source_nodes(results, arguments, first_id)
    candidates = dict.fromkeys(ops.trainable_variables() + getattr(get_default_graph(), "variables", []))
    return [v for v in candidates if v.trainable and hasattr(v, "handle") and v.handle.op in nodes]


def _call_in_graph(f: Callable[..., Any], inputs: list[Tensor]) -> tuple[Any, Callable[..., Any], list[Any]]:
    """Return the result and the gradient function that `f` returns, and the variables that it reads."""
    first_id, known = get_default_graph().version + 1, set(ops.global_variables() + ops.local_variables())
    result, backward = f(*inputs)
    if any(not hasattr(v, "handle") for v in set(ops.global_variables() + ops.local_variables()) - known):
        raise TypeError("A function with a custom_gradient may create only resource variables: set use_resource=True.")
    result = nest.map_structure(ops.convert_to_tensor, result)
    return result, backward, _variables_read(nest.flatten(result), first_id, inputs)


def _call_eagerly(f: Callable[..., Any], inputs: list[Tensor]) -> tuple[Any, Callable[..., Any], list[Any]]:
    """Return what `_call_in_graph` does, in eager mode."""
    with ops.GradientTape() as tape:
        result, backward = f(*inputs)
    return result, backward, list(tape.watched_variables())


def custom_gradient(f: Callable[..., Any]) -> Callable[..., Any]:
    """Decorate a function that returns its result and the function that computes its gradient."""

    @functools.wraps(f)
    def decorated(*args: Any, **kwargs: Any) -> Any:
        if kwargs and not executing_eagerly():
            raise ValueError("A function with a custom_gradient takes no keyword arguments in graph mode.")
        inputs = [ops.convert_to_tensor(argument) for argument in args]
        call = _call_eagerly if executing_eagerly() else _call_in_graph
        result, backward, variables = call(functools.partial(f, **kwargs), inputs)
        results = [ops.convert_to_tensor(leaf) for leaf in nest.flatten(result)]
        signature = inspect.getfullargspec(backward)
        if variables and not ("variables" in signature.args + signature.kwonlyargs or signature.varkw):
            raise TypeError("This function uses variables, so its gradient function must take the keyword `variables`.")

        def gradient(op: Operation, *all_gradients: Any) -> list[Any]:
            given = all_gradients[: len(results)]
            of_inputs, of_variables = backward(*given, variables=variables) if variables else (backward(*given), [])
            if len(of_variables) != len(variables):
                raise ValueError("The gradient function must return a gradient for each variable.")
            return [None] * len(results) + nest.flatten(of_inputs) + list(of_variables)

        node = add_node("IdentityN", results + inputs + variables)
        node.gradient = gradient
        return nest.pack_sequence_as(result, node.outputs[: len(results)])

    return decorated


def grad_pass_through(f: Callable[..., Any]) -> Callable[..., Any]:
    """Return a function with the values of `f` and the gradient of the identity."""

    def backward(*given: Any, variables: Any = None) -> Any:
        return (given, [None] * len(variables)) if variables else given

    return custom_gradient(functools.wraps(f)(lambda *args: (f(*args), backward)))


def recompute_grad(f: Callable[..., Any]) -> Callable[..., Any]:
    """Return `f`. TF recomputes its results in the backward pass to save memory, which changes no value."""
    return f
