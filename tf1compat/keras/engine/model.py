"""`Model`: a network that can be compiled, trained, evaluated and saved."""

import contextlib
import functools
import math
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from tf1compat.graph.defaults import control_dependencies, name_scope
from tf1compat.keras import optimizers
from tf1compat.keras.backend.functions import Function
from tf1compat.keras.callbacks.base import Callback, History
from tf1compat.keras.callbacks.progress import ProgbarLogger
from tf1compat.keras.engine import state
from tf1compat.keras.engine.base_layer import call_parameters
from tf1compat.keras.engine.calls import get_call, unwrap_convertible
from tf1compat.keras.engine.network import unwrap_single
from tf1compat.keras.engine.savable import SavableNetwork
from tf1compat.keras.engine.variants import arguments
from tf1compat.keras.engine.weights import deduplicate
from tf1compat.keras.training import arrays, loops, sources
from tf1compat.keras.training.objective import CompileSettings, Objective
from tf1compat.keras.training.sources import BatchSource, Feed, WorkerOptions


class _Compilation:
    """What `compile` fixes. It is no list or dict, so its variables and metrics do not count as the model's."""

    def __init__(self, settings: CompileSettings) -> None:
        self.settings = settings
        self.objective: Objective | None = None  # None until the model has inputs
        self.trainable_weights: list[Any] = []
        self.updates: list[Any] = []
        self.training_updates: list[Any] | None = None
        self.resetting_functions: dict[str, Function] = {}


