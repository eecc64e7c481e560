"""The table that `Model.summary` prints."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.calls import Call
from tf1compat.keras.engine.functional import Route, list_sources
from tf1compat.keras.engine.weights import count_elements

if TYPE_CHECKING:
    from tf1compat.keras.engine.network import Network


def _is_chain(route: Route) -> bool:
    """Tell whether each layer is called once, on the previous layer's output alone."""
    sources = [list_sources(call) for call in route.calls]
    is_linear = all(
        len(tensors) == 1 and route.producers.get(tensors[0]) is previous
        for previous, tensors in zip(route.calls, sources[1:])
    )
    return is_linear and len({id(call.layer) for call in route.calls}) == len(route.calls)


def describe_output_shape(layer: Layer) -> str:
    """Return the output shape of all calls of a layer, or "multiple"."""
    shapes = {str(layer.get_output_shape_at(index)) for index in range(len(layer._inbound_nodes))}
    return shapes.pop() if len(shapes) == 1 else "multiple"


def _list_connections(layer: Layer, calls: set[Call]) -> list[str]:
    histories = [history for call in layer._calls if call in calls for history in call.list_histories()]
    return [f"{source.name}[{node_index}][{tensor_index}]" for source, node_index, tensor_index in histories]


def print_summary(
    model: Network,
    line_length: int | None = None,
    positions: Sequence[float] | None = None,
    print_fn: Callable[[str], Any] | None = None,
) -> None:
    """Print each layer's output shape and number of parameters, and for a branching model its inputs."""
    route = model._route
    has_branches = route is not None and not _is_chain(route)
    width = line_length or (98 if has_branches else 65)
    positions = positions or ((0.33, 0.55, 0.67, 1.0) if has_branches else (0.45, 0.85, 1.0))
    stops = [int(width * position if positions[-1] <= 1 else position) for position in positions]
    calls = set(route.calls if route else ())

    def format_row(*cells: object) -> str:
        line = ""
        for cell, stop in zip(cells[: 4 if has_branches else 3], stops):
            line = f"{line[:-1]} {cell}" if line else str(cell)
            line = line[:stop].ljust(stop)
        return line

    lines = [*model._format_title(), "_" * width, format_row("Layer (type)", "Output Shape", "Param #", "Connected to")]
    for index, layer in enumerate(model.layers):
        first, *others = _list_connections(layer, calls) or [""]
        label, shape = f"{layer.name} ({type(layer).__name__})", describe_output_shape(layer)
        lines += [("_" if index else "=") * width, format_row(label, shape, count_elements(layer.weights), first)]
        lines += [format_row("", "", "", connection) for connection in others if has_branches]
    trainable_count = count_elements(getattr(model, "_collected_trainable_weights", model.trainable_weights))
    fixed_count = count_elements(model.non_trainable_weights)
    lines += ["=" * width, f"Total params: {trainable_count + fixed_count:,}", f"Trainable params: {trainable_count:,}"]
    for line in [*lines, f"Non-trainable params: {fixed_count:,}", "_" * width]:
        (print_fn or print)(line)
