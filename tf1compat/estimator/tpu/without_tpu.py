"""TPUEstimator and its companions, as they work with `use_tpu=False`."""

import collections
import logging
from typing import Any

from tf1compat import ops, train
from tf1compat.estimator import configuration
from tf1compat.estimator.base import Estimator
from tf1compat.estimator.extending import DelegatingOptimizer
from tf1compat.estimator.specs import EstimatorSpec, ModeKeys
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import GraphKeys
from tf1compat.train.loops.periodic_hooks import scalar_summary

_log = logging.getLogger("tensorflow")


class InputPipelineConfig:
    """The ways to spread input over the hosts of a TPU."""

    PER_SHARD_V1 = 1
    PER_HOST_V1 = 2
    PER_HOST_V2 = 3
    BROADCAST = 4
    SLICED = 5


class TPUConfig(
    collections.namedtuple(
        "TPUConfig",
        "iterations_per_loop num_shards num_cores_per_replica per_host_input_for_training tpu_job_name"
        " initial_infeed_sleep_secs input_partition_dims eval_training_input_configuration"
        " experimental_host_call_every_n_steps",
        defaults=(2, None, None, True, None, None, None, InputPipelineConfig.PER_HOST_V1, 1),
    )
):
    """Settings for a TPU, which have no effect without one."""


class RunConfig(configuration.RunConfig):
    """A RunConfig that also holds a TPUConfig."""

    _settings = (*configuration.RunConfig._settings, "tpu_config")

    def __init__(
        self,
        tpu_config: Any = None,
        evaluation_master: str | None = None,
        master: str | None = None,
        cluster: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._tpu_config, self._cluster = tpu_config or TPUConfig(), cluster
        self._master = master or self._master
        self._evaluation_master = evaluation_master or self._evaluation_master or master or ""


class TPUClusterResolver:
    """Stands for no TPU: programs make one with an empty name when they run without."""

    def __init__(self, tpu: Any = None, *args: Any, **kwargs: Any) -> None:
        if tpu not in (None, "", "local"):
            raise NotImplementedError(f"tf1compat cannot reach the TPU {tpu!r}: run without a TPU name.")

    def master(self, task_type: Any = None, task_id: Any = None, rpc_layer: Any = None) -> str:
        """Return the target of a local session."""
        return ""

    get_master = master

    def cluster_spec(self) -> None:
        """Return None, for no cluster."""


class CrossShardOptimizer(DelegatingOptimizer):
    """Combines gradients over the shards of a TPU. With one shard it does what `opt` does."""

    def __init__(
        self,
        opt: Any,
        reduction: str = "weighted_mean",
        name: str = "CrossShardOptimizer",
        group_assignment: Any = None,
    ) -> None:
        super().__init__(opt, name)


def _called(pair: Any) -> Any:
    function, arguments = pair
    return function(**arguments) if isinstance(arguments, dict) else function(*arguments)


class TPUEstimatorSpec(
    collections.namedtuple(
        "TPUEstimatorSpec",
        "mode predictions loss train_op eval_metrics export_outputs scaffold_fn host_call training_hooks"
        " evaluation_hooks prediction_hooks",
        defaults=(None, None, None, None, None, None, None, None, None, None),
    )
):
    """An EstimatorSpec whose metrics, scaffold and host call are given as functions."""

    def as_estimator_spec(self) -> EstimatorSpec:
        """Call the functions, and return a plain EstimatorSpec."""
        metrics = self.eval_metrics and _called(self.eval_metrics)
        each_run = [_AlsoRun(_called(self.host_call))] if self.host_call else []
        hooks = {name: [*(value or ()), *each_run] for name, value in self._asdict().items() if name.endswith("_hooks")}
        scaffold = self.scaffold_fn and self.scaffold_fn()
        return EstimatorSpec(
            self.mode,
            self.predictions,
            self.loss,
            self.train_op,
            metrics,
            self.export_outputs,
            None,
            **hooks,
            scaffold=scaffold,
        )


class _AlsoRun(train.SessionRunHook):
    def __init__(self, fetches: Any) -> None:
        self._fetches = fetches

    def before_run(self, run_context: Any) -> Any:
        return train.SessionRunArgs(self._fetches)


class _ExampleCounter(train.StepCounterHook):
    def __init__(self, batch_size: int | None, every_n_steps: int, output_dir: Any) -> None:
        super().__init__(every_n_steps, output_dir=output_dir)
        self._batch_size = batch_size

    def _log_and_record(self, elapsed_steps: Any, elapsed_time: float, global_step: Any) -> None:
        super()._log_and_record(elapsed_steps, elapsed_time, global_step)
        if self._batch_size:
            rate = self._batch_size * elapsed_steps / elapsed_time
            if self._summary_writer is not None:
                self._summary_writer.add_summary(scalar_summary({"examples/sec": rate}), global_step)
            _log.info("examples/sec: %g", rate)


class TPUEstimator(Estimator):
    """An Estimator that gives its functions each mode's batch size as `params["batch_size"]`."""

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Any = None,
        config: Any = None,
        params: Any = None,
        use_tpu: bool = True,
        train_batch_size: int | None = None,
        eval_batch_size: int | None = None,
        predict_batch_size: int | None = None,
        batch_axis: Any = None,
        eval_on_tpu: bool = True,
        export_to_tpu: bool = True,
        export_to_cpu: bool = True,
        warm_start_from: Any = None,
        embedding_config_spec: Any = None,
        export_saved_model_api_version: Any = None,
    ) -> None:
        if use_tpu or embedding_config_spec is not None:
            raise NotImplementedError("tf1compat's TPUEstimator needs use_tpu=False, and no embedding_config_spec.")
        if not isinstance(config, RunConfig):
            raise ValueError(f"config must be a tf.contrib.tpu.RunConfig, not {config!r}")
        if params is not None and "batch_size" in params:
            raise ValueError("params cannot hold batch_size: pass train_batch_size and eval_batch_size.")
        self._log_every_n_steps = config.log_step_count_steps
        self._batch_sizes = {
            ModeKeys.TRAIN: train_batch_size,
            ModeKeys.EVAL: eval_batch_size,
            ModeKeys.PREDICT: predict_batch_size,
        }
        super().__init__(model_fn, model_dir, config.replace(log_step_count_steps=None), params, warm_start_from)

    def _create_global_step(self, graph: Any) -> Any:
        keys = [GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP]
        return ops.get_variable(
            "global_step",
            [],
            dtypes.int64,
            ops.zeros_initializer(),
            trainable=False,
            collections=keys,
            use_resource=True,
        )

    def _params_for(self, mode: str) -> Any:
        params, size = self.params, self._batch_sizes[mode]
        for key, value in {"use_tpu": False, **({} if size is None else {"batch_size": size})}.items():
            if isinstance(params, dict):
                params[key] = value
            else:
                (params.set_hparam if key in params else params.add_hparam)(key, value)
        return params

    def _checked_spec(self, spec: Any) -> EstimatorSpec:
        spec = super()._checked_spec(spec.as_estimator_spec() if isinstance(spec, TPUEstimatorSpec) else spec)
        if spec.mode != ModeKeys.TRAIN or not self._log_every_n_steps:
            return spec
        directory = self.model_dir if self._config.save_summary_steps else None
        counter = _ExampleCounter(self._batch_sizes[spec.mode], self._log_every_n_steps, directory)
        return spec._replace(training_hooks=(*spec.training_hooks, counter))
