"""Keras's HDF5 layout: a group of weights for each layer, beside the model's and the optimizer's configuration."""

import contextlib
import itertools
import json
import logging
import os
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np

from tf1compat.formats import files
from tf1compat.keras.engine import naming, state
from tf1compat.keras.optimizers.base import TFOptimizer
from tf1compat.keras.saving.text import encode_json
from tf1compat.keras.saving.weight_layouts import convert_weights

if TYPE_CHECKING:
    from tf1compat.keras.engine.model import Model

_MAX_ATTRIBUTE_BYTES = 64512  # HDF5 limits an object's header to 64 KiB.
_logger = logging.getLogger("tensorflow")


def import_h5py() -> ModuleType:
    """Return h5py, or raise an ImportError that says how to get it."""
    try:
        import h5py
    except ImportError as error:
        raise ImportError(
            "Keras's HDF5 files (.h5) need the package h5py: pip install h5py. If it has no build for this Python, "
            "use Python 3.14, or save a checkpoint with model.save_weights(path, save_format='tf')."
        ) from error
    return h5py


@contextlib.contextmanager
def _open_for_writing(target: Any) -> Iterator[Any]:
    """Yield an HDF5 group. A file replaces the one at its path only once it is complete."""
    h5py = import_h5py()
    if isinstance(target, h5py.Group):
        yield target
    elif hasattr(target, "write"):
        with h5py.File(target, "w") as file:
            yield file
    else:
        temporary = files.temporary_name(path := os.path.realpath(os.fsdecode(target)))
        try:
            with h5py.File(temporary, "w") as file:
                yield file
            os.replace(temporary, path)
        finally:
            files.remove_if_present(temporary)


@contextlib.contextmanager
def _open_for_reading(source: Any) -> Iterator[Any]:
    h5py = import_h5py()
    if isinstance(source, h5py.Group):
        yield source
        return
    try:
        file = h5py.File(source, "r")
    except OSError as error:
        raise OSError(f"Unable to open {source} as an HDF5 file: {error}") from None
    with file:
        yield file


def _decode(text: str | bytes) -> str:
    return text.decode() if isinstance(text, bytes) else text