class Model(SavableNetwork):
    """Layers joined by a subclass's `call`, or by the route from `inputs` to `outputs`."""

    optimizer: Any = None
    stop_training = False
    history: Any = None
    train_function: Any = None
    test_function: Any = None
    predict_function: Any = None
    metrics_names: Any = ()
    run_eagerly = False
    _compilation: _Compilation | None = None
    _has_metric_state = False  # whether a step has run since the metrics were reset
    _input_layout: tuple[Any, ...] | None = None

    # Where standalone Keras differs

    _objective_class = Objective
    _compounds_shuffles = False
    _create_logs: Any = dict
    _get_optimizer = staticmethod(optimizers.get)

    def _add_progress_logger(self, callbacks: list[Callback], count_mode: str) -> None:
        callbacks.append(ProgbarLogger(count_mode, self._list_stateful_metric_names()))

    def _weighs_test_steps(self, source: BatchSource) -> bool:
        return source.sample_count is not None

    def _describe_validation_data(self, source: BatchSource | None) -> Any:
        return None

    def _list_layer_updates(self) -> list[Any]:
        return self._require_compilation().updates

    # Compiling

    def compile(
        self,
        optimizer: Any = "rmsprop",
        loss: Any = None,
        metrics: Any = None,
        loss_weights: Any = None,
        sample_weight_mode: Any = None,
        weighted_metrics: Any = None,
        target_tensors: Any = None,
        distribute: Any = None,
        **kwargs: Any,
    ) -> None:
        """Choose the optimizer, losses and metrics, and fix which weights are trained."""
        if distribute is not None:
            raise NotImplementedError("Model.compile does not support `distribute`.")
        if kwargs.pop("run_eagerly", None):
            raise NotImplementedError("Model.compile does not support run_eagerly=True: each step runs as a graph.")
        for key in ("cloning", "experimental_run_tf_function"):  # They choose among TF's equivalent loops.
            kwargs.pop(key, None)
        if unknown := kwargs.keys() - {"feed_dict", "fetches", "options", "run_metadata"}:
            raise TypeError(f"Invalid keyword arguments in `compile`: {sorted(unknown)}")
        self.optimizer, self.loss, self.loss_weights = self._get_optimizer(optimizer), loss or {}, loss_weights
        self.sample_weight_mode = sample_weight_mode
        self._compilation = _Compilation(
            CompileSettings(
                loss or None, metrics, loss_weights, sample_weight_mode, weighted_metrics, target_tensors, kwargs
            )
        )
        self.train_function = self.test_function = self.predict_function = None
        if self._definition is not None:
            self._finish_compilation()

    def _finish_compilation(self) -> None:
        compilation = self._require_compilation()
        state.track_variables(self.weights)
        compilation.trainable_weights = list(self.trainable_weights)
        compilation.updates = self._select_computable(self.updates)
        self._build_objective({})

    def _build_objective(self, target_ranks: Mapping[str, int]) -> Objective:
        compilation = self._require_compilation()
        with self._get_graph().as_default():
            objective = compilation.objective = self._objective_class(self, compilation.settings, target_ranks)
        compilation.training_updates, compilation.resetting_functions = None, {}
        self.train_function = self.test_function = None
        # Programs read these, and append to the first two.
        self.metrics_names, self.metrics_tensors = objective.names, objective.tensors
        self.total_loss, self.loss_functions = objective.total_loss, objective.loss_functions
        self.targets = self._targets = [endpoint.target for endpoint in objective.endpoints]
        self.sample_weights = [endpoint.sample_weight for endpoint in objective.endpoints]
        self._feed_targets = [endpoint.target for endpoint in objective.fed_endpoints]
        self._feed_sample_weights = [endpoint.sample_weight for endpoint in objective.fed_endpoints]
        return objective

    def _require_compilation(self) -> _Compilation:
        if self._compilation is None:
            raise RuntimeError("You must compile your model before training or testing it: call model.compile().")
        return self._compilation

    def _get_objective(self) -> Objective | None:
        return self._compilation.objective if self._compilation else None

    @property
    def _is_compiled(self) -> bool:
        return self._compilation is not None

    @property
    def _collected_trainable_weights(self) -> list[Any]:
        return self._require_compilation().trainable_weights if self._get_objective() else self.trainable_weights

    @property
    def metrics(self) -> list[Any]:
        objective = self._get_objective()
        compiled = [m for m in objective.list_metric_objects() if not m.name.endswith("_loss")] if objective else []
        return deduplicate(compiled + super().metrics)

    def _list_stateful_metric_names(self) -> list[str]:
        objective = self._get_objective()
        return list(objective.stateful_metrics) if objective else []

    def reset_metrics(self) -> None:
        """Forget what the metrics have accumulated."""
        objective = self._get_objective()
        for metric in objective.list_metric_objects() if objective else super().metrics:
            metric.reset_states()
        self._has_metric_state = False

    # Inputs

    def _define(self, inputs: Any, outputs: Any) -> None:
        super()._define(inputs, outputs)
        self._input_layout = self.predict_function = None

    @state.in_symbolic_graph
    def _set_inputs(self, inputs: Any, outputs: Any = None, training: Any = None) -> None:
        """Give a model that has no inputs yet placeholders for arrays like `inputs`, and call it on them."""
        if isinstance(inputs, Mapping):
            self.input_names = sorted(inputs)
            tensors: Any = {name: self._create_input_like(inputs[name], name) for name in self.input_names}
        else:
            is_list = isinstance(inputs, list | tuple) and len(inputs) > 0 and hasattr(inputs[0], "shape")
            samples = list(inputs) if is_list else [inputs]
            self.input_names = [f"input_{index + 1}" for index in range(len(samples))]
            tensors = unwrap_single([*map(self._create_input_like, samples, self.input_names)])
        if outputs is None:
            training = state.learning_phase() if training is None else training
            outputs = self(tensors, **({"training": training} if "training" in call_parameters(self) else {}))
        self._define(tensors, outputs)
        self.output_names = [f"output_{index + 1}" for index in range(len(self.outputs))]
        if self._compilation is not None:
            self._finish_compilation()

    def _create_input_like(self, sample: Any, name: str) -> Any:
        if sources.has_symbolic_tensors(sample):
            return self._create_input(tensor=sample, name=name)
        array = arrays.as_array(sample)
        dtype = {"f": state.floatx(), "O": "string", "S": "string", "U": "string"}.get(array.dtype.kind, array.dtype)
        return self._create_input((None, *(array.shape[1:] or (1,))), dtype=self._choose_input_dtype(dtype), name=name)

    def _choose_input_dtype(self, dtype: Any) -> Any:
        return dtype

    def _get_input_layout(self) -> tuple[Any, ...]:
        """Return the inputs that need data, their names, and their shapes."""
        if self._input_layout is None:
            fed = [
                (tensor, name, self._get_shape_tuple(tensor))
                for tensor, name in zip(self.inputs, self.input_names)
                if getattr(call.layer if (call := get_call(tensor)) else None, "is_placeholder", True)
            ]
            self._input_layout = tuple(map(list, zip(*fed))) or ([], [], [])
        return self._input_layout

    _feed_inputs = property(lambda self: list(self._get_input_layout()[0]))
    _feed_input_names = property(lambda self: list(self._get_input_layout()[1]))
    _feed_input_shapes = property(lambda self: list(self._get_input_layout()[2]))

    def _prepare_inputs(self, x: Any, *unused: Any) -> Feed:
        if self._definition is None:
            self._set_inputs(x)
        _, names, shapes = self._get_input_layout()
        return [*map(arrays.conform_input, arrays.split_arrays(x, names, "input"), names, shapes)]

    def _prepare_batch(self, x: Any, y: Any, sample_weight: Any, class_weight: Any = None) -> Feed:
        compilation = self._require_compilation()
        inputs = self._prepare_inputs(x)
        assert compilation.objective is not None
        endpoints = compilation.objective.fed_endpoints
        names = [endpoint.name for endpoint in endpoints]
        targets = [*map(arrays.conform_target, arrays.split_arrays(y, names, "target"), endpoints)]
        ranks = [len(target.shape) for target in targets]
        # TF never checks a target's rank, and custom losses rely on that. Our placeholders do, so they are remade.
        if any(e.target.static_shape is not None and len(e.target.static_shape) != r for e, r in zip(endpoints, ranks)):
            endpoints = self._build_objective(dict(zip(names, ranks))).fed_endpoints
        feed = inputs + targets + arrays.compute_sample_weights(endpoints, targets, sample_weight, class_weight)
        arrays.count_samples(feed)
        return feed

    def _standardize_user_data(
        self, x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None, **unused: Any
    ) -> tuple[Feed, Feed, Feed]:
        if y is None:
            return self._prepare_inputs(x), [], []
        feed, count = self._prepare_batch(x, y, sample_weight, class_weight), len(self._feed_targets)
        targets = feed[-2 * count : -count]
        weights = [np.ones(len(t), state.floatx()) if w is None else w for t, w in zip(targets, feed[-count:])]
        return feed[: -2 * count], targets, weights

    def _choose_batch_size(self, batch_size: int | None, feed: Feed, steps: int | None) -> int | None:
        shapes = self._get_input_layout()[2]
        static_size = shapes[0][0] if shapes and shapes[0] else None
        if static_size is None or steps is not None:
            return batch_size
        sample_count = arrays.count_samples(feed) or 0
        if min(batch_size or static_size, sample_count) != static_size or sample_count % static_size:
            raise ValueError(
                f"The model's inputs have the fixed batch size {static_size}, "
                f"but got batch_size={batch_size} and {sample_count} samples."
            )
        return static_size

    def _create_source(
        self,
        data: tuple[Any, Any, Any],
        batch_size: int | None,
        steps: int | None,
        options: WorkerOptions,
        shuffle: bool | str = False,
        class_weight: Any = None,
        is_prediction: bool = False,
    ) -> BatchSource:
        x, y, _ = data
        prepare = (
            self._prepare_inputs if is_prediction else functools.partial(self._prepare_batch, class_weight=class_weight)
        )
        source: sources.GeneratorSource | sources.TensorSource
        if sources.is_dataset(x) or sources.is_generator(x):
            if y is not None or data[2] is not None:
                raise ValueError("`y` and `sample_weight` must be None when `x` is a data set, generator or Sequence.")
            if sources.is_dataset(x):
                source = sources.TensorSource(x, steps, prepare, is_prediction)
            else:
                source = sources.GeneratorSource(x, steps, prepare, is_prediction, bool(shuffle), options)
        elif sources.has_symbolic_tensors(x) or sources.has_symbolic_tensors(y):
            source = sources.TensorSource(data, steps, prepare, is_prediction)
        else:
            feed = prepare(*data)
            return sources.ArraySource(feed, self._choose_batch_size(batch_size, feed, steps), steps, shuffle)
        if self._definition is None:
            source.peek()
        return source

    # One step

    def _create_function(self, mode: str, resets_metrics: bool = False) -> Function:
        compilation = self._require_compilation()
        assert compilation.objective is not None
        options = dict(compilation.settings.session_kwargs)
        with self._get_graph().as_default():
            if mode == "train":
                if compilation.training_updates is None:
                    with name_scope("training"):
                        steps = self.optimizer.get_updates(params=compilation.trainable_weights, loss=self.total_loss)
                    compilation.training_updates = [*self._list_layer_updates(), *steps]
                    self._continue_restoration()
                updates = list(compilation.training_updates)
                if (phase := state.graph_state().phase_placeholder) is not None:
                    options["feed_dict"] = {phase: np.array(True)} | (options.get("feed_dict") or {})
            else:
                updates = self._select_computable(self.state_updates)
            outputs = [self.total_loss, *self.metrics_tensors]
            if resets_metrics:
                with control_dependencies(outputs):
                    updates += [m._create_reset_op() for m in compilation.objective.list_metric_objects()]
            inputs = self._feed_inputs + self._feed_targets + self._feed_sample_weights
            return Function(inputs, outputs, updates, f"{mode}_function", **options)

    def _make_train_function(self) -> None:
        if self.train_function is None:
            self.train_function = self._create_function("train")

    def _make_test_function(self) -> None:
        if self.test_function is None:
            self.test_function = self._create_function("test")

    def _make_predict_function(self) -> None:
        if self.predict_function is None and self._definition is not None:
            options = self._compilation.settings.session_kwargs if self._compilation else {}
            state.track_variables(self.weights)
            updates = self._select_computable(self.state_updates)
            outputs = [unwrap_convertible(output) for output in self.outputs]
            self.predict_function = Function(self._feed_inputs, outputs, updates, "predict_function", **options)

    def _train_step(self, feed: Feed) -> list[Any]:
        self._make_train_function()
        self._has_metric_state = True
        return self.train_function(feed)

    def _test_step(self, feed: Feed) -> list[Any]:
        self._make_test_function()
        self._has_metric_state = True
        return self.test_function(feed)

    def _predict_step(self, feed: Feed) -> list[Any]:
        self._make_predict_function()
        return self.predict_function(feed)

    def _run_batch(self, mode: str, data: tuple[Any, Any, Any], class_weight: Any, reset_metrics: bool) -> Any:
        compilation = self._require_compilation()
        if sources.is_dataset(data[0]) or sources.has_symbolic_tensors(data[0]):
            source = self._create_source(data, None, 1, WorkerOptions(), class_weight=class_weight)
            feed = next(source.iterate_epoch())[0]
        else:
            feed = self._prepare_batch(*data, class_weight)
        assert compilation.objective is not None
        metrics = compilation.objective.stateful_metrics.values() if reset_metrics else ()
        if metrics and all(getattr(metric, "_resets_to_zeros", False) for metric in metrics):
            if mode not in compilation.resetting_functions:
                compilation.resetting_functions[mode] = self._create_function(mode, resets_metrics=True)
            return unwrap_single(compilation.resetting_functions[mode](feed))
        results = self._train_step(feed) if mode == "train" else self._test_step(feed)
        if metrics:
            self.reset_metrics()
        return unwrap_single(results)

    def train_on_batch(
        self, x: Any, y: Any = None, sample_weight: Any = None, class_weight: Any = None, reset_metrics: bool = True
    ) -> Any:
        """Take one optimizer step. Return the loss, or a list of it and the metrics."""
        return self._run_batch("train", (x, y, sample_weight), class_weight, reset_metrics)

    def test_on_batch(self, x: Any, y: Any = None, sample_weight: Any = None, reset_metrics: bool = True) -> Any:
        """Return the loss on one batch, or a list of it and the metrics."""
        return self._run_batch("test", (x, y, sample_weight), None, reset_metrics)

    def predict_on_batch(self, x: Any) -> Any:
        """Return the outputs for one batch."""
        if type(x) is not np.ndarray and (sources.is_dataset(x) or sources.has_symbolic_tensors(x)):
            return self.predict(x, steps=1)
        return unwrap_single(self._predict_step(self._prepare_inputs(x)))

    # Loops

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        epochs: int = 1,
        verbose: int = 1,
        callbacks: list[Callback] | None = None,
        validation_split: float = 0.0,
        validation_data: Any = None,
        shuffle: bool | str = True,
        class_weight: Any = None,
        sample_weight: Any = None,
        initial_epoch: int = 0,
        steps_per_epoch: int | None = None,
        validation_steps: int | None = None,
        validation_freq: int | Container[int] = 1,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        **kwargs: Any,
    ) -> History:
        """Train on arrays, a generator, a `Sequence` or a data set, until epoch number `epochs`."""
        epochs = kwargs.pop("nb_epoch", epochs)
        if kwargs:
            raise TypeError(f"Unrecognized keyword arguments: {sorted(kwargs)}")
        self._require_compilation()
        options = WorkerOptions(max_queue_size, workers, use_multiprocessing)
        source = self._create_source((x, y, sample_weight), batch_size, steps_per_epoch, options, shuffle, class_weight)
        with contextlib.closing(source):
            validation = None
            if isinstance(validation_data, list | tuple) and validation_data:
                data = sources.unpack_batch(tuple(validation_data), False)
                is_symbolic = sources.has_symbolic_tensors(data[0]) or not self._feed_inputs
                size = source.batch_size or (None if is_symbolic else self._get_stream_batch_size(x))
                validation = self._create_source(data, size, validation_steps if is_symbolic else None, options)
            elif validation_data is not None and not isinstance(validation_data, list | tuple):
                validation = self._create_source((validation_data, None, None), None, validation_steps, options)
            elif validation_split and 0 < validation_split < 1:
                source, validation = sources.split_source(source, validation_split)
            if isinstance(source, sources.ArraySource):
                source.compounds_shuffles = self._compounds_shuffles
            if verbose:
                self._print_training_header(source, validation)
            epoch_range = range(initial_epoch, math.ceil(epochs))
            with contextlib.closing(validation or source):
                return loops.fit_source(self, source, validation, epoch_range, verbose, callbacks, validation_freq)

    def _get_stream_batch_size(self, x: Any) -> int | None:
        size = getattr(x, "batch_size", None)
        return size if isinstance(size, int) else None

    def _print_training_header(self, source: BatchSource, validation: BatchSource | None) -> None:
        if isinstance(source, sources.GeneratorSource):
            return
        unit = "steps" if isinstance(source, sources.TensorSource) else "samples"
        count = source.sample_count or source.step_count
        suffix = f", validate on {validation.sample_count or validation.step_count} {unit}" if validation else ""
        print(f"Train on {count} {unit}{suffix}")

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        batch_size: int | None = None,
        verbose: int = 1,
        sample_weight: Any = None,
        steps: int | None = None,
        callbacks: list[Callback] | None = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
    ) -> Any:
        """Return the loss, or a list of it and the metrics."""
        self._require_compilation()
        options = WorkerOptions(max_queue_size, workers, use_multiprocessing)
        source = self._create_source((x, y, sample_weight), batch_size, steps, options)
        with contextlib.closing(source):
            callback_list = loops.create_callback_list(self, callbacks, source, verbose)
            return unwrap_single(loops.evaluate_source(self, source, callback_list))

    def predict(
        self,
        x: Any,
        batch_size: int | None = None,
        verbose: int = 0,
        steps: int | None = None,
        callbacks: list[Callback] | None = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
    ) -> Any:
        """Return the outputs, computed a batch at a time."""
        if self._has_metric_state:  # TF does so too, which shows in the next `train_on_batch`.
            self.reset_metrics()
        if type(x) is np.ndarray and len(x) == 1 and not (verbose or steps or callbacks):
            return unwrap_single(self._predict_step(self._prepare_inputs(x)))
        options = WorkerOptions(max_queue_size, workers, use_multiprocessing)
        source = self._create_source((x, None, None), batch_size, steps, options, is_prediction=True)
        with contextlib.closing(source):
            callback_list = loops.create_callback_list(self, callbacks, source, verbose)
            return unwrap_single(loops.predict_source(self._predict_step, source, callback_list))

    def fit_generator(
        self,
        generator: Any,
        steps_per_epoch: int | None = None,
        epochs: int = 1,
        verbose: int = 1,
        callbacks: list[Callback] | None = None,
        validation_data: Any = None,
        validation_steps: int | None = None,
        validation_freq: int | Container[int] = 1,
        class_weight: Any = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        shuffle: bool = True,
        initial_epoch: int = 0,
    ) -> History:
        """Train on the batches of a generator or `Sequence`."""
        return Model.fit(x=generator, **arguments(locals(), "generator"))

    def evaluate_generator(
        self,
        generator: Any,
        steps: int | None = None,
        callbacks: list[Callback] | None = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        verbose: int = 0,
    ) -> Any:
        """Return the loss and metrics over the batches of a generator or `Sequence`."""
        return Model.evaluate(x=generator, **arguments(locals(), "generator"))

    def predict_generator(
        self,
        generator: Any,
        steps: int | None = None,
        callbacks: list[Callback] | None = None,
        max_queue_size: int = 10,
        workers: int = 1,
        use_multiprocessing: bool = False,
        verbose: int = 0,
    ) -> Any:
        """Return the outputs for the batches of a generator or `Sequence`."""
        return Model.predict(x=generator, **arguments(locals(), "generator"))
