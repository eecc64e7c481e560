"""TensorFlow's private module paths, and where their names live here.

A private module takes a name from the first of these that has it:

1. `_RENAMES` and the renames in `private_modules.tsv`, which is recorded from TF 1.15;
2. its file under `internals/`, for names that TensorFlow has nowhere else;
3. the namespaces in `_ROWS`, and then those in `private_modules.tsv`.

A row of `_ROWS` gives a package, some of its modules, and namespaces. It is needed only for what the recording lacks:
messages, constants, and names that a module imports from others. A module called `.` is the package itself. `gen_*`
modules and `training_ops` also serve every op type, in snake case, as do the `_ops` modules that imported them whole.
"""

import collections
import dataclasses
from pathlib import Path

from tf1compat.launcher.keras_paths import list_keras_modules

_MESSAGES = "tf.formats.messages"
_SAVING = "tf.train.saving"
_PARALLEL_FOR = "tf.internals.ops.parallel_for"
_TPU_MODULES = (
    "async_checkpoint bfloat16 device_assignment functional topology tpu tpu_config tpu_estimator tpu_feed tpu_function"
    " tpu_optimizer training_loop"
)
_COLUMN_CLASSES = " ".join(f"tf.feature_column.{name}" for name in ("categorical", "encodings", "numeric"))
_CELLS = "tf.nn.rnn_cell tf.contrib.rnn"

