"""Batch and layer normalisation."""

import functools
from typing import Any

from tf1compat import nn, ops
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import colocate_with, control_dependencies, name_scope
from tf1compat.graph.shapes import TensorShape
from tf1compat.keras.engine.base_layer import Layer
from tf1compat.keras.engine.configured import configure, configured_weight, known_size
from tf1compat.keras.engine.input_spec import InputSpec
from tf1compat.keras.engine.phases import known_flag, smart_cond
from tf1compat.keras.engine.state import floatx, learning_phase

Affine = tuple[Any, Any]  # scale and offset; None stands for 1 or 0


def _positive_axes(axis: Any, shape: TensorShape) -> list[int]:
    rank = shape.ndims
    if not rank:
        raise ValueError(f"Normalising needs an input of known rank, not of shape {shape}.")
    axes = [a + rank if a < 0 else a for a in ([axis] if isinstance(axis, int) else axis)]
    if len(set(axes)) < len(axes) or not all(0 <= a < rank for a in axes):
        raise ValueError(f"`axis` must name distinct axes of shape {shape}, not {axis}.")
    return axes


def _followed_by(first: Affine, second: Affine) -> Affine:
    scale, offset = first
    if second[0] is not None:
        scale, offset = scale * second[0], offset * second[0]
    return scale, offset if second[1] is None else offset + second[1]


def _only_in_training(training: Any, scale: Any, offset: Any) -> Affine:
    return (
        smart_cond(training, lambda: scale, lambda: ops.ones_like(scale)),
        smart_cond(training, lambda: offset, lambda: ops.zeros_like(offset)),
    )


def _move_towards(variable: Any, value: Any, momentum: Any) -> Any:
    dtype = variable.dtype.base_dtype
    with name_scope("AssignMovingAvg") as scope, colocate_with(variable):
        rate = ops.cast(ops.convert_to_tensor(1.0 - momentum, name="decay"), dtype)
        return ops.assign_sub(variable, (variable - ops.cast(value, dtype)) * rate, name=scope)