def _write_names(group: Any, key: str, names: Sequence[str]) -> None:
    array = np.array([name.encode() for name in names], "S")
    if array.nbytes <= _MAX_ATTRIBUTE_BYTES:
        group.attrs[key] = array
        return
    chunk_length = max(_MAX_ATTRIBUTE_BYTES // array.itemsize, 1)
    for index, start in enumerate(range(0, len(array), chunk_length)):
        group.attrs[f"{key}{index}"] = array[start : start + chunk_length]


def _read_names(group: Any, key: str) -> list[str]:
    chunk_keys = itertools.takewhile(group.attrs.__contains__, (f"{key}{index}" for index in itertools.count()))
    return [_decode(name) for chunk in ([key] if key in group.attrs else chunk_keys) for name in group.attrs[chunk]]


def _write_values(group: Any, variables: Sequence[Any], values: Sequence[np.ndarray]) -> None:
    names: list[str] = []
    for variable in variables:  # Eager variables may share a name.
        names.append(f"{variable.name}_{len(names)}" if variable.name in names else variable.name)
    _write_names(group, "weight_names", names)
    for name, value in zip(names, values):
        group.create_dataset(name, data=value)


def _read_values(group: Any) -> list[np.ndarray]:
    names = _read_names(group, "weight_names")
    if missing := [name for name in names if name not in group]:
        raise ValueError(f"{group.file.filename} is damaged: the group {group.name} lacks the weights {missing}.")
    return [np.asarray(group[name]) for name in names]


def _list_layer_weights(layer: Any) -> list[Any]:
    return layer.trainable_weights + layer.non_trainable_weights


def _write_version(group: Any, version: str) -> None:
    group.attrs["backend"], group.attrs["keras_version"] = b"tensorflow", version.encode()


def write_weights(group: Any, layers: Sequence[Any], version: str = "2.2.4-tf") -> None:
    """Write a group for each layer."""
    _write_names(group, "layer_names", [layer.name for layer in layers])
    _write_version(group, version)
    weights = {layer.name: _list_layer_weights(layer) for layer in layers}
    values = iter(state.batch_get_value(itertools.chain(*weights.values())))
    for name, variables in weights.items():
        _write_values(group.require_group(name), variables, [next(values) for _ in variables])


def read_weights(group: Any, layers: Sequence[Any], by_name: bool = False, skip_mismatch: bool = False) -> None:
    """Set the layers' weights, by order or by name. Nothing is set until everything has been read and checked."""
    names = _read_names(group, "layer_names")
    if not names or not all(name in group for name in names):
        raise ValueError(f"{group.file.filename} holds no Keras weights, or is damaged: its layer_names are {names}.")
    if by_name:
        saved = set(names)
        pairs = [(layer.name, layer) for layer in layers if layer.name in saved]
    else:
        names = [name for name in names if _read_names(group[name], "weight_names")]
        layers = [layer for layer in layers if _list_layer_weights(layer)]
        if len(names) != len(layers):
            raise ValueError(
                f"You are trying to load a weight file containing {len(names)} layers "
                f"into a model with {len(layers)} layers."
            )
        pairs = list(zip(names, layers))
    assignments = []
    for name, layer in pairs:
        variables, values = _list_layer_weights(layer), convert_weights(layer, _read_values(group[name]))
        shapes, saved_shapes = [tuple(v.shape.as_list()) for v in variables], [value.shape for value in values]
        if shapes != saved_shapes:
            message = f'Layer "{layer.name}" has weights of shapes {shapes}, but the saved "{name}" has {saved_shapes}.'
            if not skip_mismatch:
                raise ValueError(message)
            _logger.warning("Skipping weights that do not match. %s", message)
        if len(variables) == len(values):
            assignments += [pair for pair, a, b in zip(zip(variables, values), shapes, saved_shapes) if a == b]
    state.batch_set_value(assignments)


def read_weights_by_name(group: Any, layers: Sequence[Any], skip_mismatch: bool = False) -> None:
    """Set the weights of the layers whose names are in the group."""
    read_weights(group, layers, True, skip_mismatch)


def save_weights(model: Model, target: Any) -> None:
    """Write a file of weights alone."""
    with _open_for_writing(target) as file:
        write_weights(file, model.layers, model._keras_version)


def load_weights(model: Model, source: Any, by_name: bool, skip_mismatch: bool) -> None:
    """Read the weights in a file of weights or of a whole model."""
    with _open_for_reading(source) as file:
        group = file["model_weights"] if "layer_names" not in file.attrs and "model_weights" in file else file
        read_weights(group, model.layers, by_name, skip_mismatch)


def save_model(model: Model, target: Any, include_optimizer: bool) -> None:
    """Write a model's configuration and weights, and how it was compiled."""
    config = encode_json(naming.serialize(model))
    with _open_for_writing(target) as file:
        _write_version(file, model._keras_version)
        file.attrs["model_config"] = config.encode()
        write_weights(file.create_group("model_weights"), model.layers, model._keras_version)
        if not include_optimizer or model._compilation is None:
            return
        if isinstance(model.optimizer, TFOptimizer):
            _logger.warning("A tf.train optimizer cannot be saved in HDF5: compile the model again after loading it.")
            return
        settings = vars(model._compilation.settings)
        keys = ("loss", "metrics", "weighted_metrics", "sample_weight_mode", "loss_weights")
        training_config = {key: settings[key] for key in keys} | {"optimizer_config": model.optimizer}
        file.attrs["training_config"] = encode_json(training_config | {"metrics": settings["metrics"] or []}).encode()
        if variables := model.optimizer.weights:
            _write_values(file.create_group("optimizer_weights"), variables, state.batch_get_value(variables))


def _resolve_nested(config: Any, resolve: Any) -> Any:
    if isinstance(config, list):
        return [_resolve_nested(item, resolve) for item in config]
    if isinstance(config, dict) and "class_name" not in config:
        return {key: _resolve_nested(item, resolve) for key, item in config.items()}
    return resolve(config) if isinstance(config, dict) else config


def _restore_compilation(model: Model, file: Any) -> None:
    config = json.loads(_decode(file.attrs["training_config"]))
    objective = model._objective_class
    model.compile(
        model._get_optimizer(config["optimizer_config"]),
        _resolve_nested(config["loss"], objective.get_loss),
        _resolve_nested(config.get("metrics"), objective.get_metric),
        config.get("loss_weights"),
        config.get("sample_weight_mode"),
        _resolve_nested(config.get("weighted_metrics"), objective.get_metric),
    )
    if "optimizer_weights" not in file:
        return
    try:
        if model._get_objective() is None:
            raise ValueError("the model has no input shape")
        model._make_train_function()
        model.optimizer.set_weights(_read_values(file["optimizer_weights"]))
    except ValueError as error:
        _logger.warning("The optimizer starts afresh, because its saved state does not fit: %s", error)


def load_model(model_class: type[Model], source: Any, custom_objects: Any, should_compile: bool) -> Model:
    """Return the model in a file, compiled as it was saved."""
    with _open_for_reading(source) as file, naming.custom_object_scope(custom_objects or {}):
        if "model_config" not in file.attrs:
            raise ValueError(f"No model found in {source}. For a file of weights alone, use model.load_weights.")
        model = model_class._deserialize_layer(json.loads(_decode(file.attrs["model_config"])), None)
        read_weights(file["model_weights"], model.layers)
        if should_compile and "training_config" in file.attrs:
            _restore_compilation(model, file)
        return model