_ROWS = [
    ("core.example", "example_pb2 feature_pb2", _MESSAGES),
    (
        "core.framework",
        "attr_value_pb2 function_pb2 graph_pb2 node_def_pb2 op_def_pb2 step_stats_pb2 summary_pb2"
        " tensor_pb2 tensor_shape_pb2 types_pb2 variable_pb2 versions_pb2",
        _MESSAGES,
    ),
    (
        "core.protobuf",
        "cluster_pb2 config_pb2 meta_graph_pb2 queue_runner_pb2 rewriter_config_pb2 saved_model_pb2"
        " named_tensor_pb2 saver_pb2 tensorflow_server_pb2",
        f"tf {_MESSAGES}",
    ),
    ("core.lib.core", "error_codes_pb2", _MESSAGES),
    ("core.util", "event_pb2", _MESSAGES),
    ("python", ".", "tf"),
    ("python", "pywrap_tensorflow", "tf.train"),
    ("python.client", "session", "tf"),
    ("python.client", "device_lib", "tf.runtime.devices"),
    ("python.ops", "nccl_ops", "tf.contrib.nccl"),
    ("python.training", "device_setter", "tf.train.cluster.device_setting"),
    ("python.data", ".", "tf.data"),
    ("python.data.ops", "dataset_ops iterator_ops readers", "tf.data"),
    ("python.data.experimental", ".", "tf.data.experimental"),
    ("python.data.experimental.ops", "batching grouping interleave_ops shuffle_ops", "tf.data.experimental"),
    ("python.data.util", "nest", "tf.graph.nest"),
    ("python", "tf2", ""),
    ("python.eager", "backprop", "tf.ops.autodiff.function_gradients tf"),
    ("python.eager", "context", "tf.eager.context tf"),
    ("python.eager", "def_function function", "tf.ops.functions.tracing"),
    ("python.eager", "tape", "tf.eager.recording"),
    ("python.compat", "v2_compat", "tf"),
    ("python.ops.ragged", "ragged_tensor", "tf.ragged.tensor tf.ragged.specs"),
    ("python.ops.ragged", "ragged_tensor_value", "tf.ragged.values"),
    (
        "python.ops.ragged",
        "ragged_array_ops ragged_concat_ops ragged_squeeze_op ragged_where_op",
        "tf.ragged.arrays tf",
    ),
    ("python.ops.ragged", "ragged_batch_gather_ops ragged_gather_ops", "tf.ragged.indexing"),
    ("python.ops.ragged", ". ragged_factory_ops ragged_functional_ops ragged_math_ops segment_id_ops", "tf.ragged tf"),
    ("python.ops.ragged", "ragged_string_ops", "tf.strings"),
    ("python.autograph", ".", "tf.autograph tf.autograph.experimental"),
    ("python.autograph.impl", "api", "tf.autograph tf.autograph.experimental"),
    ("contrib.eager.python", "tfe datasets network saver", "tf.contrib.eager"),
    ("contrib.eager.python", "metrics metrics_impl", "tf.contrib.eager.metrics"),
    (
        "python.estimator",
        "canned estimator estimator_lib exporter model_fn run_config training",
        "tf.estimator",
    ),
    ("python.estimator.export", "export export_lib export_output", "tf.estimator.export"),
    ("python.estimator.inputs", "numpy_io pandas_io", "tf.estimator.inputs"),
    ("python.feature_column", "feature_column", "tf.feature_column"),
    ("python.feature_column", "feature_column_lib feature_column_v2", f"tf.feature_column {_COLUMN_CLASSES}"),
    (
        "python.framework",
        "constant_op device device_spec dtypes function importer load_library ops random_seed sparse_tensor"
        " tensor_spec tensor_util",
        "tf",
    ),
    ("python.framework", "tensor_shape", "tf.graph.shapes"),
    ("python.framework", "errors errors_impl", "tf.errors"),
    ("python.framework", "graph_util graph_util_impl", "tf.graph_util"),
    ("python.framework", "graph_io", "tf.train"),
    ("python.framework", "meta_graph", f"{_SAVING}.meta_graph_export {_SAVING}.meta_graph_import"),
    ("python.framework", "smart_cond", "tf.contrib.framework"),
    ("python.framework", "test_util", "tf.test"),
    ("python.layers", "base convolutional core layers normalization pooling", "tf.layers"),
    ("python.layers", "utils", "tf.contrib.layers.utils"),
    ("python.lib.io", "file_io", "tf.io.gfile"),
    ("python.lib.io", "python_io tf_record", "tf.python_io"),
    (
        "python.ops",
        "array_ops check_ops clip_ops confusion_matrix control_flow_ops control_flow_util custom_gradient"
        " data_flow_ops functional_ops gradients_impl histogram_ops io_ops logging_ops manip_ops"
        " map_fn numerics parsing_ops partitioned_variables resource_variable_ops script_ops"
        " sort_ops special_math_ops standard_ops state_ops template tensor_array_ops variable_scope variables"
        " gen_array_ops gen_control_flow_ops gen_data_flow_ops gen_io_ops gen_logging_ops gen_parsing_ops"
        " gen_random_ops gen_resource_variable_ops gen_sparse_ops gen_state_ops gen_string_ops",
        "tf",
    ),
    ("python.ops", "array_grad control_flow_grad data_flow_grad math_grad nn_grad", "tf.internals.ops.math_grad"),
    ("python.ops", "math_ops gen_math_ops", "tf tf.math"),
    ("python.ops", "linalg_ops gen_linalg_ops", "tf tf.linalg"),
    ("python.ops", "sparse_ops", "tf tf.sparse"),
    ("python.ops", "string_ops", "tf tf.strings"),
    ("python.ops", "init_ops", "tf.ops.random.initializers tf tf.initializers"),
    ("python.ops", "random_ops", "tf tf.random tf.ops.random.draws"),
    ("python.ops", "summary_ops_v2", "tf.contrib.summary"),
    ("python.ops", "candidate_sampling_ops ctc_ops embedding_ops nn nn_impl nn_ops rnn gen_nn_ops", "tf.nn"),
    ("python.ops", "rnn_cell rnn_cell_impl", _CELLS),
    ("python.ops.linalg", "linalg", "tf.linalg"),
    ("python.ops", "image_ops image_ops_impl gen_image_ops", "tf.image"),
    ("python.ops", "gen_audio_ops", "tf.audio"),
    ("contrib.framework.python.ops", "audio_ops", "tf.audio.sounds"),
    ("python.ops", "lookup_ops", "tf.lookup.vocabularies tf.contrib.lookup tf.lookup tf"),
    ("python.ops", "metrics metrics_impl", "tf.metrics tf.metrics.accumulators"),
    ("python.ops", "weights_broadcast_ops", "tf.losses.weighting"),
    ("python.ops", "bitwise_ops gen_bitwise_ops", "tf.bitwise"),
    ("python.ops", "sets", "tf.sets"),
    ("python.ops", "spectral_ops", "tf.spectral"),
    ("python.ops", "gen_nccl_ops", "tf.contrib.nccl"),
    ("python.ops", "data_flow_ops", "tf.contrib.staging tf.contrib.framework"),
    # tensorflow/benchmarks imports these, and uses them only with several hosts or GPUs. They are empty.
    ("python", "distribute.all_reduce ops.collective_ops", ""),
    ("contrib.image.python.ops", "distort_image_ops", "tf.contrib.image.yiq"),
    ("python.compiler.xla", "xla jit", "tf.xla.experimental"),
    ("python.ops.parallel_for", ".", f"{_PARALLEL_FOR}.control_flow_ops {_PARALLEL_FOR}.gradients"),
    # TensorFlow Probability imports the passes of TF's source converter for an experimental feature. They are empty.
    ("python.autograph.converters", "break_statements continue_statements return_statements", ""),
    ("python.autograph.core", "converter naming", ""),
    ("python.autograph.pyct", "anno common_transformers.anf compiler inspect_utils parser qual_names templates", ""),
    *(
        (package, _TPU_MODULES, "tf.contrib.tpu tf.tpu.unsupported")
        for package in ("python.tpu", "contrib.tpu.python.tpu")
    ),
    *((package, "tpu_ops", "tf.tpu.unsupported") for package in ("python.tpu.ops", "contrib.tpu.python.ops")),
    ("python.training.experimental", "loss_scale", "tf.train.experimental.loss_scale"),
    (
        "python.ops.distributions",
        "bernoulli categorical distribution kullback_leibler normal",
        "tf.distributions",
    ),
    ("python.ops.losses", ". losses losses_impl util", "tf.losses"),
    ("python.platform", "app", "tf.app"),
    ("python.platform", "flags", "tf.flags"),
    ("python.platform", "gfile", "tf.gfile"),
    ("python.platform", "googletest test", "tf.test"),
    ("python.platform", "resource_loader", "tf.resource_loader"),
    ("python.platform", "tf_logging", "tf.logging"),
    ("python.saved_model", "builder builder_impl", "tf.saved_model.builder"),
    ("python.saved_model", "constants", "tf.saved_model.constants"),
    ("python.saved_model", "loader loader_impl", "tf.saved_model.loader"),
    ("python.saved_model", "main_op", "tf.saved_model.main_op"),
    ("python.saved_model", "signature_constants", "tf.saved_model.signature_constants"),
    (
        "python.saved_model",
        "signature_def_utils signature_def_utils_impl",
        "tf.saved_model.signature_def_utils",
    ),
    ("python.saved_model", "simple_save", "tf.saved_model"),
    ("python.saved_model", "tag_constants", "tf.saved_model.tag_constants"),
    ("python.saved_model", "utils utils_impl", "tf.saved_model.utils"),
    ("python.summary", "summary", "tf.summary"),
    ("python.summary", "summary_iterator", "tf.train"),
    ("python.summary.writer", "writer writer_cache", "tf.summary"),
    (
        "python.training",
        "adadelta adagrad adam basic_session_run_hooks checkpoint_management checkpoint_utils coordinator"
        " ftrl gradient_descent input learning_rate_decay momentum monitored_session"
        " queue_runner queue_runner_impl rmsprop server_lib session_manager"
        " session_run_hook summary_io supervisor sync_replicas_optimizer training training_ops"
        " warm_starting_util",
        "tf.train",
    ),
    *(
        ("python.training", name, f"tf.train.optimizers.{name} tf.train")
        for name in ("moving_averages", "optimizer", "slot_creator", "training_util")
    ),
    ("python.training", "evaluation", "tf.train.loops.evaluation"),
    ("python.training", "saver", f"tf.train {_SAVING}.saveables"),
    ("python.training.saving", "saveable_object saveable_object_util", f"{_SAVING}.saveables"),
    ("python.tools", "freeze_graph inspect_checkpoint optimize_for_inference_lib", "tf.graph_util.tools"),
    ("python.tools", "saved_model_utils", "tf.saved_model.loader"),
    ("python.tools", "strip_unused_lib", "tf.graph_util.pruning"),
    ("python.training", "checkpoint_state_pb2", _MESSAGES),
    ("python.util", "compat", "tf.compat"),
    ("python.util", "nest", "tf.graph.nest"),
    ("python.util", "deprecation", "tf.contrib.framework.deprecation"),
    ("python.util", "tf_contextlib", "contextlib"),
    ("python.util", "tf_inspect", "inspect"),
    ("contrib.crf.python.ops", "crf", "tf.contrib.crf"),
    ("contrib.cudnn_rnn.python.layers", ". cudnn_rnn", "tf.contrib.cudnn_rnn"),
    ("contrib.cudnn_rnn.python.ops", "cudnn_rnn_ops", "tf.contrib.cudnn_rnn.compatible"),
    ("contrib.data.python.ops", "batching grouping interleave_ops shuffle_ops", "tf.contrib.data"),
    ("contrib.distributions.python.ops", ".", "tf.contrib.distributions"),
    ("contrib.framework.python.framework", ". checkpoint_utils tensor_util", "tf.contrib.framework"),
    ("contrib.framework.python.ops", ". arg_scope ops variables", "tf.contrib.framework"),
    (
        "contrib.layers.python.layers",
        ". embedding_ops encoders initializers layers normalization optimizers regularizers summaries",
        "tf.contrib.layers",
    ),
    ("contrib.layers.python.layers", "utils", "tf.contrib.layers.utils tf.contrib.layers"),
    ("contrib.learn.python.learn", ".", "tf.contrib.learn"),
    ("contrib.learn.python.learn.preprocessing", ". categorical_vocabulary text", "tf.contrib.learn.preprocessing"),
    ("contrib.learn.python.learn.estimators", "estimator model_fn run_config", "tf.contrib.learn"),
    *(
        row
        for package in ("contrib.learn.datasets", "contrib.learn.python.learn.datasets")
        for row in [
            (package, ". base", "tf.examples.datasets"),
            (package, "mnist", "tf.examples.tutorials.mnist.input_data"),
        ]
    ),
    *(("contrib.learn.python.learn", name, f"tf.contrib.learn.{name}") for name in ("learn_runner", "monitors")),
    *(
        (package, ". input_fn_utils saved_model_export_utils", "tf.contrib.learn.exporting")
        for package in ("contrib.learn.utils", "contrib.learn.python.learn.utils")
    ),
    *(
        ("contrib.quantize.python", name, f"tf.contrib.quantize.{name}")
        for name in ("fold_batch_norms", "graph_matcher", "quant_ops")
    ),
    ("contrib.legacy_seq2seq.python.ops", "seq2seq", "tf.contrib.legacy_seq2seq"),
    ("contrib.losses.python.losses", ". loss_ops", "tf.contrib.losses"),
    ("contrib.metrics.python.ops", "metric_ops", "tf.contrib.metrics"),
    ("contrib.metrics.python.ops", "set_ops", "tf.sets"),
    ("contrib.opt.python.training", "external_optimizer weight_decay_optimizers", "tf.contrib.opt"),
    (
        "contrib.rnn.python.ops",
        "core_rnn core_rnn_cell core_rnn_cell_impl gru_ops lstm_ops rnn rnn_cell",
        _CELLS,
    ),
    (
        "contrib.seq2seq.python.ops",
        "attention_wrapper basic_decoder beam_search_decoder beam_search_ops decoder helper loss",
        "tf.contrib.seq2seq",
    ),
    ("contrib.signal.python.ops", "mel_ops shape_ops spectral_ops window_ops", "tf.signal"),
    ("contrib.training.python.training", "bucket_ops evaluation hparam training", "tf.contrib.training"),
]

