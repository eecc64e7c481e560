"""The layers in JAX, with one jitted and donating step. Varying lengths are padded to a multiple of 32."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.gpu.models import LEARNING_RATE, Batch, Model, Step, create_initial_value

type Array = jax.Array
type Parameters = dict[str, Array | np.ndarray]


class JaxLayers:
    relu = staticmethod(jax.nn.relu)

    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters

    def get_parameter(self, name: str, shape: tuple[int, ...]) -> Array:
        if name not in self._parameters:
            self._parameters[name] = create_initial_value(name, shape)
        return jnp.asarray(self._parameters[name])

    def _normalize(self, name: str, x: Array, axes: tuple[int, ...], epsilon: float) -> Array:
        scale, offset = (self.get_parameter(f"{name}_{part}", x.shape[-1:]) for part in ("scale", "offset"))
        return jax.nn.standardize(x, axes, epsilon=epsilon) * scale + offset

    def dense(self, name: str, x: Array, units: int) -> Array:
        return x @ self.get_parameter(name, (x.shape[-1], units)) + self.get_parameter(f"{name}_bias", (units,))

    def embed(self, name: str, ids: Array, vocabulary_size: int, width: int) -> Array:
        return self.get_parameter(name, (vocabulary_size, width))[ids]

    def layer_norm(self, name: str, x: Array) -> Array:
        return self._normalize(name, x, (2,), 1e-5)

    def attend(self, query: Array, key: Array, value: Array, ids: Array, head_count: int) -> Array:
        heads = (x.reshape(*ids.shape, head_count, 64) for x in (query, key, value))
        return jax.nn.dot_product_attention(*heads, mask=(ids != 0)[:, None, None]).reshape(query.shape)

    def lstm(self, name: str, x: Array, units: int) -> Array:
        weights = self.get_parameter(name, (x.shape[-1] + units, 4 * units))
        projected = x @ weights[:-units] + self.get_parameter(f"{name}_bias", (4 * units,))

        def advance(state: tuple[Array, Array], inputs: Array) -> tuple[tuple[Array, Array], Array]:
            input_gate, candidate, forget_gate, output_gate = jnp.split(inputs + state[1] @ weights[-units:], 4, 1)
            cell = jax.nn.sigmoid(forget_gate) * state[0] + jax.nn.sigmoid(input_gate) * jnp.tanh(candidate)
            hidden = jax.nn.sigmoid(output_gate) * jnp.tanh(cell)
            return (cell, hidden), hidden

        return jax.lax.scan(advance, (jnp.zeros((len(x), units)),) * 2, projected.swapaxes(0, 1))[1].swapaxes(0, 1)

    def convert_images(self, images: Array) -> Array:
        return images

    def convolve_and_normalize(self, name: str, x: Array, channels: int, size: int, stride: int) -> Array:
        weights = self.get_parameter(name, (size, size, x.shape[-1], channels))
        x = jax.lax.conv_general_dilated(
            x, weights, (stride, stride), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        return self._normalize(name, x, (0, 1, 2), 1e-4)

    def max_pool(self, x: Array) -> Array:
        return jax.lax.reduce_window(x, -np.inf, jax.lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")

    def average_pixels(self, x: Array) -> Array:
        return x.mean((1, 2))

    def cross_entropy(self, logits: Array, labels: Array) -> Array:
        return optax.softmax_cross_entropy_with_integer_labels(logits, labels).mean()


def create_step(model: Model) -> Step:
    jax.config.update("jax_default_matmul_precision", "float32")
    optimizer = optax.adam(LEARNING_RATE)

    def compute_loss(parameters: Parameters, inputs: Array, labels: Array) -> Array:
        layers = JaxLayers(parameters)
        return layers.cross_entropy(model.compute_logits(layers, inputs), labels)

    @functools.partial(jax.jit, donate_argnums=(0, 1))
    def train(parameters: Parameters, slots: optax.OptState, inputs: Array, labels: Array) -> tuple:
        loss, gradients = jax.value_and_grad(compute_loss)(parameters, inputs, labels)
        updates, slots = optimizer.update(gradients, slots)
        return optax.apply_updates(parameters, updates), slots, loss

    parameters: Parameters = {}
    jax.eval_shape(functools.partial(compute_loss, parameters), *model.create_batch(np.random.default_rng(0)))
    parameters = jax.device_put(parameters)
    slots = optimizer.init(parameters)

    def run_step(batch: Batch) -> float:
        nonlocal parameters, slots
        inputs, labels = batch
        if None in model.input_shape:
            inputs = np.pad(inputs, [(0, 0), (0, -inputs.shape[1] % 32)])
        parameters, slots, loss = train(parameters, slots, inputs, labels)
        return float(loss)

    return run_step
