"""`tf.saved_model.loader`: brings a SavedModel into a session."""

import os
from collections.abc import Iterable
from typing import Any

from tf1compat.formats import messages
from tf1compat.formats.files import to_local_path
from tf1compat.formats.message_file import read_message
from tf1compat.ops.serialization.node_names import prepend_name_scope
from tf1compat.saved_model import constants
from tf1compat.train.saving.meta_graph_import import import_meta_graph


def _model_file(export_dir: Any) -> str | None:
    names = (constants.SAVED_MODEL_FILENAME_PB, constants.SAVED_MODEL_FILENAME_PBTXT)
    return next(filter(os.path.isfile, (os.path.join(to_local_path(export_dir), name) for name in names)), None)


def maybe_saved_model_directory(export_dir: Any) -> bool:
    """Tell whether a directory holds a SavedModel's main file."""
    return _model_file(export_dir) is not None


def parse_saved_model(export_dir: Any) -> Any:
    """Return the SavedModel message in a directory."""
    path = _model_file(export_dir)
    if path is None:
        raise OSError(f"There is no saved_model.pb or saved_model.pbtxt in {os.fsdecode(export_dir)}")
    return read_message(path, messages.SavedModel)


def get_meta_graph_def(export_dir: Any, tags: str | Iterable[str]) -> Any:
    """Return the MetaGraphDef that has just these tags; a string lists them between commas."""
    wanted = set(tags.split(",") if isinstance(tags, str) else tags)
    meta_graphs = parse_saved_model(export_dir).meta_graphs
    for meta_graph in meta_graphs:
        if set(meta_graph.meta_info_def.tags) == wanted:
            return meta_graph
    present = [list(meta_graph.meta_info_def.tags) for meta_graph in meta_graphs]
    raise RuntimeError(f"No meta graph in this SavedModel has the tags {sorted(wanted)}. There are: {present}")


def _asset_feeds(meta_graph: Any, directory: str) -> dict[str, str]:
    assets = list(meta_graph.asset_file_def)
    if not assets and constants.ASSETS_KEY in meta_graph.collection_def:
        packed = meta_graph.collection_def[constants.ASSETS_KEY].any_list.value
        assets = [messages.AssetFileDef.FromString(item.value) for item in packed]
    return {a.tensor_info.name: os.path.join(directory, constants.ASSETS_DIRECTORY, a.filename) for a in assets}


def _main_op_name(meta_graph: Any) -> str | None:
    key = constants.INIT_OP_SIGNATURE_KEY
    if key in meta_graph.signature_def:
        return meta_graph.signature_def[key].outputs[key].name
    for key in (constants.MAIN_OP_KEY, constants.LEGACY_INIT_OP_KEY):
        if key in meta_graph.collection_def:
            names = meta_graph.collection_def[key].node_list.value
            if len(names) != 1:
                raise RuntimeError(f"A SavedModel has one main op, and this one lists {list(names)}")
            return names[0]
    return None


def load(sess: Any, tags: Any, export_dir: Any, import_scope: str | None = None, **saver_kwargs: Any) -> Any:
    """Import the meta graph with these tags, restore its variables, run its main op, and return it."""
    directory = os.fsdecode(export_dir)
    meta_graph = get_meta_graph_def(directory, tags)
    with sess.graph.as_default():
        scope = sess.graph.unique_name(import_scope or "", mark_as_used=False)
        saver = import_meta_graph(meta_graph, import_scope=import_scope, **saver_kwargs)
    if saver is not None:
        saver.restore(sess, os.path.join(directory, constants.VARIABLES_DIRECTORY, constants.VARIABLES_FILENAME))
    if main_op := _main_op_name(meta_graph):
        feeds = {prepend_name_scope(name, scope): path for name, path in _asset_feeds(meta_graph, directory).items()}
        sess.run(prepend_name_scope(main_op, scope), feeds)
    return meta_graph