# Private packages that are a public one under another name, submodules and all.
_ALIASES = {
    "python.ops": {"gradients": "tf.ops.autodiff.entry_points"},
    "contrib.slim.python": {"slim": "tf.contrib.slim"},
}

# Names that have no public spelling, or another one.
_RENAMES = {
    "python.data.ops.dataset_ops": {"DatasetV1": "tf.data.Dataset", "DatasetV2": "tf.data.Dataset"},
    "python.framework.function": {"Defun": "tf.ops.functions.functions.Defun"},
    "python.framework.random_seed": {"set_seed": "tf.set_random_seed"},
    "python.framework.test_util": {"TensorFlowTestCase": "tf.test.TestCase"},
    "python.framework.type_spec": {"BatchableTypeSpec": "tf.TypeSpec"},
    "python.ops.string_ops": {"string_split_v2": "tf.strings.split"},
    "python.ops.cond_v2": {"cond_v2": "tf.compat.v2.cond"},
    "python.framework.errors_impl": {"OperatorNotAllowedInGraphError": "tf.graph.nodes.OperatorNotAllowedInGraphError"},
    "python.framework.ops": {"IndexedSlicesValue": "tf.graph.composites.IndexedSlicesValue"},
    "python.ops.array_ops": {"batch_gather_nd": "tf.ops.arrays.gathering.batch_gather_nd"},
    "python.ops.init_ops": {
        "_compute_fans": "tf.ops.random.initializers.compute_fans",
        "identity_initializer": "tf.initializers.identity",
        **{
            f"convolutional_{kind}": f"tf.contrib.framework.convolutional_{kind}"
            for kind in ("delta_orthogonal", "orthogonal_1d", "orthogonal_2d", "orthogonal_3d")
        },
    },
    **{
        f"python.ops.{module}": {
            "ResizeMethod": "tf.compat.v2.image.ResizeMethod",
            "ResizeMethodV1": "tf.image.ResizeMethod",
            "extract_glimpse_v2": "tf.compat.v2.image.extract_glimpse",
            "resize_image_with_pad_v2": "tf.compat.v2.image.resize_with_pad",
            "resize_images_v2": "tf.compat.v2.image.resize",
        }
        for module in ("image_ops", "image_ops_impl")
    },
    "python.ops.parsing_ops": {"decode_raw": "tf.compat.v2.io.decode_raw"},
    "python.ops.nn_impl": {"_compute_sampled_logits": "tf.nn.feedforward.sampled_losses.compute_sampled_logits"},
    "python.ops.rnn": {"rnn_cell_impl": "tf.python.ops.rnn_cell_impl"},
    "python.training.monitored_session": {"_HookedSession": "tf.train.loops.session_wrappers.HookedSession"},
    "python.training.evaluation": {
        f"_{name}": f"tf.train.loops.evaluation.{name}"
        for name in ("StopAfterNEvalsHook", "evaluate_once", "get_or_create_eval_step")
    },
    **{
        path: {
            "_concat": "tf.nn.recurrent.cell_base.batch_shape",
            "_zero_state_tensors": "tf.nn.recurrent.cell_base.zero_state_tensors",
            "assert_like_rnncell": "tf.nn.recurrent.cell_base.assert_like_rnncell",
        }
        for path in ("python.ops.rnn_cell", "python.ops.rnn_cell_impl", "contrib.rnn.python.ops.core_rnn_cell")
    },
    "python.ops.variables": {
        "PartitionedVariable": "tf.ops.variable_scopes.partitions.PartitionedVariable",
        "RefVariable": "tf.ops.variables.variables.RefVariable",
        "Variable": "tf.ops.variables.variable_v2.VariableV2",
        "VariableV1": "tf.Variable",
    },
    "python.ops.confusion_matrix": {"remove_squeezable_dimensions": "tf.losses.weighting.remove_squeezable_dimensions"},
    "python.framework.device_spec": {"DeviceSpecV1": "tf.DeviceSpec"},
    "python.framework.dtypes": {
        f"{name}_ref": f"tf.{name}._as_ref" for name in ("bool", "float16", "float32", "float64", "int32", "int64")
    },
    "python.layers.convolutional": {
        name.replace("Conv", "Convolution"): f"tf.layers.{name}"
        for name in ["Conv1D", "Conv2D", "Conv3D", "Conv2DTranspose", "Conv3DTranspose", "SeparableConv2D"]
    },
    "python.tf2": {"enabled": "tf.ops.core.modes.is_v2_behavior_enabled"},
    "python.eager.backprop": {
        "implicit_grad": "tf.contrib.eager.implicit_gradients",
        "implicit_val_and_grad": "tf.contrib.eager.implicit_value_and_gradients",
        "val_and_grad_function": "tf.contrib.eager.value_and_gradients_function",
    },
    "python.eager.tape": {"stop_recording": "tf.eager.recording.record_only_on"},
    "python.ops.variable_scope": {"EagerVariableStore": "tf.contrib.eager.EagerVariableStore"},
}


