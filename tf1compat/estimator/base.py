"""`tf.estimator.Estimator`: builds a new graph from a model_fn for each training, evaluation or prediction."""

import collections
import contextlib
import copy
import logging
import os
import tempfile
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tf1compat import data, metrics, ops, summary, train
from tf1compat.estimator.configuration import RunConfig, placement
from tf1compat.estimator.export.writing import write_saved_model
from tf1compat.estimator.specs import EstimatorSpec, ModeKeys, call_with_wanted, parameter_names
from tf1compat.formats import messages
from tf1compat.graph.defaults import GraphKeys, add_to_collection, device, get_collection
from tf1compat.graph.graphs import Graph
from tf1compat.train.loops.evaluation import StopAfterNEvalsHook, evaluate_once
from tf1compat.train.loops.hook_protocol import SessionRunHook, checked_hooks, step_before_run
from tf1compat.train.loops.periodic_hooks import scalar_summary

_log = logging.getLogger("tensorflow")
_MODEL_FN_ARGUMENTS = ("features", "labels", "mode", "params", "config")


class WarmStartSettings(
    collections.namedtuple(
        "WarmStartSettings",
        "ckpt_to_initialize_from vars_to_warm_start var_name_to_vocab_info var_name_to_prev_var_name",
        defaults=(".*", None, None),
    )
):
    """The arguments for `tf.train.warm_start`, with which an Estimator begins."""


class _IteratorStarter(SessionRunHook):
    def __init__(self, iterator: Any) -> None:
        self._initializer = iterator.initializer

    def after_create_session(self, session: Any, coord: Any) -> None:
        session.run(self._initializer)


def _check_model_fn(model_fn: Any, params: Any) -> None:
    if model_fn is None:
        raise ValueError("An Estimator needs a model_fn.")
    names = parameter_names(model_fn)
    if "features" not in names or not set(names) <= set(_MODEL_FN_ARGUMENTS):
        raise ValueError(f"A model_fn takes features, and any others of {_MODEL_FN_ARGUMENTS}; this one has {names}.")
    if params is not None and "params" not in names:
        raise ValueError("The Estimator has params, but its model_fn has no argument named params.")


def _require_positive(**amounts: Any) -> None:
    for name, amount in amounts.items():
        if amount is not None and amount <= 0:
            raise ValueError(f"{name} must be positive, not {amount}.")


def _warm_start_settings(source: Any) -> Any:
    if source is None or isinstance(source, WarmStartSettings):
        return source
    if not isinstance(source, str | bytes | os.PathLike):
        raise ValueError(f"warm_start_from must be a path or WarmStartSettings, not {source!r}")
    exported = os.path.join(os.fsdecode(source), "variables", "variables")
    return WarmStartSettings(exported if os.path.exists(exported + ".index") else os.fsdecode(source))


def _write_results(directory: str, results: dict[str, Any], checkpoint_path: Any) -> None:
    step, writer = results[GraphKeys.GLOBAL_STEP], summary.FileWriterCache.get(directory)
    shown = ", ".join(f"{key} = {value!s}" for key, value in sorted(results.items()) if not isinstance(value, bytes))
    _log.info("Saving dict for global step %d: %s", step, shown)
    record = messages.Summary()
    for key, value in results.items():
        if isinstance(value, bytes):
            with contextlib.suppress(Exception):  # Only some strings are serialised summaries.
                for number, entry in enumerate(messages.Summary.FromString(value).value):
                    entry.tag = f"{key}/{number}"
                    record.value.append(entry)
        elif isinstance(value, np.ndarray):
            record.value.add(tag=key, node_name=key, tensor=ops.make_tensor_proto(value))
        elif isinstance(value, np.integer | np.floating) and key != GraphKeys.GLOBAL_STEP:
            record.MergeFrom(scalar_summary({key: value}))
    writer.add_summary(record, step)
    if checkpoint_path:
        _log.info("Saving 'checkpoint_path' summary for global step %d: %s", step, checkpoint_path)
        path = ops.make_tensor_proto(os.fsdecode(checkpoint_path))
        writer.add_summary(messages.Summary(value=[{"tag": "checkpoint_path", "tensor": path}]), step)


def examples(batch: Any) -> Any:
    """Return the rows of a batch of predictions, which is an array or a dict of them."""
    if not isinstance(batch, dict):
        return batch
    if len({len(column) for column in batch.values()}) > 1:
        raise ValueError("The predictions differ in batch size: pass yield_single_examples=False to get whole batches.")
    return (dict(zip(batch, row)) for row in zip(*batch.values()))


