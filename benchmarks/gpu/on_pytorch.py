"""The layers in eager PyTorch, with cuDNN's LSTM, fused attention and fused Adam."""

import numpy as np
import torch
from torch.nn import functional

from benchmarks.gpu.models import LEARNING_RATE, Batch, Model, Step, create_initial_value

type Array = torch.Tensor

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class TorchLayers(torch.nn.Module):
    relu = staticmethod(functional.relu)

    def __init__(self) -> None:
        super().__init__()
        self._weights: dict[str, torch.nn.Parameter] = {}
        self._lstms: dict[str, torch.nn.LSTM] = {}

    def get_parameter(self, name: str, shape: tuple[int, ...]) -> Array:
        """A filter is stored in PyTorch's layout."""
        if name not in self._weights:
            value = torch.from_numpy(create_initial_value(name, shape))
            value = value.permute(3, 2, 0, 1).contiguous() if value.ndim == 4 else value
            self._weights[name] = torch.nn.Parameter(value.to(DEVICE))
            self.register_parameter(f"parameter_{name}", self._weights[name])
        return self._weights[name]

    def _get_scale_and_offset(self, name: str, size: int) -> list[Array]:
        return [self.get_parameter(f"{name}_{part}", (size,)) for part in ("scale", "offset")]

    def dense(self, name: str, x: Array, units: int) -> Array:
        weights = self.get_parameter(name, (x.shape[-1], units))
        return functional.linear(x, weights.T, self.get_parameter(f"{name}_bias", (units,)))

    def embed(self, name: str, ids: Array, vocabulary_size: int, width: int) -> Array:
        return functional.embedding(ids, self.get_parameter(name, (vocabulary_size, width)))

    def layer_norm(self, name: str, x: Array) -> Array:
        return functional.layer_norm(x, x.shape[-1:], *self._get_scale_and_offset(name, x.shape[-1]))

    def attend(self, query: Array, key: Array, value: Array, ids: Array, head_count: int) -> Array:
        heads = (x.reshape(*ids.shape, head_count, 64).transpose(1, 2) for x in (query, key, value))
        context = functional.scaled_dot_product_attention(*heads, attn_mask=(ids != 0)[:, None, None])
        return context.transpose(1, 2).reshape(query.shape)

    def lstm(self, name: str, x: Array, units: int) -> Array:
        if name not in self._lstms:
            input_gate, candidate, forget_gate, output_gate = np.split(
                create_initial_value(name, (x.shape[-1] + units, 4 * units)).T, 4
            )
            weights = torch.from_numpy(np.concatenate([input_gate, forget_gate, candidate, output_gate]))
            lstm = torch.nn.LSTM(x.shape[-1], units, batch_first=True)
            biases = dict.fromkeys(("bias_ih_l0", "bias_hh_l0"), torch.zeros(4 * units))
            lstm.load_state_dict({"weight_ih_l0": weights[:, :-units], "weight_hh_l0": weights[:, -units:], **biases})
            self._lstms[name] = lstm.to(DEVICE)
            self.add_module(f"module_{name}", lstm)
        return self._lstms[name](x)[0]

    def convert_images(self, images: Array) -> Array:
        return images.permute(0, 3, 1, 2).contiguous()

    def convolve_and_normalize(self, name: str, x: Array, channels: int, size: int, stride: int) -> Array:
        x = functional.conv2d(x, self.get_parameter(name, (size, size, x.shape[1], channels)), None, stride, size // 2)
        return functional.batch_norm(x, None, None, *self._get_scale_and_offset(name, channels), True, eps=1e-4)

    def max_pool(self, x: Array) -> Array:
        return functional.max_pool2d(x, 3, 2, 1)

    def average_pixels(self, x: Array) -> Array:
        return x.mean((2, 3))

    def cross_entropy(self, logits: Array, labels: Array) -> Array:
        return functional.cross_entropy(logits.flatten(0, -2), labels.flatten().long())


def create_step(model: Model) -> Step:
    torch.backends.cudnn.allow_tf32, torch.backends.cudnn.benchmark = False, True
    layers = TorchLayers()

    def compute_loss(batch: Batch) -> Array:
        inputs, labels = (torch.from_numpy(array).to(DEVICE) for array in batch)
        return layers.cross_entropy(model.compute_logits(layers, inputs), labels)

    compute_loss(model.create_batch(np.random.default_rng(0)))  # creates the parameters
    optimizer = torch.optim.Adam(layers.parameters(), LEARNING_RATE, fused=True)

    def run_step(batch: Batch) -> float:
        optimizer.zero_grad()
        (loss := compute_loss(batch)).backward()
        optimizer.step()
        return loss.item()

    return run_step
