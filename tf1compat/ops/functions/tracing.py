"""`tf.function`: traced and compiled in eager mode, and built inline in a graph."""

import contextlib
import copy
import functools
import inspect
import itertools
import threading
import types
import weakref
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.autograph.conversion import convert_if_enabled, reject_optional_features, set_conversion_enabled
from tf1compat.eager.graphs import TracingGraph
from tf1compat.eager.tensors import EagerTensor
from tf1compat.graph import nest
from tf1compat.graph.composites import Composite
from tf1compat.graph.defaults import control_dependencies, executing_eagerly, get_default_graph
from tf1compat.graph.modes import modes
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import Dimension, TensorShape
from tf1compat.ops.functions.effect_order import order_effects
from tf1compat.ops.functions.traces import Trace
from tf1compat.ops.io.specs import TensorSpec, TypeSpec

type Arguments = tuple[tuple[Any, ...], dict[str, Any]]

_VALUE_TYPES = (bool, int, float, complex, str, bytes, type(None), TensorShape, Dimension)


def run_functions_eagerly(run_eagerly: bool) -> None:
    """Make every tf.function call its Python function directly, for debugging."""
    modes.run_functions_eagerly = bool(run_eagerly)


def _to_inline_result(value: Any) -> Any:
    if isinstance(value, Operation):
        return ops.no_op()
    is_structured = isinstance(value, Composite) or hasattr(value, "_variant_tensor")
    return value if value is None or is_structured else ops.identity(value)


def _to_tensor_argument(value: Any) -> Any:
    return ops.convert_to_tensor(value) if isinstance(value, np.ndarray) else value


def _conform_to_spec(spec: TypeSpec, value: Any) -> Any:
    if isinstance(spec, TensorSpec) and not isinstance(value, TypeSpec):
        try:
            value = ops.convert_to_tensor(value, preferred_dtype=spec.dtype)
        except TypeError, ValueError:
            raise ValueError(f"With an input_signature, each argument must convert to a tensor: {value!r}") from None
    if not spec.is_compatible_with(value):
        raise ValueError(f"The argument {value!r} is incompatible with {spec} of the input_signature.")
    return value


class _TraceCache(dict[Hashable, Trace]):
    """Traces by argument key. An entry is removed when an object that its key identifies is collected."""

    def __init__(self) -> None:
        super().__init__()
        self.lock = threading.RLock()
        self._retained: list[Any] = []  # objects without weak references, whose ids must not be reused

    def add(self, key: Hashable, trace: Trace, objects: Sequence[Any]) -> None:
        self[key], cache = trace, weakref.ref(self)

        def evict() -> None:
            if (traces := cache()) is not None:
                traces.pop(key, None)

        for item in objects:
            try:
                weakref.finalize(item, evict).atexit = False
            except TypeError:
                self._retained.append(item)


def _describe_argument(value: Any, tensors: list[Any], objects: list[Any]) -> object:
    """Return the cache key of `value`, and collect its tensors and the objects that are keyed by identity."""
    if isinstance(value, Tensor):
        tensors.append(value)
        return value.dtype, value.static_shape
    if isinstance(value, _VALUE_TYPES):
        return type(value), repr(value)
    if isinstance(value, TensorSpec):
        tensors.append(value)
        return value.dtype, value.shape.static_shape
    if nest.is_sequence_or_composite(value):
        keys = tuple(sorted(value)) if isinstance(value, dict) else ()
        return type(value), keys, *[_describe_argument(part, tensors, objects) for part in nest.children(value)]
    if isinstance(value, ops.Variable) or type(value).__hash__ in (None, object.__hash__):
        objects.append(value)
        return id(value)
    return type(value), value


