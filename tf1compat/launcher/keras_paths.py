"""The module paths of Keras, which `keras` and `tensorflow.python.keras` share, and where their names live here."""

_K, _STANDALONE, _UTILS = "tf.keras", "tf.standalone_keras", "tf.internals.keras.utils"
_ARCHITECTURES = (
    "densenet imagenet_utils inception_resnet_v2 inception_v3 mobilenet mobilenet_v2 nasnet resnet resnet50 resnet_v2"
    " vgg16 vgg19 xception"
)
_ENGINE = f"{_K}.engine {_K}.models {_K}.engine.network {_K}.utils {_UTILS}.generic_utils"
# A package, its modules ("." is the package itself), their sources in tf.keras, and those that standalone Keras adds.
_ROWS = [
    ("", ".", _K, "models"),
    ("", "activations constraints regularizers preprocessing wrappers datasets", f"{_K}.{{}}", ""),
    ("", "initializers optimizers losses applications", f"{_K}.{{}}", "{}"),
    ("", "objectives", f"{_K}.losses", "losses"),
    ("", "metrics", f"{_K}.metrics", "losses"),
    ("", "callbacks", f"{_K}.callbacks {_K}.utils", "reporting"),
    ("", "models", f"{_K}.models", "models"),
    ("backend", ". common tensorflow_backend", f"{_K}.backend", "backend"),
    (
        "layers",
        ". advanced_activations convolutional convolutional_recurrent core cudnn_recurrent embeddings local merge"
        " noise normalization pooling recurrent serialization wrappers",
        f"{_K}.layers",
        "layers",
    ),
    ("engine", ". base_layer input_layer input_spec network sequential topology training", _ENGINE, "models layers"),
    ("engine", "saving", f"{_K}.models {_K}.saving.hdf5", "models"),
    ("engine", "training_utils", f"{_K}.training.arrays {_UTILS}.generic_utils", ""),
    ("saving", ". hdf5_format", f"{_K}.models {_K}.saving.hdf5", "models"),
    (
        "utils",
        ". data_utils io_utils layer_utils multi_gpu_utils np_utils training_utils vis_utils",
        f"{_K}.utils",
        "reporting",
    ),
    ("utils", "generic_utils", f"{_UTILS}.generic_utils {_K}.utils", "reporting"),
    ("utils", "conv_utils tf_utils", f"{_UTILS}.{{}}", ""),
    ("utils", "losses_utils", f"{_K}.losses", ""),
    ("legacy", ". layers", "", "layers"),
    ("legacy", "interfaces", "", "legacy_arguments"),
    ("applications", _ARCHITECTURES, f"{_K}.applications.{{}} {_K}.applications.imagenet_utils", "applications"),
    ("applications", "mobilenetv2", f"{_K}.applications.mobilenet_v2", "applications"),
]
_TENSORFLOW_ONLY_ROWS = [
    (
        "optimizer_v2",
        ". adadelta adagrad adam adamax ftrl gradient_descent nadam optimizer_v2 rmsprop",
        f"{_K}.optimizers",
        "",
    ),
    ("optimizer_v2", "learning_rate_schedule", f"{_K}.optimizers.schedules", ""),
]
_HDF5_RENAMES = {
    "load_weights_from_hdf5_group": f"{_K}.saving.hdf5.read_weights",
    "load_weights_from_hdf5_group_by_name": f"{_K}.saving.hdf5.read_weights_by_name",
    "save_weights_to_hdf5_group": f"{_K}.saving.hdf5.write_weights",
}
_ENGINE_RENAMES = _HDF5_RENAMES | {"Node": f"{_K}.engine.calls.Call"}
# Keras's modules import these, and programs get them from `import *`.
_INCIDENTAL_NAMES = {"K": "keras.backend", "np": "numpy"}
_STANDALONE_RENAMES = {
    "backend": {"tf": "tf", "np": "numpy", "moving_averages": "tensorflow.python.training.moving_averages"}
    | {name: f"tensorflow.python.ops.{name}" for name in ("control_flow_ops", "functional_ops", "tensor_array_ops")},
    "layers": _INCIDENTAL_NAMES
    | {name: f"keras.{name}" for name in ("activations", "constraints", "initializers", "regularizers")},
    "callbacks": _INCIDENTAL_NAMES,
    "optimizers": _INCIDENTAL_NAMES,
    "losses": _INCIDENTAL_NAMES,
    "metrics": {"get": f"{_STANDALONE}.models.get_metric"},
    "engine": _ENGINE_RENAMES
    | {"Container": f"{_STANDALONE}.models.Network", "Network": f"{_STANDALONE}.models.Network"},
}
type ModuleTable = dict[str, tuple[list[str], dict[str, str]]]  # sources and renames, by path below the package


def list_keras_modules(is_standalone: bool) -> ModuleTable:
    """Return the modules of `keras`, or of `tensorflow.python.keras`."""
    table: ModuleTable = {}
    for package, modules, sources, overrides in _ROWS + ([] if is_standalone else _TENSORFLOW_ONLY_ROWS):
        for module in modules.split():
            path = package if module == "." else f"{package}.{module}".lstrip(".")
            # tensorflow.python.keras.optimizers holds the older optimizers too.
            has_overrides = is_standalone or path == "optimizers"
            names = [f"{_STANDALONE}.{name}" for name in overrides.split() if has_overrides] + sources.split()
            top_level = path.partition(".")[0]
            renames = _ENGINE_RENAMES if top_level in ("engine", "saving") else {}
            renames = _STANDALONE_RENAMES.get(top_level, renames) if is_standalone else renames
            table[path] = [name.format(module) for name in names], renames
    return table
