"""Changes to a whole model."""

from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.graph import nest
from tf1compat.graph.defaults import device, name_scope
from tf1compat.graph.nodes import Tensor
from tf1compat.keras import layers
from tf1compat.keras.engine import state
from tf1compat.keras.engine.model import Model
from tf1compat.keras.engine.network import unwrap_single
from tf1compat.runtime.devices import list_local_devices


def convert_kernel(kernel: np.ndarray) -> np.ndarray:
    """Flip a kernel's spatial axes, which converts between Theano's convolution and TensorFlow's."""
    if not 3 <= np.ndim(kernel) <= 5:
        raise ValueError(f"Expected a kernel of rank 3 to 5, got shape {np.shape(kernel)}.")
    return np.flip(kernel, tuple(range(np.ndim(kernel) - 2))).copy()


def convert_all_kernels_in_model(model: Model) -> None:
    """Apply `convert_kernel` to every convolution layer."""
    classes = (layers.Conv1D, layers.Conv2D, layers.Conv3D, layers.Conv2DTranspose)
    kernels = [layer.kernel for layer in model.layers if isinstance(layer, classes)]
    state.batch_set_value(zip(kernels, map(convert_kernel, state.batch_get_value(kernels))))


def slice_replica(data: Tensor, index: int, count: int) -> Tensor:
    """Return one of `count` parts of a batch. The last takes the remainder."""
    size = ops.shape(data)[0] // count
    return data[index * size :] if index == count - 1 else data[index * size : (index + 1) * size]


def multi_gpu_model(model: Model, gpus: Any = None, cpu_merge: bool = True, cpu_relocation: bool = False) -> Any:
    """Return a model that splits each batch among several GPUs, and shares the weights of `model`."""
    available = sum(entry.device_type == "GPU" for entry in list_local_devices())
    indices = list(gpus) if isinstance(gpus, list | tuple) else list(range(available if gpus is None else gpus))
    if len(indices) < 2 or max(indices) >= available:
        raise ValueError(f"multi_gpu_model needs two or more GPUs: got gpus={gpus}, and this machine has {available}.")
    replicas = []
    for index, gpu in enumerate(indices):
        with device(f"/gpu:{gpu}"), name_scope(f"replica_{gpu}"):
            arguments = {"index": index, "count": len(indices)}
            parts = [model._adapt_class(layers.Lambda)(slice_replica, arguments=arguments)(x) for x in model.inputs]
            replicas.append(nest.flatten(model(unwrap_single(parts))))
    with device("/cpu:0" if cpu_merge else f"/gpu:{indices[0]}"):
        concatenate = model._adapt_class(layers.Concatenate)
        outputs = [concatenate(0, name=name)(list(parts)) for name, parts in zip(model.output_names, zip(*replicas))]
    return model._adapt_class(Model)(model.inputs, outputs)
