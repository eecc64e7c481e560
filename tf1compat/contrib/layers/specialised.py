"""Layers from particular papers: divisive normalisation, spatial softmax and reversible blocks."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from tf1compat import layers, nn, ops
from tf1compat.contrib.framework.argument_scopes import add_arg_scope
from tf1compat.contrib.layers.conventions import keras_format, parameter
from tf1compat.graph.nodes import Tensor
from tf1compat.keras.engine.configured import known_size
from tf1compat.keras.engine.state import checked_data_format
from tf1compat.keras.engine.variants import arguments


def _at_least(x: Any, bound: float) -> Tensor:
    """Return `maximum(x, bound)`, letting through any gradient that would raise `x` towards the bound."""

    def bounded(value: Tensor) -> tuple[Tensor, Callable[[Tensor], Tensor]]:
        return ops.maximum(value, bound), lambda g: g * ops.cast((value >= bound) | (g < 0), g.dtype)

    return ops.custom_gradient(bounded)(ops.convert_to_tensor(x))


class GDN(layers.Layer):
    """Divide each channel by a trained norm of all channels (Ballé et al., 2016), or multiply if `inverse`."""

    def __init__(
        self,
        inverse: bool = False,
        beta_min: float = 1e-06,
        gamma_init: float = 0.1,
        reparam_offset: float = 2**-18,
        data_format: str = "channels_last",
        activity_regularizer: Any = None,
        trainable: bool = True,
        name: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(trainable, name, activity_regularizer=activity_regularizer, **kwargs)
        self.inverse, self.data_format = inverse, checked_data_format(data_format)
        self._beta_min, self._gamma_init, self._pedestal = beta_min, gamma_init, reparam_offset**2
        self.input_spec = layers.InputSpec(min_ndim=3, max_ndim=5)

    def _parameter(self, name: str, start: Callable[[], Tensor], shape: list[int], minimum: float) -> Tensor:
        # The variable holds a square root, which keeps the parameter from going below its minimum.
        root = self.add_weight(
            f"reparam_{name}", shape, initializer=lambda *_, **__: ops.sqrt(start() + self._pedestal)
        )
        return ops.square(_at_least(root, (minimum + self._pedestal) ** 0.5)) - self._pedestal

    def build(self, input_shape: Any) -> None:
        size = known_size(input_shape, -1 if self.data_format == "channels_last" else 1, self)
        self.beta = self._parameter("beta", lambda: ops.ones([size], self.dtype), [size], self._beta_min)
        self.gamma = self._parameter(
            "gamma", lambda: self._gamma_init * ops.eye(size, dtype=self.dtype), [size, size], 0.0
        )
        self.built = True

    def call(self, inputs: Any) -> Tensor:
        rank, last = len(inputs.shape), self.data_format == "channels_last"
        norms = ops.sqrt(ops.tensordot(ops.square(inputs), self.gamma, [[rank - 1 if last else 1], [0]]) + self.beta)
        norms = norms if last else ops.transpose(norms, [0, rank - 1, *range(1, rank - 1)])
        return inputs * norms if self.inverse else inputs / norms


def gdn(
    inputs: Any,
    inverse: bool = False,
    beta_min: float = 1e-06,
    gamma_init: float = 0.1,
    reparam_offset: float = 2**-18,
    data_format: str = "channels_last",
    activity_regularizer: Any = None,
    trainable: bool = True,
    name: Any = None,
    reuse: Any = None,
) -> Tensor:
    """Apply a new `GDN` layer."""
    return GDN(**arguments(locals(), "inputs", "reuse"), _scope=name, _reuse=reuse)(inputs)


@add_arg_scope
def spatial_softmax(
    features: Any,
    temperature: Any = None,
    name: Any = None,
    variables_collections: Any = None,
    trainable: bool = True,
    data_format: str = "NHWC",
) -> Tensor:
    """Return each channel's expected row and column, from -1 to 1, under a softmax over its pixels."""
    with ops.variable_scope(name, "spatial_softmax"):
        start = ops.constant_initializer(1.0 if temperature is None else temperature)
        temperature = parameter("temperature", (), features, start, variables_collections, trainable=trainable)
        maps = ops.transpose(features, [0, 3, 1, 2]) if keras_format(data_format) == "channels_last" else features
        sizes = ops.shape(maps)
        attention = ops.reshape(nn.softmax(ops.reshape(maps, [-1, sizes[2] * sizes[3]]) / temperature), sizes)
        rows, columns = (ops.linspace(-1.0, 1.0, sizes[axis]) for axis in (2, 3))
        expected = [ops.reduce_sum(attention * position, [2, 3]) for position in (rows[:, None], columns)]
        return ops.reshape(ops.stack(expected, -1), [-1, 2 * maps.shape[1].value])


def recompute_grad(fn: Any, use_data_dep: Any = "__rev_block_lib_default", tupleize_grads: bool = False) -> Any:
    """Return `fn`, for one forward pass. TF repeats it in the backward pass to save memory, which changes no value."""
    takes_flag = "is_recomputing" in inspect.signature(fn).parameters
    return functools.partial(fn, is_recomputing=False) if takes_flag else fn


class RevBlock(layers.Layer):
    """Residual layers on two halves, from whose outputs `backward` finds the inputs (Gomez et al., 2017)."""

    def __init__(
        self,
        f: Any,
        g: Any,
        num_layers: int = 1,
        f_side_input: Any = None,
        g_side_input: Any = None,
        use_efficient_backprop: bool = True,
        name: Any = "revblock",
        **kwargs: Any,
    ) -> None:
        super().__init__(name=name, **kwargs)
        self._pairs = list(
            zip(self._shared(f, "f", num_layers, f_side_input), self._shared(g, "g", num_layers, g_side_input))
        )

    @staticmethod
    def _shared(given: Any, label: str, count: int, side: Any) -> list[Any]:
        functions = given if isinstance(given, list) else [given] * count
        extra = (side,) if side else ()
        return [
            ops.make_template(f"revlayer_{i}/{label}", lambda x, f=f: f(x, *extra)) for i, f in enumerate(functions)
        ]

    def call(self, inputs: Any, forward: bool = True) -> tuple[Tensor, Tensor]:
        first, second = inputs
        for f, g in self._pairs if forward else reversed(self._pairs):
            if forward:
                first += f(second)
                second += g(first)
            else:
                second -= g(first)
                first -= f(second)
        return first, second

    def forward(self, x1: Any, x2: Any) -> tuple[Tensor, Tensor]:
        """Return the outputs."""
        return self([x1, x2])

    def backward(self, y1: Any, y2: Any) -> tuple[Tensor, Tensor]:
        """Return the inputs that give these outputs."""
        return self([y1, y2], forward=False)


def rev_block(
    x1: Any,
    x2: Any,
    f: Any,
    g: Any,
    num_layers: int = 1,
    f_side_input: Any = None,
    g_side_input: Any = None,
    is_training: bool = True,
) -> tuple[Tensor, Tensor]:
    """Apply a new `RevBlock`."""
    return RevBlock(f, g, num_layers, f_side_input, g_side_input, _reuse=ops.get_variable_scope().reuse).forward(x1, x2)
