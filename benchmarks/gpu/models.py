"""The models, written once over the layers that each engine implements in its own idiom."""

import zlib
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

type Batch = tuple[np.ndarray, np.ndarray]  # inputs and labels
type Step = Callable[[Batch], float]

LEARNING_RATE = 1e-4


class Layers[Array](Protocol):
    def get_parameter(self, name: str, shape: tuple[int, ...]) -> Array: ...
    def dense(self, name: str, x: Array, units: int) -> Array: ...
    def embed(self, name: str, ids: Array, vocabulary_size: int, width: int) -> Array: ...
    def relu(self, x: Array) -> Array: ...
    def layer_norm(self, name: str, x: Array) -> Array: ...
    def attend(self, query: Array, key: Array, value: Array, ids: Array, head_count: int) -> Array: ...
    def lstm(self, name: str, x: Array, units: int) -> Array: ...
    def convert_images(self, images: Array) -> Array: ...
    def convolve_and_normalize(self, name: str, x: Array, channels: int, size: int, stride: int) -> Array: ...
    def max_pool(self, x: Array) -> Array: ...
    def average_pixels(self, x: Array) -> Array: ...
    def cross_entropy(self, logits: Array, labels: Array) -> Array: ...


def create_initial_value(name: str, shape: tuple[int, ...]) -> np.ndarray:
    """Return the same value on every engine: ones for a scale, zeros for another vector, and else random numbers."""
    if len(shape) == 1:
        return np.full(shape, name.endswith("scale"), np.float32)
    generator = np.random.default_rng(zlib.crc32(name.encode()))
    return generator.standard_normal(shape, np.float32) / np.float32(np.sqrt(np.prod(shape[:-1])))


def compute_mlp_logits[Array](layers: Layers[Array], x: Array) -> Array:
    for index, units in enumerate((300, 100)):
        x = layers.relu(layers.dense(f"hidden{index}", x, units))
    return layers.dense("logits", x, 10)


def compute_lstm_logits[Array](layers: Layers[Array], ids: Array) -> Array:
    x = layers.embed("words", ids, 10_000, 650)
    return layers.dense("logits", layers.lstm("lstm1", layers.lstm("lstm0", x, 650), 650), 10_000)


def compute_resnet_logits[Array](layers: Layers[Array], images: Array) -> Array:
    convolve = layers.convolve_and_normalize
    x = layers.max_pool(layers.relu(convolve("stem", layers.convert_images(images), 64, 7, 2)))
    for stage, block_count in enumerate((3, 4, 6, 3)):
        for block in range(block_count):
            name, width, stride = f"block{stage}_{block}", 64 << stage, 2 if stage and not block else 1
            y = layers.relu(convolve(f"{name}_reduce", x, width, 1, 1))
            y = layers.relu(convolve(f"{name}_spatial", y, width, 3, stride))
            shortcut = x if block else convolve(f"{name}_shortcut", x, 4 * width, 1, stride)
            x = layers.relu(shortcut + convolve(f"{name}_expand", y, 4 * width, 1, 1))
    return layers.dense("logits", layers.average_pixels(x), 1000)


def compute_encoder_logits[Array](layers: Layers[Array], ids: Array, depth: int, width: int) -> Array:
    """Id 0 is padding."""
    x = layers.layer_norm("input", layers.embed("words", ids, 30_522, width))
    for index in range(depth):
        query, key, value = (layers.dense(f"{role}{index}", x, width) for role in ("query", "key", "value"))
        context = layers.attend(query, key, value, ids, width // 64)
        x = layers.layer_norm(f"attended{index}", x + layers.dense(f"output{index}", context, width))
        hidden = layers.relu(layers.dense(f"expand{index}", x, 4 * width))
        x = layers.layer_norm(f"transformed{index}", x + layers.dense(f"reduce{index}", hidden, width))
    return layers.dense("logits", x[:, 0], 2)


class Model(NamedTuple):
    compute_logits: Callable
    input_shape: tuple[int | None, ...]  # None is a length that varies from 16 to 128
    label_shape: tuple[int, ...]
    class_count: int
    vocabulary_size: int = 0  # 0 for float inputs

    def create_batch(self, generator: np.random.Generator) -> Batch:
        shape = [size or int(generator.integers(16, 129)) for size in self.input_shape]
        if self.vocabulary_size:
            inputs = generator.integers(1, self.vocabulary_size, shape, np.int32)
        else:
            inputs = generator.standard_normal(shape, np.float32)
        return inputs, generator.integers(0, self.class_count, self.label_shape, np.int32)


MODELS = {
    "mlp": Model(compute_mlp_logits, (100, 784), (100,), 10),
    "lstm_2x650": Model(compute_lstm_logits, (20, 35), (20, 35), 10_000, 10_000),
    "resnet50": Model(compute_resnet_logits, (32, 224, 224, 3), (32,), 1000),
    "bert_base": Model(lambda *inputs: compute_encoder_logits(*inputs, 12, 768), (32, 128), (32,), 2, 30_522),
    "varying_transformer": Model(lambda *inputs: compute_encoder_logits(*inputs, 2, 256), (32, None), (32,), 2, 30_522),
}
