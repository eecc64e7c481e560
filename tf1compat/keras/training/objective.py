"""The loss and metrics that `Model.compile` adds to the graph."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tf1compat import ops
from tf1compat.graph.defaults import name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import losses, metrics
from tf1compat.keras.engine import state
from tf1compat.keras.engine.calls import get_mask
from tf1compat.keras.engine.weights import as_list, deduplicate
from tf1compat.keras.metrics.base import Mean, MeanMetricWrapper, Metric

if TYPE_CHECKING:
    from tf1compat.keras.engine.model import Model

# For each alias: the name in logs, and the binary, sparse and one-hot forms.
_METRIC_ALIASES = {
    **dict.fromkeys(
        ["accuracy", "acc"], ("acc", "binary_accuracy", "sparse_categorical_accuracy", "categorical_accuracy")
    ),
    **dict.fromkeys(
        ["crossentropy", "ce"],
        ("ce", "binary_crossentropy", "sparse_categorical_crossentropy", "categorical_crossentropy"),
    ),
}


@dataclasses.dataclass
class CompileSettings:
    """The arguments of `compile`, other than the optimizer."""

    loss: Any
    metrics: Any
    loss_weights: Any
    sample_weight_mode: Any
    weighted_metrics: Any
    target_tensors: Any
    session_kwargs: dict[str, Any]


@dataclasses.dataclass
class Endpoint:
    """An output that has a loss."""

    name: str
    output: Tensor
    loss: Any
    target: Any
    is_target_fed: bool
    sample_weight: Tensor
    is_temporal: bool

    @property
    def loss_name(self) -> str | None:
        """The name of the loss function, if it is a built-in one."""
        function = self.loss.fn if isinstance(self.loss, losses.LossFunctionWrapper) else self.loss
        is_builtin = getattr(function, "__module__", "").startswith("tf1compat.")
        return getattr(function, "__name__", None) if is_builtin else None


def distribute_over_outputs(value: Any, names: Sequence[str], argument: str, default: Any = None) -> list[Any]:
    """Return an entry for each output, from one value for all, a list or a dictionary."""
    if isinstance(value, Mapping):
        if unknown := sorted(value.keys() - set(names)):
            raise ValueError(f"Unknown entries in the `{argument}` dictionary: {unknown}. The outputs are {names}.")
        return [value.get(name, default) for name in names]
    if isinstance(value, list | tuple):
        if len(value) != len(names):
            raise ValueError(f"`{argument}` needs an entry for each of the outputs {names}, got {len(value)} entries.")
        return list(value)
    return [default if value is None else value] * len(names)


def _distribute_metrics(value: Any, names: Sequence[str], argument: str) -> list[list[Any]]:
    if isinstance(value, list | tuple) and not any(isinstance(item, list | tuple) for item in value):
        return [[_copy_metric(item) if len(names) > 1 else item for item in value] for _ in names]
    if value and not isinstance(value, list | tuple | Mapping):
        raise TypeError(f"`{argument}` must be a list or a dictionary, got {value!r}.")
    return [as_list(item) for item in distribute_over_outputs(value or None, names, argument, [])]


def _copy_metric(metric: Any) -> Any:
    return type(metric).from_config(metric.get_config()) if isinstance(metric, Metric) else metric


def _get_name(function: Any) -> str:
    return getattr(function, "name", None) or getattr(function, "__name__", type(function).__name__)


class Objective:
    """A compiled model's targets, total loss and metrics, as `tf.keras` defines them."""

    get_loss: Callable[[Any], Any] = staticmethod(losses.get)
    get_metric: Callable[[Any], Any] = staticmethod(metrics.get)

    def __init__(self, model: Model, settings: CompileSettings, target_ranks: Mapping[str, int]) -> None:
        self.names = ["loss"]
        self.tensors: list[Tensor] = []  # one for each name after "loss"
        self.stateful_metrics: dict[str, Any] = {}
        self._output_names = names = model.output_names
        self.loss_functions = list(map(self.get_loss, distribute_over_outputs(settings.loss, names, "loss")))
        modes = distribute_over_outputs(settings.sample_weight_mode, names, "sample_weight_mode")
        targets = distribute_over_outputs(settings.target_tensors, names, "target_tensors")
        self.endpoints = [
            self._create_endpoint(name, output, loss, target, mode, target_ranks.get(name))
            for name, output, loss, target, mode in zip(names, model.outputs, self.loss_functions, targets, modes)
            if loss is not None
        ]
        self.fed_endpoints = [endpoint for endpoint in self.endpoints if endpoint.is_target_fed]
        with name_scope("loss"):
            self.total_loss = self._add_losses(model, settings)
        with name_scope("metrics"):
            self._add_metrics(settings)
        for result in model._select_computable(model._list_metric_results()):
            self._report(result._metric_obj.name, result, result._metric_obj)

    def _create_endpoint(
        self, name: str, output: Tensor, loss: Any, target: Any, mode: str | None, target_rank: int | None
    ) -> Endpoint:
        if mode not in (None, "temporal", "samplewise"):
            raise ValueError(f"sample_weight_mode must be None or 'temporal', got {mode!r}.")
        if target is None:
            rank = output.shape.ndims if target_rank is None else target_rank
            target = ops.placeholder(output.dtype, None if rank is None else [None] * rank, f"{name}_target")
        weight_rank = 2 if mode == "temporal" else 1
        ones = ops.ones([1] * weight_rank, state.floatx())
        weight = ops.placeholder_with_default(ones, [None] * weight_rank, f"{name}_sample_weights")
        return Endpoint(name, output, loss, target, target.op.type == "Placeholder", weight, mode == "temporal")

    def _report(self, name: str, tensor: Tensor, metric: Any = None) -> None:
        candidates = (f"{name}_{index}" if index else name for index in range(len(self.names) + 1))
        name = next(candidate for candidate in candidates if candidate not in self.names)
        self.names.append(name)
        self.tensors.append(tensor)
        if metric is not None:
            self.stateful_metrics[name] = metric

    def list_metric_objects(self) -> list[Any]:
        """Return the metrics that accumulate over batches."""
        return deduplicate(self.stateful_metrics.values())

    # Losses

    def _add_losses(self, model: Model, settings: CompileSettings) -> Tensor:
        weights = distribute_over_outputs(settings.loss_weights, self._output_names, "loss_weights", 1.0)
        weight_by_name = dict(zip(self._output_names, weights))
        terms = []
        for endpoint in self.endpoints:
            with name_scope(f"{endpoint.name}_loss"):
                loss = self._compute_loss(endpoint)
            if len(self._output_names) > 1:
                self._report_output_loss(f"{endpoint.name}_loss", loss)
            terms.append(weight_by_name[endpoint.name] * loss)
        terms += model._select_computable(model.losses)
        if not terms:
            raise ValueError("The model cannot be compiled because it has no loss to optimize.")
        return sum((ops.cast(term, terms[0].dtype) for term in terms[1:]), terms[0])

    def _combine_weights(self, endpoint: Endpoint, weight: Tensor | None) -> Tensor | None:
        """Return the product of the sample weights and the output's mask, either of which may be missing."""
        if (mask := get_mask(endpoint.output)) is None:
            return weight
        mask = ops.cast(mask, state.floatx())
        return mask if weight is None else losses.multiply_leading_axes(mask, weight)

    def _compute_loss(self, endpoint: Endpoint) -> Tensor:
        loss = endpoint.loss
        if not isinstance(loss, losses.Loss):
            loss = losses.LossFunctionWrapper(loss, name=_get_name(loss).strip("<>"))
        return loss(endpoint.target, endpoint.output, self._combine_weights(endpoint, endpoint.sample_weight))

    def _report_output_loss(self, name: str, loss: Tensor) -> None:
        metric = Mean(name)
        self._report(name, metric(loss), metric)

    # Metrics

    def _add_metrics(self, settings: CompileSettings) -> None:
        names = self._output_names
        plain = dict(zip(names, _distribute_metrics(settings.metrics, names, "metrics")))
        weighted = dict(zip(names, _distribute_metrics(settings.weighted_metrics, names, "weighted_metrics")))
        for endpoint in self.endpoints:
            prefix = f"{endpoint.name}_" if len(names) > 1 else ""
            for identifiers, infix, weight in ((plain, "", None), (weighted, "weighted_", endpoint.sample_weight)):
                for identifier in identifiers[endpoint.name]:
                    name, metric = self._resolve_metric(identifier, endpoint)
                    self._add_metric(f"{prefix}{infix}{name}", metric, endpoint, weight)

    def _resolve_metric(self, identifier: Any, endpoint: Endpoint) -> tuple[str, Any]:
        if not (isinstance(identifier, str) and identifier in _METRIC_ALIASES):
            metric = self.get_metric(identifier)
            return _get_name(metric), metric
        name, binary, sparse, one_hot = _METRIC_ALIASES[identifier]
        shape = endpoint.output.shape
        if endpoint.loss_name == "binary_crossentropy" or (shape.ndims and shape.as_list()[-1] == 1):
            return name, self.get_metric(binary)
        return name, self.get_metric(sparse if endpoint.loss_name == "sparse_categorical_crossentropy" else one_hot)

    def _add_metric(self, name: str, metric: Any, endpoint: Endpoint, weight: Tensor | None) -> None:
        if not isinstance(metric, Metric):
            metric = MeanMetricWrapper(metric, name.replace("<", "").replace(">", ""))
        result = metric(endpoint.target, endpoint.output, sample_weight=self._combine_weights(endpoint, weight))
        self._report(name, result, metric)