class BatchNormalization(Layer):
    """Normalise by the batch's moments in training, and by their moving averages otherwise."""

    supports_masking = True
    _bessels_correction_test_only = True  # If cleared, the fused op's moving variance is biased like the unfused one.
    momentum: Any
    epsilon: float
    center: bool
    scale: bool
    renorm: bool
    renorm_momentum: float
    virtual_batch_size: int | None
    adjustment: Any
    moving_variance_initializer: Any

    @property
    def _omitted_config_keys(self) -> tuple[str, ...]:  # type: ignore[override]
        renorm_keys = () if self.renorm else ("renorm", "renorm_clipping", "renorm_momentum")
        return ("fused", "adjustment", *renorm_keys, *["virtual_batch_size"] * (self.virtual_batch_size is None))

    def __init__(
        self,
        axis: Any = -1,
        momentum: Any = 0.99,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        moving_mean_initializer: Any = "zeros",
        moving_variance_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        renorm: bool = False,
        renorm_clipping: Any = None,
        renorm_momentum: float = 0.99,
        fused: bool | None = None,
        trainable: bool = True,
        virtual_batch_size: int | None = None,
        adjustment: Any = None,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        configure(self, locals())
        if not isinstance(axis, int | list | tuple):
            raise TypeError(f"`axis` must be an integer or a list of them, not {axis!r}.")
        self.axis: Any = axis
        self.fused, self.renorm_clipping = fused is None or fused, renorm_clipping or {}
        if renorm and set(self.renorm_clipping) - {"rmax", "rmin", "dmax"}:
            raise ValueError(f"renorm_clipping takes the keys rmax, rmin and dmax, not {list(renorm_clipping)}.")

    def build(self, input_shape: Any) -> None:
        shape = TensorShape(input_shape)
        axes, virtual = _positive_axes(self.axis, shape), self.virtual_batch_size is not None
        if virtual and (self.virtual_batch_size <= 0 or 0 in axes or self.adjustment):  # type: ignore[operator]
            raise ValueError("virtual_batch_size must be positive, and excludes `adjustment` and axis 0.")
        sizes = {axis: known_size(shape, axis, self) for axis in axes}
        self.input_spec = InputSpec(ndim=shape.ndims, axes=sizes)
        self.fused = (
            self.fused and shape.ndims == 4 and axes in ([1], [3]) and not (self.renorm or virtual or self.adjustment)
        )
        self.axis = [axis + virtual for axis in axes]
        if len(axes) == 1 and not virtual:
            each = list(sizes.values())
        else:
            each = [1] * virtual + [sizes.get(axis, 1) for axis in range(len(shape))]
        dtype = dtypes.as_dtype(self.dtype or floatx())
        self._param_dtype = dtype = dtypes.float32 if dtype.size < 4 else dtype
        self.gamma, self._scale = self._parameter("gamma", self.scale, each, 1.0)
        self.beta, self._offset = self._parameter("beta", self.center, each, 0.0)
        self._add_averages(each)
        self.built = True

    def _parameter(self, name: str, wanted: bool, shape: list[int], neutral: float) -> tuple[Any, Any]:
        """Return a parameter or None, and what to compute with: the fused op needs a value either way."""
        if wanted:
            variable = configured_weight(self, name, shape, dtype=self._param_dtype)
            return variable, variable
        return None, ops.constant(neutral, self._param_dtype, shape) if self.fused else None

    def _add_averages(self, shape: list[int]) -> None:
        def stddev(*args: Any, **kwargs: Any) -> Any:
            return ops.sqrt(self.moving_variance_initializer(*args, **kwargs))

        add = functools.partial(configured_weight, self, shape=shape, dtype=self._param_dtype, trainable=False)
        scope = getattr(self, "_scope", None) or ops.VariableScope(False)
        # The averages are assigned whole, so they are never partitioned.
        partitioner = scope.partitioner
        scope.set_partitioner(None)
        try:
            self.moving_mean, self.moving_variance = add("moving_mean"), add("moving_variance")
            if self.renorm:
                self.moving_stddev = add("moving_stddev", initializer=stddev)
                self.renorm_mean = add("renorm_mean", prefix="moving_mean")
                self.renorm_stddev = add("renorm_stddev", initializer=stddev)
        finally:
            scope.set_partitioner(partitioner)

    def call(self, inputs: Any, training: Any = None) -> Any:
        training = learning_phase() if training is None else training
        if self.fused:
            return self._fused(inputs, training)
        if self.virtual_batch_size is None:
            return self._unfused(inputs, training)
        example = inputs.shape.as_list()[1:]
        grouped = ops.reshape(inputs, [self.virtual_batch_size, -1, *example])
        return ops.reshape(self._unfused(grouped, training), [-1, *example])

    def _fused(self, inputs: Any, training: Any) -> Any:
        order = "NCHW" if self.axis == [1] else "NHWC"
        normalize = functools.partial(
            nn.fused_batch_norm, inputs, self._scale, self._offset, epsilon=self.epsilon, data_format=order
        )
        outputs, mean, variance = smart_cond(
            training, normalize, lambda: normalize(self.moving_mean, self.moving_variance, is_training=False)
        )
        if not self._bessels_correction_test_only:
            sample_size = ops.cast(ops.size(inputs) / ops.size(variance), variance.dtype)
            variance *= (sample_size - 1) / sample_size
        known = known_flag(training)
        if known is None:
            momentum = ops.cond(training, lambda: self.momentum, lambda: 1.0)
        else:
            momentum = ops.convert_to_tensor(self.momentum)
        if known is not False:
            self.add_update(_move_towards(self.moving_mean, mean, momentum))
            self.add_update(_move_towards(self.moving_variance, variance, momentum))
        return outputs

    def _unfused(self, inputs: Any, training: Any) -> Any:
        rank, virtual = inputs.shape.ndims, self.virtual_batch_size is not None
        reduced = [axis for axis in range(rank) if axis not in self.axis and not (virtual and axis == 1)]

        def spread(value: Any) -> Any:
            if value is None or value.shape.ndims == rank or self.axis == [rank - 1]:
                return value
            return ops.reshape(value, [inputs.shape[a].value if a in self.axis else 1 for a in range(rank)])

        affine = spread(self.gamma), spread(self.beta)
        mean, variance = self.moving_mean, self.moving_variance
        if known_flag(training) is not False:
            if self.adjustment:
                affine = _followed_by(_only_in_training(training, *self.adjustment(ops.shape(inputs))), affine)
            batch = nn.moments(ops.cast(inputs, self._param_dtype), reduced, keep_dims=virtual or len(self.axis) > 1)
            mean = smart_cond(training, lambda: batch[0], lambda: ops.convert_to_tensor(self.moving_mean))
            variance = smart_cond(training, lambda: batch[1], lambda: ops.convert_to_tensor(self.moving_variance))
            seen = [ops.reduce_mean(moment, 1, keepdims=True) if virtual else moment for moment in (mean, variance)]
            if self.renorm:
                (r, d), seen = self._renormalize(training, *seen)
                correction = (
                    spread(ops.stop_gradient(r, "renorm_r")),
                    spread(ops.stop_gradient(d, "renorm_d")),
                )
                affine = _followed_by(correction, affine)
            self._update_averages(training, *seen)
        mean, variance, offset, scale = (
            None if value is None else ops.cast(value, inputs.dtype) for value in (mean, variance, *affine[::-1])
        )
        outputs = nn.batch_normalization(inputs, spread(mean), spread(variance), offset, scale, self.epsilon)
        outputs.set_shape(inputs.shape)
        return outputs

    def _update_averages(self, training: Any, mean: Any, variance: Any) -> None:
        def update_variance() -> Any:
            if not self.renorm:
                return _move_towards(self.moving_variance, variance, self.momentum)
            stddev = _move_towards(self.moving_stddev, ops.sqrt(variance + self.epsilon), self.momentum)
            return ops.assign(self.moving_variance, nn.relu(stddev * stddev - self.epsilon))

        update_mean = functools.partial(_move_towards, self.moving_mean, mean, self.momentum)
        self.add_update(smart_cond(training, update_mean, lambda: self.moving_mean))
        self.add_update(smart_cond(training, update_variance, lambda: self.moving_variance))

    def _renormalize(self, training: Any, mean: Any, variance: Any) -> tuple[Affine, list[Any]]:
        """Return batch renormalisation's correction, and the moments once its averages have moved."""
        stddev = ops.sqrt(variance + self.epsilon)
        usual = ops.maximum(self.renorm_stddev, ops.sqrt(ops.constant(self.epsilon, stddev.dtype)))
        r, d = stddev / usual, (mean - self.renorm_mean) / usual
        with control_dependencies([r, d]):  # These read the averages before they move.
            mean, stddev = ops.identity(mean), ops.identity(stddev)
        rmin, rmax, dmax = (self.renorm_clipping.get(key) for key in ("rmin", "rmax", "dmax"))
        r = r if rmin is None else ops.maximum(r, rmin)
        r = r if rmax is None else ops.minimum(r, rmax)
        d = d if dmax is None else ops.minimum(ops.maximum(d, -dmax), dmax)
        correction = _only_in_training(training, r, d)

        def moved(average: Any, value: Any) -> Any:
            move = functools.partial(_move_towards, average, ops.identity(value), self.renorm_momentum)
            return smart_cond(training, move, lambda: ops.identity(average))

        with control_dependencies([moved(self.renorm_mean, mean), moved(self.renorm_stddev, stddev)]):
            return correction, [ops.identity(mean), ops.identity(variance)]


class LayerNormalization(Layer):
    """Normalise each example over `axis`."""

    supports_masking = True
    axis: Any
    epsilon: float
    center: bool
    scale: bool

    def __init__(
        self,
        axis: Any = -1,
        epsilon: float = 0.001,
        center: bool = True,
        scale: bool = True,
        beta_initializer: Any = "zeros",
        gamma_initializer: Any = "ones",
        beta_regularizer: Any = None,
        gamma_regularizer: Any = None,
        beta_constraint: Any = None,
        gamma_constraint: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable=trainable, name=name, **kwargs)
        configure(self, locals())

    def build(self, input_shape: Any) -> None:
        self.axis = _positive_axes(self.axis, TensorShape(input_shape))
        shape = [known_size(input_shape, axis, self) for axis in self.axis]
        self.gamma = configured_weight(self, "gamma", shape) if self.scale else None
        self.beta = configured_weight(self, "beta", shape) if self.center else None
        self.built = True

    def call(self, inputs: Any) -> Any:
        mean, variance = nn.moments(inputs, self.axis, keep_dims=True)
        shape = [size if axis in self.axis else 1 for axis, size in enumerate(inputs.shape.as_list())]
        scale, offset = (
            value if value is None or self.axis == [len(shape) - 1] else ops.reshape(value, shape)
            for value in (self.gamma, self.beta)
        )
        return nn.batch_normalization(inputs, mean, variance, offset, scale, self.epsilon)