class Estimator:
    """Trains, evaluates, applies and exports the model that `model_fn` builds. Its state is in `model_dir`."""

    def __init__(
        self, model_fn: Any, model_dir: Any = None, config: Any = None, params: Any = None, warm_start_from: Any = None
    ) -> None:
        _check_model_fn(model_fn, params)
        if config is None:
            config = RunConfig()
            _log.info("Using default config.")
        if not isinstance(config, RunConfig):
            raise ValueError(f"config must be a tf.estimator.RunConfig, not {config!r}")
        if model_dir is not None and config.model_dir not in (None, os.fsdecode(model_dir)):
            raise ValueError(f"model_dir is {model_dir!r} here, and {config.model_dir!r} in the RunConfig.")
        if not (model_dir := model_dir or config.model_dir):
            model_dir = tempfile.mkdtemp()
            _log.warning("Using temporary folder as model directory: %s", model_dir)
        session_config = config.session_config or messages.ConfigProto(allow_soft_placement=True)
        self._config = config.replace(model_dir=model_dir, session_config=session_config)
        self._model_dir, self._session_config = self._config.model_dir, session_config
        _log.info("Using config: %s", vars(self._config))
        self._model_fn, self._params = model_fn, copy.deepcopy(params or {})
        self._warm_start_settings = _warm_start_settings(warm_start_from)

    model_dir = property(lambda self: self._model_dir)
    config = property(lambda self: copy.deepcopy(self._config))
    params = property(lambda self: copy.deepcopy(self._params))

    @property
    def model_fn(self) -> Callable[..., EstimatorSpec]:
        """The model_fn with its params bound: a function of features, labels, mode and config."""
        return lambda features, labels, mode, config: self._call_model_fn(features, labels, mode, config)

    def latest_checkpoint(self) -> str | None:
        """Return the path of the newest checkpoint, or None."""
        return train.latest_checkpoint(self.model_dir)

    def _trained(self) -> str:
        if not (path := self.latest_checkpoint()):
            raise ValueError(f"Could not find trained model in model_dir: {self.model_dir}.")
        return path

    def get_variable_value(self, name: str) -> Any:
        """Return a variable's value in the newest checkpoint."""
        return train.load_variable(self._trained(), name)

    def get_variable_names(self) -> list[str]:
        """Return the names of the variables in the newest checkpoint."""
        return [name for name, _ in train.list_variables(self._trained())]

    def eval_dir(self, name: str | None = None) -> str:
        """Return the directory for the results of the evaluation with this name."""
        return os.path.join(self.model_dir, f"eval_{name}" if name else "eval")

    def _create_global_step(self, graph: Graph) -> Any:
        return train.create_global_step(graph)

    def _params_for(self, mode: str) -> Any:
        return self.params

    @contextlib.contextmanager
    def _new_graph(self) -> Iterator[Graph]:
        with Graph().as_default() as graph, device(placement(self._config)):
            ops.set_random_seed(self._config.tf_random_seed)
            self._create_global_step(graph)
            yield graph

    def _call_model_fn(self, features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
        if labels is not None and "labels" not in parameter_names(self._model_fn):
            raise ValueError("The input_fn gives labels, but the model_fn has no argument named labels.")
        _log.info("Calling model_fn.")
        spec = call_with_wanted(
            self._model_fn, features=features, labels=labels, mode=mode, params=self._params_for(mode), config=config
        )
        _log.info("Done calling model_fn.")
        return self._checked_spec(spec)

    def _checked_spec(self, spec: Any) -> EstimatorSpec:
        if not isinstance(spec, EstimatorSpec):
            raise ValueError(f"A model_fn must return an EstimatorSpec, not {spec!r}")
        return spec

    def _build(self, input_fn: Any, mode: str) -> tuple[EstimatorSpec, list[SessionRunHook]]:
        """Add the input and the model to the default graph. Return the model, and the hooks that start the input."""
        hooks: list[SessionRunHook] = []
        with device("/cpu:0"):
            batch = call_with_wanted(input_fn, mode=mode, params=self._params_for(mode), config=self.config)
        if isinstance(batch, data.Dataset):
            iterator = data.make_initializable_iterator(batch)
            batch, hooks = iterator.get_next(), [_IteratorStarter(iterator)]
        if isinstance(batch, list | tuple) and len(batch) != 2:
            raise ValueError(f"An input_fn returns features, or features and labels; this one gave {len(batch)} parts.")
        features, labels = batch if isinstance(batch, list | tuple) else (batch, None)
        return self._call_model_fn(features, None if mode == ModeKeys.PREDICT else labels, mode, self.config), hooks

    def _warm_start(self) -> None:
        if self._warm_start_settings:
            _log.info("Warm-starting with WarmStartSettings: %s", self._warm_start_settings)
            train.warm_start(*self._warm_start_settings)

    def _checkpoint_for(self, purpose: str, given: Any) -> Any:
        if not (path := given or self.latest_checkpoint()):
            message = "Could not find trained model in model_dir: %s, running initialization to %s."
            _log.info(message, self.model_dir, purpose)
        return path

    def train(
        self,
        input_fn: Any,
        hooks: Any = None,
        steps: int | None = None,
        max_steps: int | None = None,
        saving_listeners: Any = None,
    ) -> Estimator:
        """Train until the input ends, for `steps` more steps, or until the global step is `max_steps`."""
        if steps is not None and max_steps is not None:
            raise ValueError("Give steps or max_steps, and not both.")
        _require_positive(steps=steps, max_steps=max_steps)
        if max_steps and self.latest_checkpoint() and self.get_variable_value(GraphKeys.GLOBAL_STEP) >= max_steps:
            _log.info("Skipping training since max_steps has already saved.")
            return self
        hooks, config, loss = checked_hooks(hooks), self._config, None
        if steps or max_steps:
            hooks.append(train.StopAtStepHook(steps, max_steps))
        with self._new_graph():
            step_before_run("An Estimator")
            spec, input_hooks = self._build(input_fn, ModeKeys.TRAIN)
            self._warm_start()
            hooks = [*input_hooks, *hooks, *self._watching_hooks(spec), *spec.training_hooks]
            with train.MonitoredTrainingSession(
                config.master,
                config.is_chief,
                self.model_dir,
                spec.scaffold,
                hooks,
                [*self._saving_hooks(spec, hooks, saving_listeners), *spec.training_chief_hooks],
                save_checkpoint_secs=0,
                save_summaries_steps=config.save_summary_steps,
                config=self._session_config,
                log_step_count_steps=config.log_step_count_steps,
                max_wait_secs=config.session_creation_timeout_secs,
            ) as session:
                while not session.should_stop():
                    _, loss = session.run([spec.train_op, spec.loss])
        if loss is None:
            _log.warning("Training made no step: the input may be empty.")
        _log.info("Loss for final step: %s.", loss)
        return self

    def _watching_hooks(self, spec: EstimatorSpec) -> list[SessionRunHook]:
        if not any(each.op.name == "loss" for each in get_collection(GraphKeys.SUMMARIES)):
            summary.scalar("loss", spec.loss)
        add_to_collection(GraphKeys.LOSSES, spec.loss)
        hooks: list[SessionRunHook] = [train.NanTensorHook(spec.loss)]
        if every := self._config.log_step_count_steps:
            hooks.append(train.LoggingTensorHook({"loss": spec.loss, "step": train.get_global_step()}, every))
        return hooks

    def _saving_hooks(self, spec: EstimatorSpec, hooks: list[Any], listeners: Any) -> list[SessionRunHook]:
        """Return a CheckpointSaverHook, unless there is one already or none is wanted, and give it the listeners."""
        config, added = self._config, []
        if not (spec.scaffold.saver or get_collection(GraphKeys.SAVERS)):
            saver = train.Saver(
                sharded=True,
                max_to_keep=config.keep_checkpoint_max,
                keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
                defer_build=True,
                save_relative_paths=True,
            )
            add_to_collection(GraphKeys.SAVERS, saver)
        savers = [hook for hook in (*hooks, *spec.training_chief_hooks) if isinstance(hook, train.CheckpointSaverHook)]
        seconds, steps = config.save_checkpoints_secs or None, config.save_checkpoints_steps or None
        if not savers and (seconds or steps):
            savers = added = [train.CheckpointSaverHook(self.model_dir, seconds, steps, scaffold=spec.scaffold)]
        for listener in listeners or ():
            if not savers:
                raise ValueError("saving_listeners need checkpoints: set save_checkpoints_steps or _secs.")
            if listener not in savers[0]._listeners:
                savers[0]._listeners.append(listener)
        return list(added)

    def evaluate(
        self,
        input_fn: Any,
        steps: int | None = None,
        hooks: Any = None,
        checkpoint_path: Any = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        """Return the metrics, the mean loss and the global step, over the whole input or `steps` batches."""
        _require_positive(steps=steps)
        hooks = checked_hooks(hooks) + ([StopAfterNEvalsHook(steps)] if steps else [])
        checkpoint_path = self._checkpoint_for("evaluate", checkpoint_path)
        with self._new_graph():
            spec, input_hooks = self._build(input_fn, ModeKeys.EVAL)
            if not checkpoint_path:
                self._warm_start()
            if taken := spec.eval_metric_ops.keys() & {"loss", GraphKeys.GLOBAL_STEP}:
                raise ValueError(f"The Estimator adds the metrics {sorted(taken)} itself: choose other names.")
            pairs = dict(sorted({**spec.eval_metric_ops, "loss": metrics.mean(spec.loss)}.items()))
            results = evaluate_once(
                checkpoint_path,
                self._config.evaluation_master,
                spec.scaffold,
                ops.group(*[update for _, update in pairs.values()]),
                final_ops={key: value for key, (value, _) in pairs.items()} | {"global_step": train.get_global_step()},
                hooks=[*input_hooks, *hooks, *spec.evaluation_hooks],
                config=self._session_config,
            )
        _write_results(self.eval_dir(name), results, checkpoint_path)
        return results

    def predict(
        self,
        input_fn: Any,
        predict_keys: Any = None,
        hooks: Any = None,
        checkpoint_path: Any = None,
        yield_single_examples: bool = True,
    ) -> Iterator[Any]:
        """Yield the predictions for each example, or each batch, until the input ends."""
        hooks, checkpoint_path = checked_hooks(hooks), self._checkpoint_for("predict", checkpoint_path)
        with contextlib.ExitStack() as stack:
            # The graph is the default one only here, so that it stays out of the caller's code between yields.
            with self._new_graph():
                spec, input_hooks = self._build(input_fn, ModeKeys.PREDICT)
                if not checkpoint_path:
                    self._warm_start()
                wanted = spec.predictions
                if predict_keys:
                    known = wanted if isinstance(wanted, dict) else {}
                    if not (wanted := {key: value for key, value in known.items() if key in predict_keys}):
                        raise ValueError(f"None of {predict_keys} is among the predictions' keys, {list(known)}.")
                creator = train.ChiefSessionCreator(
                    spec.scaffold, self._config.master, self._session_config, None, checkpoint_path
                )
                hooks = [*input_hooks, *hooks, *spec.prediction_hooks]
                session = stack.enter_context(train.MonitoredSession(creator, hooks))
            while not session.should_stop():
                batch = session.run(wanted)
                yield from examples(batch) if yield_single_examples else [batch]

    def export_saved_model(
        self,
        export_dir_base: Any,
        serving_input_receiver_fn: Any,
        assets_extra: Any = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
        experimental_mode: str = ModeKeys.PREDICT,
    ) -> bytes:
        """Write a SavedModel for serving into a new folder named for the time, and return its path."""
        if experimental_mode != ModeKeys.PREDICT:
            raise NotImplementedError("tf1compat exports only for prediction: leave experimental_mode out.")
        return self.export_savedmodel(
            export_dir_base, serving_input_receiver_fn, assets_extra, as_text, checkpoint_path, True
        )

    def export_savedmodel(
        self,
        export_dir_base: Any,
        serving_input_receiver_fn: Any,
        assets_extra: Any = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        """Do what `export_saved_model` does, with a choice about default attributes."""
        if serving_input_receiver_fn is None:
            raise ValueError("An export needs a serving_input_receiver_fn.")
        if not checkpoint_path and self._warm_start_settings and not self.latest_checkpoint():
            source = self._warm_start_settings.ckpt_to_initialize_from
            checkpoint_path = train.latest_checkpoint(source) if os.path.isdir(source) else source
        checkpoint_path = checkpoint_path or self._trained()
        with self._new_graph():
            receiver = serving_input_receiver_fn()
            spec = self._call_model_fn(receiver.features, None, ModeKeys.PREDICT, self.config)
            return write_saved_model(
                export_dir_base, receiver, spec, checkpoint_path, assets_extra or {}, as_text, strip_default_attrs
            )
