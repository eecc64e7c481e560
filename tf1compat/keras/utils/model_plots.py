"""A model's layers as a Graphviz diagram."""

import itertools
import logging
import os
import shutil
import subprocess
from typing import Any

from tf1compat.formats import files
from tf1compat.keras.engine.network import Network
from tf1compat.keras.engine.summary import describe_output_shape


def _quote(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _list_statements(model: Network, show_shapes: bool, show_layer_names: bool, expand_nested: bool) -> list[str]:
    layers = model._layers if model._route else model.layers
    statements = []
    for layer in layers:
        label = f"{layer.name}: " * show_layer_names + type(layer).__name__
        label += f"\noutput: {describe_output_shape(layer)}" if show_shapes else ""
        statements.append(f"{id(layer)} [label={_quote(label)}];")
        if expand_nested and isinstance(layer, Network):
            inner = _list_statements(layer, show_shapes, show_layer_names, expand_nested)
            statements += [f"subgraph cluster_{id(layer)} {{", f"label={_quote(layer.name)};", *inner, "}"]
    edges: Any = itertools.pairwise(layers)
    if model._route:
        edges = [(history.layer, call.layer) for call in model._route.calls for history in call.list_histories()]
    return statements + list(dict.fromkeys(f"{id(source)} -> {id(target)};" for source, target in edges))


def _format_dot(
    model: Network, show_shapes: bool, show_layer_names: bool, rankdir: str, expand_nested: bool, dpi: int | None
) -> str:
    settings = [f"rankdir={_quote(rankdir)};", "node [shape=box];", *[f"dpi={int(dpi or 0)};"] * bool(dpi)]
    return "\n".join(
        ["digraph G {", *settings, *_list_statements(model, show_shapes, show_layer_names, expand_nested), "}\n"]
    )


def model_to_dot(
    model: Network,
    show_shapes: bool = False,
    show_layer_names: bool = True,
    rankdir: str = "TB",
    expand_nested: bool = False,
    dpi: int | None = 96,
    subgraph: bool = False,
) -> Any:
    """Return the diagram as a `pydot.Dot`."""
    if subgraph:
        raise NotImplementedError("model_to_dot does not support subgraph=True.")
    try:
        import pydot
    except ImportError as error:
        raise ImportError("model_to_dot needs the package pydot: pip install pydot") from error
    return pydot.graph_from_dot_data(_format_dot(model, show_shapes, show_layer_names, rankdir, expand_nested, dpi))[0]


def plot_model(
    model: Network,
    to_file: Any = "model.png",
    show_shapes: bool = False,
    show_layer_names: bool = True,
    rankdir: str = "TB",
    expand_nested: bool = False,
    dpi: int | None = 96,
) -> None:
    """Draw the diagram with Graphviz's `dot`. Without that program, warn and let the caller go on."""
    content = _format_dot(model, show_shapes, show_layer_names, rankdir, expand_nested, dpi).encode()
    extension = os.path.splitext(to_file)[1][1:] or "png"
    if extension not in ("dot", "gv"):
        if (program := shutil.which("dot")) is None:
            logging.getLogger("tensorflow").warning("plot_model did not write %s: Graphviz is not installed.", to_file)
            return
        content = subprocess.run([program, f"-T{extension}"], input=content, capture_output=True, check=True).stdout
    files.write_bytes(to_file, content)
