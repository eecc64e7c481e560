"""`Vjp`, the one gradient op: the pullback of another op's kernel.

Its inputs are the forward op's inputs, then the forward outputs if the kernel's own pullback wants
them, then the cotangents of the outputs listed in `given`. It has an output for each input in `wrt`.
The inputs listed in `omitted` are placeholders of any shape: the pullback needs nothing of them.
"""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat.graph.attribute_binding import bind_attributes
from tf1compat.graph.registry import Kernel, find_kernel, get_keyword_names, kernel, resolve_input_indices
from tf1compat.graph.signatures import get_op_signature
from tf1compat.kernels.backend import Array, Namespace, jax, sum_to_shape, tracing


class _Unobserved:
    """Drops the checks of a forward kernel that is traced again: the forward op has made them."""

    def check(self, *_: Any) -> None:
        pass

    defer = check


def _rules(forward: Kernel, wrt: Sequence[int]) -> list[Any]:
    return [forward.pullback[i] for i in wrt] if isinstance(forward.pullback, tuple) else [forward.pullback]


def wants_outputs(forward: Kernel, wrt: Sequence[int]) -> bool:
    """Tell whether the pullback to these inputs reads the forward op's outputs."""
    return any(rule is not None and "y" in get_keyword_names(rule) for rule in _rules(forward, wrt))


def _is_unused(rule: Callable[..., Any], index: int) -> bool:
    """Tell whether the parameter of `rule` that receives the forward input `index` starts with an underscore."""
    code, position = rule.__code__, 2 + index
    if position >= code.co_argcount:
        if not code.co_flags & inspect.CO_VARARGS:
            return False
        position = code.co_argcount + code.co_kwonlyargcount
    return code.co_varnames[position].startswith("_")


def find_unused_inputs(forward: Kernel, arity: int, wrt: Sequence[int]) -> list[int]:
    """Return the forward inputs that the pullbacks to `wrt` declare unused."""
    if forward.pullback is None:
        return []
    return [index for index in range(arity) if all(_is_unused(rule, index) for rule in _rules(forward, wrt))]


def find_shape_only_inputs(forward: Kernel, arity: int, wrt: Sequence[int]) -> list[int]:
    """Return the forward inputs whose values the pullback does not read. A loop need not keep those."""
    indices = {*resolve_input_indices(forward.shape_only_inputs, arity), *find_unused_inputs(forward, arity, wrt)}
    if forward.linear and not wants_outputs(forward, wrt):
        indices.update(wrt)
    return sorted(indices.difference(resolve_input_indices(forward.static_inputs, arity)))


def _by_rule(forward: Kernel, attrs: dict[str, Any]) -> Callable[..., list[Array]]:
    arity, kept, wrt, given = attrs["arity"], attrs["kept"], attrs["wrt"], attrs["given"]
    known = get_op_signature(attrs["forward_type"])
    single = len(known.outputs) == 1 and not known.outputs[0].is_list if known else attrs["results"] == 1
    per_input, omitted = isinstance(forward.pullback, tuple), attrs.get("omitted", ())
    rules = [
        (
            bind_attributes(rule, attrs["forward_attrs"], required_inputs=wrt, attrs=attrs["forward_attrs"]),
            "y" in get_keyword_names(rule),
        )
        for rule in _rules(forward, wrt)
    ]

    def compute(xp: Namespace, *values: Array) -> list[Array]:
        inputs, y, g = values[:arity], values[arity : arity + kept], values[arity + kept :]
        if single:
            y, g = y and y[0], g[0]
        else:
            by_output = dict(zip(given, g))
            g = [by_output.get(i) for i in range(attrs["results"])]  # type: ignore[assignment]
        found = [rule(xp, g, *inputs, y=y) if with_y else rule(xp, g, *inputs) for rule, with_y in rules]
        if not per_input:
            found = [found[0][i] for i in wrt]
        return [grad if i in omitted else sum_to_shape(xp, grad, inputs[i].shape) for grad, i in zip(found, wrt)]

    return compute


def _by_jax(forward: Kernel, attrs: dict[str, Any]) -> Callable[..., list[Array]]:
    arity, wrt, given = attrs["arity"], attrs["wrt"], attrs["given"]
    unread = find_shape_only_inputs(forward, arity, wrt)
    function = bind_attributes(forward.compute, attrs["forward_attrs"], attrs=attrs["forward_attrs"])

    def compute(xp: Namespace, *values: Array) -> list[Array]:
        inputs = [xp.zeros(x.shape, x.dtype) if i in unread else x for i, x in enumerate(values[:arity])]
        cotangents = values[arity:]

        def primal(*varied: Array) -> list[Array]:
            replaced = dict(zip(wrt, varied))
            result = function(xp, *(replaced.get(i, x) for i, x in enumerate(inputs)))
            outputs = result if isinstance(result, list | tuple) else [result]
            return [xp.asarray(outputs[i]).astype(g.dtype) for i, g in zip(given, cotangents)]

        def conjugate(arrays: Sequence[Array]) -> list[Array]:
            # For complex numbers, TF's gradient is the conjugate of JAX's.
            return [xp.conj(x) if x.dtype.kind == "c" else xp.asarray(x) for x in arrays]

        effects, tracing.effects = tracing.effects, _Unobserved()
        try:
            return conjugate(jax.vjp(primal, *(xp.asarray(inputs[i]) for i in wrt))[1](conjugate(cotangents)))
        finally:
            tracing.effects = effects

    return compute


def _specialize(attrs: dict[str, Any]) -> Kernel:
    forward = find_kernel(attrs["forward_type"], attrs["forward_attrs"])
    assert forward is not None
    arity, flops = attrs["arity"], forward.flops
    static = resolve_input_indices(forward.static_inputs, arity)
    work = flops and bind_attributes(flops, attrs["forward_attrs"])
    return Kernel(
        (_by_jax if forward.pullback is None else _by_rule)(forward, attrs),
        infer_shape=lambda node: [None if i in attrs.get("omitted", ()) else node.shapes[i] for i in attrs["wrt"]],
        static_inputs=static,
        shape_only_inputs=find_shape_only_inputs(forward, arity, attrs["wrt"]),
        linear=forward.linear,
        host_only=forward.host_only and forward.pullback is not None,
        jax_only=forward.jax_only or forward.pullback is None,
        flops=work and (lambda *shapes: work(*shapes[:arity]) * len(attrs["wrt"])),
    )


@kernel("Vjp", specialize=_specialize)
def vjp(xp: Namespace, *values: Array, attrs: dict[str, Any]) -> list[Array]:
    return _specialize(attrs).compute(xp, *values)
