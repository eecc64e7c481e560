"""What a model_fn is asked for, and what it returns."""

import collections
import inspect
from collections.abc import Callable
from typing import Any

from tf1compat import ops
from tf1compat.estimator.export.outputs import with_default_output
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.train.loops.hook_protocol import checked_hooks
from tf1compat.train.loops.scaffolding import Scaffold


class ModeKeys:
    """The values of a model_fn's `mode`."""

    TRAIN = "train"
    EVAL = "eval"
    PREDICT = "infer"


def parameter_names(function: Callable[..., Any]) -> list[str]:
    """Return the arguments that a function names, without those that `functools.partial` has given by keyword."""
    given = getattr(function, "keywords", None) or ()
    found = inspect.signature(function).parameters.values()
    return [p.name for p in found if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) and p.name not in given]


def call_with_wanted(function: Callable[..., Any], **offered: Any) -> Any:
    """Call a function with those of the offered arguments that it names."""
    names = parameter_names(function)
    return function(**{name: value for name, value in offered.items() if name in names})


def _check(value: Any, role: str, may_be_node: bool = False) -> None:
    if not isinstance(value, Tensor | ops.Variable | ops.SparseTensor) and not (
        may_be_node and isinstance(value, Operation)
    ):
        raise TypeError(f"{role} must be a Tensor{' or an Operation' if may_be_node else ''}, not {value!r}")
    if value.graph is not get_default_graph():
        raise ValueError(f"{role} belongs to another graph: build everything inside the model_fn and the input_fn.")


def _metric_pair(key: str, metric: Any) -> tuple[Any, Any]:
    if hasattr(metric, "_get_estimator_ops"):  # a Keras metric
        return metric._get_estimator_ops()
    if not (isinstance(metric, tuple) and len(metric) == 2):
        raise TypeError(f"eval_metric_ops['{key}'] must be a tuple of value and update op, not {metric!r}")
    return metric


class EstimatorSpec(
    collections.namedtuple(
        "EstimatorSpec",
        "mode predictions loss train_op eval_metric_ops export_outputs training_chief_hooks training_hooks scaffold"
        " evaluation_hooks prediction_hooks",
    )
):
    """The nodes and hooks of a model in one mode."""

    def __new__(
        cls,
        mode: str,
        predictions: Any = None,
        loss: Any = None,
        train_op: Any = None,
        eval_metric_ops: Any = None,
        export_outputs: Any = None,
        training_chief_hooks: Any = None,
        training_hooks: Any = None,
        scaffold: Any = None,
        evaluation_hooks: Any = None,
        prediction_hooks: Any = None,
    ) -> EstimatorSpec:
        for role, value, modes in [
            ("train_op", train_op, [ModeKeys.TRAIN]),
            ("loss", loss, [ModeKeys.TRAIN, ModeKeys.EVAL]),
            ("predictions", predictions, [ModeKeys.PREDICT]),
        ]:
            if value is None and mode in modes:
                raise ValueError(f"An EstimatorSpec for the mode '{mode}' needs {role}.")
            for part in value.values() if isinstance(value, dict) else [] if value is None else [value]:
                _check(part, role, may_be_node=role == "train_op")
        if loss is not None:
            if loss.shape.num_elements() not in (None, 1):
                raise ValueError(f"The loss must be one number, not {loss!r}")
            loss = loss if loss.shape.ndims == 0 else ops.reshape(loss, [])
        if not isinstance(eval_metric_ops, dict | None):
            raise TypeError(f"eval_metric_ops must be a dict, not {eval_metric_ops!r}")
        if not isinstance(scaffold, Scaffold | None):
            raise TypeError(f"scaffold must be a tf.train.Scaffold, not {scaffold!r}")
        return super().__new__(
            cls,
            mode,
            {} if predictions is None else predictions,
            loss,
            train_op,
            {key: _metric_pair(key, metric) for key, metric in (eval_metric_ops or {}).items()},
            with_default_output(export_outputs, predictions) if mode == ModeKeys.PREDICT else export_outputs,
            tuple(checked_hooks(training_chief_hooks)),
            tuple(checked_hooks(training_hooks)),
            scaffold or Scaffold(),
            tuple(checked_hooks(evaluation_hooks)),
            tuple(checked_hooks(prediction_hooks)),
        )

    def _replace(self, **changes: Any) -> EstimatorSpec:
        if changes.get("mode", self.mode) != self.mode:
            raise ValueError("The mode of an EstimatorSpec cannot be replaced.")
        return EstimatorSpec(**(self._asdict() | changes))
