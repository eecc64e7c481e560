"""A Keras model as a SavedModel: a serving graph, an object checkpoint, and the configuration as an asset."""

import os
import shutil
from pathlib import Path
from typing import Any

from tf1compat import ops, saved_model
from tf1compat.formats import files
from tf1compat.graph.graphs import Graph
from tf1compat.keras import models
from tf1compat.keras.engine import naming, state
from tf1compat.train.saving import object_graph
from tf1compat.train.saving.saver import Saver

_CONFIG_PATH = "assets/saved_model.json"
_VARIABLES_PREFIX = "variables/variables"


def export_saved_model(
    model: models.Model,
    saved_model_path: Any,
    custom_objects: Any = None,
    as_text: bool = False,
    input_signature: Any = None,
    serving_only: bool = False,
) -> None:
    """Write a SavedModel with the tag "serve", for TensorFlow Serving and for `load_from_saved_model`."""
    if input_signature is not None:
        raise NotImplementedError("export_saved_model does not support `input_signature`.")
    config, values, path = model.to_json(), model.get_weights(), os.fspath(saved_model_path).rstrip(os.sep)
    temporary = files.temporary_name(path)
    try:
        with Graph().as_default(), naming.custom_object_scope(custom_objects or {}):
            state.set_learning_phase(0)
            clone = models.clone_model(model)
            clone.set_weights(values)
            signature = saved_model.predict_signature_def(
                dict(zip(clone.input_names, clone.inputs)), dict(zip(clone.output_names, clone.outputs))
            )
            variables = object_graph.describe_objects(clone)[1]
            builder = saved_model.Builder(temporary)
            builder.add_meta_graph_and_variables(
                state.get_session(),
                [saved_model.SERVING],
                {saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY: signature},
                main_op=ops.tables_initializer(),
                saver=Saver(variables),
            )
            builder.save(as_text)
            clone.save_weights(os.path.join(temporary, _VARIABLES_PREFIX), save_format="tf")
        Path(temporary, _CONFIG_PATH).parent.mkdir(exist_ok=True)
        Path(temporary, _CONFIG_PATH).write_text(config, encoding="utf-8")
        if os.path.isdir(path) and os.listdir(path):
            shutil.copytree(temporary, path, dirs_exist_ok=True)
        else:
            os.replace(temporary, path)
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def load_from_saved_model(saved_model_path: Any, custom_objects: Any = None) -> Any:
    """Return the uncompiled model that `export_saved_model` wrote."""
    config_path = Path(saved_model_path, _CONFIG_PATH)
    if not config_path.is_file():
        raise OSError(f"{saved_model_path} has no {_CONFIG_PATH}, so it does not describe a Keras model.")
    model = models.model_from_json(config_path.read_bytes(), custom_objects)
    model.load_weights(os.path.join(saved_model_path, _VARIABLES_PREFIX))
    return model