@dataclasses.dataclass
class PrivateModule:
    """Where the names of one private module come from. All values are dotted paths."""

    renames: dict[str, str] = dataclasses.field(default_factory=dict)
    sources: list[str] = dataclasses.field(default_factory=list)


def load_private_modules() -> dict[str, PrivateModule]:
    """Return every private module and package, by its full name under tf1compat."""
    table: dict[str, PrivateModule] = collections.defaultdict(PrivateModule)
    internals = Path(__file__).parent.parent / "internals"
    for file in internals.rglob("[!_]*.py"):
        path = ".".join(file.relative_to(internals).with_suffix("").parts)
        table[f"python.{path}"].sources.append(f"tf.internals.{path}")
    for package, modules, namespaces in _ROWS:
        for module in modules.split():
            table[package if module == "." else f"{package}.{module}"].sources += namespaces.split()
    for line in Path(__file__).with_name("private_modules.tsv").read_text(encoding="utf-8").splitlines():
        path, namespaces, pairs = [*line.split("\t"), "", ""][:3]
        table[path].sources += namespaces.split()
        table[path].renames |= dict(pair.split("=") for pair in pairs.split())
    for path, (sources, renames) in list_keras_modules(is_standalone=False).items():
        table[f"python.keras.{path}".rstrip(".")] = PrivateModule(renames, sources)
    for path, renames in (_RENAMES | _ALIASES).items():
        table[path].renames |= renames
    for path in list(table):
        while "python" in path or path.startswith("core"):
            table.setdefault(path, PrivateModule())
            path = path.rpartition(".")[0]
    return {f"tf1compat.{path}": module for path, module in table.items()}