class Function:
    """A Python function that is traced once for each signature of its arguments."""

    _allows_new_variables = False

    def __init__(self, python_function: Callable[..., Any], input_signature: Any = None, autograph: bool = True):
        if not callable(python_function):
            raise TypeError(f"tf.function decorates a callable, not {python_function!r}.")
        if input_signature is not None and not (
            isinstance(input_signature, list | tuple)
            and all(isinstance(spec, TypeSpec) for spec in nest.flatten(input_signature))
        ):
            raise TypeError(f"input_signature must be a list or tuple of TensorSpecs, not {input_signature!r}.")
        functools.update_wrapper(self, python_function, updated=())
        self.python_function, self._autograph = python_function, autograph
        self.input_signature = None if input_signature is None else tuple(input_signature)
        self._traces = _TraceCache()
        self._traces_by_instance: dict[int, _TraceCache] = {}

    def __get__(self, instance: Any, owner: type | None = None) -> Function:
        if instance is None:
            return self
        if id(instance) not in self._traces_by_instance:
            self._traces_by_instance[id(instance)] = _TraceCache()
            weakref.finalize(instance, self._traces_by_instance.pop, id(instance)).atexit = False
        bound = copy.copy(self)
        bound.python_function = bound.__wrapped__ = types.MethodType(self.python_function, instance)  # type: ignore[attr-defined]
        bound._traces = self._traces_by_instance[id(instance)]
        return bound

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if modes.run_functions_eagerly and executing_eagerly():
            return self.python_function(*args, **kwargs)
        arguments = self._normalize_arguments(args, kwargs)
        if not executing_eagerly():
            return self._call_inline(arguments)
        trace, tensors = self._get_trace(arguments)
        return trace.call(tensors, lambda: self._call_eagerly(arguments))

    def _normalize_arguments(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Arguments:
        """Pass arguments by position where possible, and convert those that become placeholders."""
        if kwargs or len(args) < len(self.input_signature or ()):
            bound = inspect.signature(self.python_function, follow_wrapped=False).bind(*args, **kwargs)
            if len(bound.args) < len(self.input_signature or ()):
                bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        if (signature := self.input_signature) is not None:
            count = len(signature)
            args = (
                nest.map_structure_up_to(signature, _conform_to_spec, signature, args[:count], check_types=False)
                + args[count:]
            )
        has_only_tensors = not kwargs and all(isinstance(value, Tensor) for value in args)
        if not has_only_tensors and any(isinstance(leaf, np.ndarray) for leaf in nest.flatten((args, kwargs))):
            return nest.map_structure(_to_tensor_argument, (args, kwargs))
        return args, kwargs

    def _call_python(self, arguments: Arguments) -> Any:
        with set_conversion_enabled(self._autograph):
            return convert_if_enabled(self.python_function)(*arguments[0], **arguments[1])

    def _call_eagerly(self, arguments: Arguments) -> Any:
        result = self.python_function(*arguments[0], **arguments[1])
        return nest.map_structure(lambda leaf: None if isinstance(leaf, Operation) else _to_inline_result(leaf), result)

    def _call_inline(self, arguments: Arguments) -> Any:
        graph = get_default_graph()
        version = graph.version
        with ops.variable_creator_scope(lambda create, **options: create(**options | {"use_resource": True})):
            result = self._call_python(arguments)
        initializers = {variable.initializer for variable in ops.global_variables() + ops.local_variables()}
        with control_dependencies(
            order_effects(graph.get_operations_after(version), graph.scopes.context, initializers)
        ):
            return ops.no_op() if result is None else nest.map_structure(_to_inline_result, result)

    def _get_trace(self, arguments: Arguments) -> tuple[Trace, list[Any]]:
        """Return the trace for `arguments`, and the tensors among them."""
        tensors: list[Any] = []
        objects: list[Any] = []
        args, kwargs = arguments
        count = len(self.input_signature or ())
        if count:
            _describe_argument(args[:count], tensors, [])
        key = tuple([_describe_argument(value, tensors, objects) for value in (*args[count:], kwargs or None)])
        if (trace := self._traces.get(key)) is None:
            with self._traces.lock:
                if (trace := self._traces.get(key)) is None:
                    trace = self._trace_until_stable(((*(self.input_signature or ()), *args[count:]), kwargs), tensors)
                    self._traces.add(key, trace, objects)
        return trace, tensors

    def _trace_until_stable(self, arguments: Arguments, tensors: list[Any]) -> Trace:
        """Trace the function, a second time if the first call created variables."""
        for _ in range(2):
            with _collect_new_variables() as new_variables:
                graph = TracingGraph(getattr(self, "__name__", "function"))
                trace = trace_function(graph, self._call_python, arguments, tensors, self._get_parameter_names())
            if not new_variables or self._allows_new_variables or not executing_eagerly():
                graph.finalize()
                return trace
        raise ValueError(
            f"A tf.function may create variables only on its first call, but created '{new_variables[0].name}' again."
        )

    def _get_parameter_names(self) -> list[str]:
        try:
            parameters = inspect.signature(self.python_function).parameters.values()
        except ValueError:
            return []
        return [parameter.name for parameter in parameters if parameter.kind <= parameter.VAR_POSITIONAL]

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> ConcreteFunction:
        """Return the trace for these arguments, among which TensorSpecs stand for tensors."""
        arguments = self._normalize_arguments(args or (() if kwargs else self.input_signature or ()), kwargs)
        trace, _ = self._get_trace(arguments)
        function = ConcreteFunction(trace, lambda tensors: self._call_with_tensors(arguments, tensors))
        specs = iter(map(TensorSpec.from_tensor, trace.inputs))
        function.structured_input_signature = _replace_tensors(arguments, lambda *_: next(specs))
        return function

    def _call_with_tensors(self, arguments: Arguments, tensors: Sequence[Tensor]) -> Any:
        remaining = iter(tensors)
        arguments = _replace_tensors(arguments, lambda *_: next(remaining))
        return (self._call_eagerly if executing_eagerly() else self._call_inline)(arguments)


class _DefunFunction(Function):
    """`tfe.defun`, whose traces may each create variables of their own."""

    _allows_new_variables = True


@contextlib.contextmanager
def _collect_new_variables() -> Iterator[list[Any]]:
    variables: list[Any] = []

    def create_and_collect(create: Callable[..., Any], **options: Any) -> Any:
        variables.append(create(**options | {"use_resource": True}))
        return variables[-1]

    with ops.variable_creator_scope(create_and_collect):
        yield variables


def _replace_tensors(value: Any, replace: Callable[[Any, str], Any], name: str = "args") -> Any:
    """Return `value` with `replace(tensor or spec, name)` for each tensor, in the order of `_describe_argument`."""
    if isinstance(value, Tensor | TensorSpec):
        return replace(value, name)
    if isinstance(value, TypeSpec):
        return value._from_component_specs(lambda spec: replace(spec, name))
    if not nest.is_sequence_or_composite(value):
        return value
    parts = nest.children(value)
    new_parts = [_replace_tensors(part, replace, name) for part in parts]
    return value if all(new is old for new, old in zip(new_parts, parts)) else nest.rebuild(value, new_parts)


def trace_function(
    graph: TracingGraph,
    call: Callable[[Arguments], Any],
    arguments: Arguments,
    values: Sequence[Any] = (),
    parameter_names: Sequence[str] = (),
    orders_effects: bool = True,
) -> Trace:
    """Trace `call` on `arguments`, with a placeholder for each tensor or spec; `values` are those of this call."""
    inputs: list[Tensor] = []

    def add_placeholder(spec: Any, default_name: str) -> Tensor:
        label = spec.name if isinstance(spec, TensorSpec) and spec.name else default_name
        inputs.append(ops.placeholder(spec.dtype, spec.shape, label.lstrip("_") if label.isascii() else None))
        return inputs[-1]

    with graph.as_default():
        names = itertools.chain(parameter_names, itertools.repeat(parameter_names[-1] if parameter_names else "args"))
        args = tuple(_replace_tensors(value, add_placeholder, name) for value, name in zip(arguments[0], names))
        kwargs = {name: _replace_tensors(value, add_placeholder, name) for name, value in sorted(arguments[1].items())}
    graph.argument_values = {tensor: value for tensor, value in zip(inputs, values) if isinstance(value, EagerTensor)}
    try:
        return Trace.build(graph, inputs, lambda: call((args, kwargs)), orders_effects)
    finally:
        graph.argument_values = {}


class ConcreteFunction:
    """One trace, called with a flat list of tensors."""

    structured_input_signature: Any = None

    def __init__(self, trace: Trace, call_python: Callable[[Sequence[Tensor]], Any]) -> None:
        self._trace, self._call_python = trace, call_python
        self.graph, self.name, self.inputs, self.outputs = trace.graph, trace.graph.name, trace.inputs, trace.outputs
        self.structured_outputs = trace.structured_outputs

    @property
    def variables(self) -> tuple[Any, ...]:
        return tuple(self.graph.variables)

    @property
    def trainable_variables(self) -> tuple[Any, ...]:
        return tuple(variable for variable in self.variables if variable.trainable)

    @property
    def output_shapes(self) -> Any:
        return nest.map_structure(lambda output: getattr(output, "shape", None), self.structured_outputs)

    @property
    def output_dtypes(self) -> Any:
        return nest.map_structure(lambda output: getattr(output, "dtype", None), self.structured_outputs)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        names = [tensor.op.name for tensor in self.inputs[len(args) :]]
        if len(args) > len(self.inputs) or set(names) != set(kwargs):
            raise TypeError(f"'{self.name}' takes the tensors {[tensor.op.name for tensor in self.inputs]}.")
        values = [*args, *map(kwargs.get, names)]
        tensors = [_conform_to_spec(TensorSpec.from_spec(spec, "x"), v) for spec, v in zip(self.inputs, values)]
        if executing_eagerly():
            return self._trace.call(tensors, lambda: self._call_python(tensors))
        return self._call_python(tensors)


def function(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    experimental_autograph_options: Any = None,
    experimental_relax_shapes: bool = False,
    experimental_compile: bool | None = None,
) -> Any:
    """Decorate a function so that it runs as a graph, with its effects in program order."""
    reject_optional_features(experimental_autograph_options)
    decorate = functools.partial(Function, input_signature=input_signature, autograph=autograph)
    return decorate if func is None else decorate(func)


def defun(
    func: Callable[..., Any] | None = None,
    input_signature: Any = None,
    autograph: bool = True,
    experimental_autograph_options: Any = None,
    experimental_relax_shapes: bool = False,
) -> Any:
    """Act as `function`, except that a trace may create variables unconditionally."""
    reject_optional_features(experimental_autograph_options)
    decorate = functools.partial(_DefunFunction, input_signature=input_signature, autograph=autograph)
    return decorate if func is None else decorate(func)
