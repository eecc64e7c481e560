"""The functions of `tensorflow.python.tools` that programs call to freeze, trim and inspect their files."""

import math
import re
from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.checkpoint_files import missing_checkpoint_message, open_checkpoint
from tf1compat.formats.message_file import read_message, write_message
from tf1compat.graph.graphs import Graph
from tf1compat.graph_util.freezing import convert_variables_to_constants
from tf1compat.graph_util.pruning import remove_training_nodes, strip_unused
from tf1compat.ops.serialization.graph_import import import_graph_def
from tf1compat.runtime.session import Session
from tf1compat.saved_model import loader
from tf1compat.train.saving.checkpoint_state import checkpoint_exists
from tf1compat.train.saving.meta_graph_import import import_meta_graph
from tf1compat.train.saving.saver import Saver


def _names(listed: str | None) -> list[str]:
    return [name for name in (listed or "").replace(" ", "").split(",") if name]


def _saver_by_names(graph: Graph, checkpoint: str) -> Saver:
    """Return a Saver of the graph's variables whose names are keys of the checkpoint."""
    keys, found = open_checkpoint(checkpoint).tensors, {}
    for op in graph.get_operations():
        if op.name in keys and op.type in ("Variable", "VariableV2"):
            found[op.name] = op.outputs[0]
        elif op.name in keys and op.type == "VarHandleOp":
            found[op.name] = graph.get_tensor_by_name(op.name + "/Read/ReadVariableOp:0")
    return Saver(found)


def freeze_graph_with_def_protos(
    input_graph_def: Any,
    input_saver_def: Any,
    input_checkpoint: Any,
    output_node_names: str,
    restore_op_name: Any,
    filename_tensor_name: Any,
    output_graph: Any,
    clear_devices: bool,
    initializer_nodes: str,
    variable_names_whitelist: str = "",
    variable_names_blacklist: str = "",
    input_meta_graph_def: Any = None,
    input_saved_model_dir: Any = None,
    saved_model_tags: Any = None,
    checkpoint_version: int = 2,
) -> Any:
    """Return a GraphDef frozen with a checkpoint's or SavedModel's values, and write it to `output_graph`."""
    if not input_saved_model_dir and not checkpoint_exists(input_checkpoint):
        raise ValueError(f"Nothing to freeze: {missing_checkpoint_message(input_checkpoint)}")
    if not output_node_names:
        raise ValueError("output_node_names must name at least one node")
    with Graph().as_default() as graph, Session() as sess:
        if input_saved_model_dir:
            input_graph_def = loader.load(sess, saved_model_tags or [], input_saved_model_dir).graph_def
        elif input_meta_graph_def:
            input_graph_def = input_meta_graph_def.graph_def
            (import_meta_graph(input_meta_graph_def) or _saver_by_names(graph, input_checkpoint)).restore(
                sess, input_checkpoint
            )
        else:
            import_graph_def(input_graph_def, name="")
            saver = Saver(saver_def=input_saver_def) if input_saver_def else _saver_by_names(graph, input_checkpoint)
            saver.restore(sess, input_checkpoint)
        sess.run(_names(initializer_nodes))
        lists = [_names(listed) or None for listed in (variable_names_whitelist, variable_names_blacklist)]
        frozen = convert_variables_to_constants(sess, input_graph_def, _names(output_node_names), *lists)
    for node in frozen.node if clear_devices else ():
        node.device = ""
    if output_graph:
        write_message(output_graph, frozen, as_text=False)
    return frozen


def freeze_graph(
    input_graph: Any,
    input_saver: Any,
    input_binary: bool,
    input_checkpoint: Any,
    output_node_names: str,
    restore_op_name: Any,
    filename_tensor_name: Any,
    output_graph: Any,
    clear_devices: bool,
    initializer_nodes: str,
    variable_names_whitelist: str = "",
    variable_names_blacklist: str = "",
    input_meta_graph: Any = None,
    input_saved_model_dir: Any = None,
    saved_model_tags: str = "serve",
    checkpoint_version: int = 2,
) -> Any:
    """Freeze the graph in a file, which may be binary or text."""
    return freeze_graph_with_def_protos(
        input_graph and not input_saved_model_dir and read_message(input_graph, messages.GraphDef),
        input_saver and read_message(input_saver, messages.SaverDef),
        input_checkpoint,
        output_node_names,
        restore_op_name,
        filename_tensor_name,
        output_graph,
        clear_devices,
        initializer_nodes,
        variable_names_whitelist,
        variable_names_blacklist,
        input_meta_graph and read_message(input_meta_graph, messages.MetaGraphDef),
        input_saved_model_dir,
        _names(saved_model_tags),
    )


def optimize_for_inference(
    input_graph_def: Any,
    input_node_names: list[str],
    output_node_names: list[str],
    placeholder_type_enum: Any,
    toco_compatible: bool = False,
) -> Any:
    """Return only the nodes between some inputs and outputs, without those that serve training."""
    stripped = strip_unused(input_graph_def, input_node_names, output_node_names, placeholder_type_enum)
    return remove_training_nodes(stripped, output_node_names)


def print_tensors_in_checkpoint_file(
    file_name: Any, tensor_name: str, all_tensors: bool, all_tensor_names: bool = False, count_exclude_pattern: str = ""
) -> None:
    """Print one tensor of a checkpoint, all of them, or with no name a list of them."""
    reader = open_checkpoint(file_name)
    every = all_tensors or all_tensor_names
    for name in sorted(reader.tensors) if every else [tensor_name] if tensor_name else []:
        print("tensor_name: ", name)
        if all_tensors or not every:
            print(reader.get_tensor(name))
    if not (every or tensor_name):
        print(reader.debug_string().decode())
    counted = [
        s for n, s in reader.tensors.items() if not (count_exclude_pattern and re.search(count_exclude_pattern, n))
    ]
    print(f"# Total number of params: {sum(math.prod(stored.shape) for stored in counted)}")
