"""A network that predicts a window of a series from the window before it, and from periodic features of time."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tf1compat import layers, metrics, nn, ops, train
from tf1compat.contrib.timeseries.input_pipeline import STATE_KEY, Features
from tf1compat.estimator.base import Estimator
from tf1compat.estimator.configuration import RunConfig
from tf1compat.estimator.specs import EstimatorSpec, ModeKeys
from tf1compat.graph import dtypes
from tf1compat.graph.nodes import Operation, Tensor
from tf1compat.graph.shapes import TensorShape
from tf1compat.metrics.accumulators import metric_variable


def _track_moments(values: Tensor | None, feature_count: int) -> tuple[Tensor, Tensor]:
    """Return the mean and variance of all training values so far, including `values` if given."""

    def get_statistic(name: str, value: Any) -> Any:
        return ops.get_variable(name, initializer=value, trainable=False, use_resource=True)

    zeros = np.zeros(feature_count, np.float32)
    mean = get_statistic("input_statistics/overall_feature_mean", zeros)
    variance = get_statistic("input_statistics/overall_feature_var", zeros + 1)
    count = get_statistic("input_statistics_auxiliary/example_count", np.int64(0))
    total = get_statistic("input_statistics_auxiliary/overall_feature_sum", zeros)
    squares = get_statistic("input_statistics_auxiliary/overall_feature_sum_of_squares", zeros)
    if values is None:
        return mean, variance
    size = ops.to_float(count.assign_add(ops.size(values[..., 0], out_type=dtypes.int64)))
    new_mean = total.assign_add(ops.reduce_sum(values, [0, 1])) / size
    new_variance = (squares.assign_add(ops.reduce_sum(values**2, [0, 1])) / size - new_mean**2) * size / (size - 1)
    return mean.assign(new_mean), variance.assign(new_variance)


def _keep_last_value(tensor: Tensor) -> tuple[Tensor, Operation]:
    """Return a metric whose value is `tensor` in the last evaluation step."""
    variable = metric_variable([], tensor.dtype, validate_shape=False)
    return variable.value(), ops.assign(variable, tensor, validate_shape=False).op


class ARModel:
    """The graph of an ARRegressor. Values are standardized by the moments of the training data."""

    SQUARED_LOSS, NORMAL_LIKELIHOOD_LOSS = "squared_loss", "normal_likelihood_loss"

    def __init__(
        self,
        periodicities: int | Sequence[int] | None,
        input_window_size: int,
        output_window_size: int,
        num_features: int,
        *,
        num_time_buckets: int = 10,
        loss: str = NORMAL_LIKELIHOOD_LOSS,
        hidden_layer_sizes: Sequence[int] | None = None,
    ) -> None:
        if loss not in (self.SQUARED_LOSS, self.NORMAL_LIKELIHOOD_LOSS):
            raise ValueError(f"loss must be SQUARED_LOSS or NORMAL_LIKELIHOOD_LOSS, got {loss!r}.")
        self.input_window_size, self.output_window_size = input_window_size, output_window_size
        self.window_size, self.num_features, self.loss = input_window_size + output_window_size, num_features, loss
        self._periods, self._bucket_count = np.int64(periodicities or ()).reshape(-1), num_time_buckets
        self._hidden_layer_sizes = hidden_layer_sizes or ()

    def _encode_times(self, times: Tensor) -> Tensor:
        """Divide each period into buckets, and give the bucket of each time its fractional position there."""
        phases = ops.to_float(times[..., None] % self._periods) * self._bucket_count / np.float32(self._periods)
        offsets = nn.relu(phases[..., None] - np.arange(self._bucket_count, dtype=np.float32))
        shape = [ops.shape(times)[0], self.window_size, len(self._periods) * self._bucket_count]
        return ops.reshape(offsets * ops.to_float(offsets < 1), shape)

    def _predict_window(self, times: Tensor, inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Return the mean and variance of an output window, given the times of both windows and the input values."""
        encoded, split = self._encode_times(times), self.input_window_size
        inputs = ops.ensure_shape(inputs, [None, split, self.num_features])
        parts = ops.concat([encoded[:, :split], inputs], 2), encoded[:, split:]
        hidden = ops.concat([layers.flatten(part) for part in parts if part.shape[1:].num_elements()], 1)
        with ops.variable_scope("model/flat_prediction_model", reuse=ops.AUTO_REUSE, use_resource=True):
            for index, size in enumerate(self._hidden_layer_sizes):
                hidden = layers.dense(hidden, size, nn.relu, name=f"sequential/dense{f'_{index}' if index else ''}")
            shape = [-1, self.output_window_size, self.num_features]
            mean, log_variance = (
                ops.reshape(layers.dense(hidden, shape[1] * shape[2], name=name), shape)
                for name in ("predicted_mean", "log_sigma_square")
            )
        return mean, ops.exp(log_variance)

    def _compute_loss(self, errors: Tensor, variance: Tensor) -> Tensor:
        if self.loss == self.SQUARED_LOSS:
            return ops.reduce_mean(ops.square(errors))
        variance = ops.maximum(variance, 1e-5)
        # TF has the logarithm of the deviation where the normal density has that of the variance.
        return ops.reduce_mean(ops.square(errors) / variance + ops.log(2 * math.pi * ops.sqrt(variance))) / 2

    def build_training_loss(self, times: Tensor, values: Tensor) -> Tensor:
        """Return the loss of a batch of windows."""
        if not times.shape.is_compatible_with([None, self.window_size]):
            raise ValueError(f"Training requires windows of size {self.window_size}, got times of shape {times.shape}.")
        center, spread = _track_moments(values, self.num_features)
        scaled = (values - center) / ops.sqrt(spread)
        mean, variance = self._predict_window(times, scaled[:, : self.input_window_size])
        return self._compute_loss(mean - scaled[:, self.input_window_size :], variance)

    def build_evaluation(self, times: Tensor, values: Tensor) -> tuple[Tensor, Features]:
        """Return the loss and the predictions of the consecutive output windows that end with the series."""
        center, spread = _track_moments(None, self.num_features)
        scaled, (batch_size, length) = (values - center) / ops.sqrt(spread), ops.unstack(ops.shape(times), 2)
        first = self.input_window_size + (length - self.input_window_size) % self.output_window_size
        indices = ops.range(first, length, self.output_window_size)[:, None] - self.input_window_size
        indices += ops.range(self.window_size)
        window_times = ops.reshape(ops.gather(times, indices, axis=1), [-1, self.window_size])
        windows = ops.reshape(ops.gather(scaled, indices, axis=1), [-1, self.window_size, self.num_features])
        outputs = self._predict_window(window_times, windows[:, : self.input_window_size])
        mean, variance = (ops.reshape(output, [batch_size, -1, self.num_features]) for output in outputs)
        unit = ops.sqrt(spread) if self.loss == self.SQUARED_LOSS else 1.0
        state = slice(None), slice(length - self.input_window_size, None)
        return self._compute_loss((mean - scaled[:, first:]) * unit, variance), {
            "mean": mean * ops.sqrt(spread) + center,
            "covariance": variance * spread,
            "observed": values[:, first:],
            "times": times[:, first:],
            STATE_KEY: (times[state], scaled[state], scaled[state][..., :0]),
        }

    def build_forecast(self, times: Tensor, state: Sequence[Tensor]) -> Features:
        """Return the predictions at `times`, feeding each output window back as input."""
        center, spread = _track_moments(None, self.num_features)
        length, step = ops.shape(times)[1], self.output_window_size
        all_times = ops.pad(ops.concat([state[0], times], 1), [[0, 0], [0, step]])

        def append_window(start: Tensor, means: Tensor, variances: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            mean, variance = self._predict_window(all_times[:, start : start + self.window_size], means[:, start:])
            return start + step, ops.concat([means, mean], 1), ops.concat([variances, variance], 1)

        # The first window is outside the loop, since it creates the variables.
        first = append_window(ops.constant(0), state[1], state[1][:, :0])
        invariants = tuple(TensorShape(None) for _ in first)
        _, means, variances = ops.while_loop(lambda start, *_: start < length, append_window, first, invariants)
        variances = ops.ones_like(variances) if self.loss == self.SQUARED_LOSS else variances
        mean = means[:, self.input_window_size :][:, :length] * ops.sqrt(spread) + center
        return {"mean": mean, "covariance": variances[:, :length] * spread, "times": times}


class ARRegressor(Estimator):
    """An Estimator for an ARModel."""

    def __init__(
        self,
        periodicities: int | Sequence[int] | None,
        input_window_size: int,
        output_window_size: int,
        num_features: int,
        exogenous_feature_columns: Sequence[Any] | None = None,
        num_time_buckets: int = 10,
        loss: str = ARModel.NORMAL_LIKELIHOOD_LOSS,
        hidden_layer_sizes: Sequence[int] | None = None,
        anomaly_prior_probability: float | None = None,
        anomaly_distribution: str | None = None,
        optimizer: train.Optimizer | None = None,
        model_dir: str | None = None,
        config: RunConfig | None = None,
    ) -> None:
        if exogenous_feature_columns or anomaly_prior_probability is not None:
            raise NotImplementedError("tf1compat's ARRegressor has no exogenous_feature_columns or anomaly model.")
        sizes = periodicities, input_window_size, output_window_size, num_features
        model = ARModel(*sizes, num_time_buckets=num_time_buckets, loss=loss, hidden_layer_sizes=hidden_layer_sizes)

        def build_model(features: Features, mode: str) -> EstimatorSpec:
            times = ops.to_int64(features["times"])
            if mode == ModeKeys.PREDICT:
                return EstimatorSpec(mode, model.build_forecast(times, features[STATE_KEY]))
            values = ops.to_float(features["values"])
            if mode == ModeKeys.TRAIN:
                cost = model.build_training_loss(times, values)
                update = (optimizer or train.AdagradOptimizer(0.1)).minimize(cost, train.get_global_step())
                return EstimatorSpec(mode, loss=cost, train_op=update)
            cost, outputs = model.build_evaluation(times, values)
            state_values, state_updates = zip(*map(_keep_last_value, outputs.pop(STATE_KEY)))
            results: dict[str, Any] = {key: _keep_last_value(value) for key, value in outputs.items()}
            results |= {STATE_KEY: (state_values, ops.group(state_updates)), "average_loss": metrics.mean(cost)}
            return EstimatorSpec(mode, loss=cost, eval_metric_ops=results)

        super().__init__(build_model, model_dir, config)
