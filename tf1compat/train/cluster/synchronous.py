"""`tf.train.SyncReplicasOptimizer`. The runtime averages and waits, so TF's tokens and their runner have no work."""

from typing import Any

from tf1compat import ops, train
from tf1compat.graph import dtypes
from tf1compat.graph.composites import IndexedSlices
from tf1compat.graph.defaults import GraphKeys, colocate_with, control_dependencies, get_default_graph, name_scope
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.ops.core.constants import convert_to_tensor_or_indexed_slices
from tf1compat.train.feeding.runners import QueueRunner
from tf1compat.train.optimizers.optimizer import Optimizer
from tf1compat.train.optimizers.wrapping import OptimizerWrapper


class _IdleRunner(QueueRunner):
    def create_threads(self, sess: Any, coord: Any = None, daemon: bool = False, start: bool = False) -> list[Any]:
        return []


def _parts(gradient: Any) -> dict[str, Tensor]:
    """Return a gradient's tensors, each under the letter that tells the runtime how to average it."""
    if not isinstance(gradient, IndexedSlices):
        return {} if gradient is None else {"d": gradient}
    shape = {} if gradient.dense_shape is None else {"s": gradient.dense_shape}
    return {"v": gradient.values, "i": gradient.indices, **shape}


class SyncReplicasOptimizer(OptimizerWrapper):
    """Has `opt` apply the mean of `replicas_to_aggregate` gradients, all computed from the same values."""

    def __init__(
        self,
        opt: Optimizer,
        replicas_to_aggregate: int,
        total_num_replicas: int | None = None,
        variable_averages: Any = None,
        variables_to_average: Any = None,
        use_locking: bool = False,
        name: str = "sync_replicas",
    ) -> None:
        super().__init__(opt, use_locking, name)
        self._opt, self._replicas_to_aggregate = opt, replicas_to_aggregate
        self._total_num_replicas = replicas_to_aggregate if total_num_replicas is None else total_num_replicas
        if min(replicas_to_aggregate, self._total_num_replicas) < 1:
            raise ValueError("replicas_to_aggregate and total_num_replicas must be at least 1.")
        self._variable_averages, self._variables_to_average = variable_averages, variables_to_average
        self._runner: QueueRunner | None = None

    def _update(self, gradients: list[Any], variables: Any, global_step: Any) -> Operation:
        step = self._optimizer.apply_gradients(list(zip(gradients, variables)), global_step)
        if self._variable_averages is None:
            return step
        with control_dependencies([step]), name_scope(""):
            return self._variable_averages.apply(self._variables_to_average)

    def _averaged_update(self, gradients: list[Any], variables: Any, global_step: Any) -> Operation:
        graph, parts = get_default_graph(), list(map(_parts, gradients))
        tensors = [tensor for part in parts for tensor in part.values()]
        attrs = {
            "parts": "".join(letter for part in parts for letter in part),
            "required": int(self._replicas_to_aggregate),
            "total": int(self._total_num_replicas),
        }
        kinds = [tensor.dtype.base_dtype for tensor in tensors]
        start = graph.create_op("ReplicaGradients", tensors, kinds, name=f"{self._name}/gradients", attrs=attrs)
        outputs = iter(start.outputs)
        means = [[next(outputs) for _ in part] for part in parts]
        with control_dependencies([start]):
            averaged = [IndexedSlices(*mean) if len(mean) > 1 else next(iter(mean), None) for mean in means]
            with control_dependencies([self._update(averaged, variables, global_step)]):
                return graph.create_op("ReplicaUpdate", [], [], name=f"{self._name}/update")

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        """Return a tensor whose run hands in this replica's gradients, and gives the global step that follows."""
        pairs = list(grads_and_vars)
        if not pairs:
            raise ValueError("SyncReplicasOptimizer needs at least one variable.")
        if global_step is None:
            raise ValueError("SyncReplicasOptimizer needs a global_step.")
        with colocate_with(ops.no_op()):  # which a device setter gives to the worker
            self._local_step = ops.Variable(
                0, False, [GraphKeys.LOCAL_VARIABLES], dtype=global_step.dtype.base_dtype, name="sync_rep_local_step"
            )
        self.local_step_init_op = self.chief_init_op = ops.assign(self._local_step, global_step)
        self.ready_for_local_init_op = ops.report_uninitialized_variables(ops.global_variables())
        gradients = [None if grad is None else convert_to_tensor_or_indexed_slices(grad) for grad, _ in pairs]
        alone = self._replicas_to_aggregate == self._total_num_replicas == 1
        update = (self._update if alone else self._averaged_update)(gradients, [v for _, v in pairs], global_step)
        self._runner = _IdleRunner(ops.FIFOQueue(1, dtypes.int32, name="dummy_queue"), [ops.no_op()])
        with control_dependencies([update]):
            read = global_step.read_value() if isinstance(global_step, ops.Variable) else global_step
            return ops.assign(self._local_step, read, name=name)

    def get_chief_queue_runner(self) -> QueueRunner:
        """Return a runner that starts no threads."""
        if self._runner is None:
            raise ValueError("Call apply_gradients or minimize first.")
        return self._runner

    def get_init_tokens_op(self, num_tokens: int = -1) -> Operation:
        """Return an op with nothing to do."""
        self.get_chief_queue_runner()
        needed = self._replicas_to_aggregate - self._total_num_replicas
        if num_tokens != -1 and num_tokens < needed:
            raise ValueError(f"The first step needs {needed} tokens, but num_tokens is {num_tokens}.")
        return ops.no_op(name="no_init_tokens")

    def make_session_run_hook(self, is_chief: bool, num_tokens: int = -1) -> Any:
        """Return a hook with nothing to do."""
        return train.SessionRunHook()
