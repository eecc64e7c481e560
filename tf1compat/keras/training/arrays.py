"""Checking the arrays that a program gives a model, and putting them in the order of its placeholders."""

import sys
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tf1compat import ops
from tf1compat.keras.training.objective import Endpoint, distribute_over_outputs

Shape = Sequence[int | None] | None
_PROBABILITY_LOSSES = ("mean_squared_error", "binary_crossentropy", "categorical_crossentropy")


def _is_pandas(value: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def as_array(value: Any) -> Any:
    """Return a NumPy array, or `value` itself if it can be sliced like one without being loaded whole."""
    if type(value) is np.ndarray or value is None:
        return value
    if _is_pandas(value):
        return value.to_numpy()
    if hasattr(value, "tocsr"):
        return value.tocsr()
    if ops.is_tensor(value):
        return np.asarray(value)
    return value if hasattr(value, "shape") and not isinstance(value, np.matrix) else np.asarray(value)


def split_arrays(data: Any, names: Sequence[str], role: str) -> list[Any]:
    """Return an array for each of `names`, from an array, a list or a dictionary."""
    if type(data) is np.ndarray and len(names) == 1:
        return [data]
    if not names:
        if data is not None and len(data) > 0:
            raise ValueError(f"Error when checking model {role}: expected no data, got {type(data).__name__}.")
        return []
    if data is None:
        raise ValueError(f"Error when checking model {role}: no data was given for {list(names)}.")
    if isinstance(data, Mapping):
        if missing := [name for name in names if name not in data]:
            raise ValueError(f'No data provided for "{missing[0]}". Need data for each key in: {list(names)}')
        data = [data[name] for name in names]
    elif not isinstance(data, list | tuple) or (data and len(names) == 1 and _is_nested_list(data)):
        data = [data]
    if len(data) != len(names):
        raise ValueError(
            f"Error when checking model {role}: expected {len(names)} arrays for {list(names)}, got {len(data)}."
        )
    return [as_array(item) for item in data]


def _is_nested_list(data: Sequence[Any]) -> bool:
    """Tell whether a list is one array's rows, rather than a list of arrays."""
    return np.isscalar(data[0]) or (isinstance(data[0], list) and len(data) > 1)


def conform_input(array: Any, name: str, shape: Shape) -> Any:
    """Return an input's array, with a vector turned into a column. Raise ValueError if it has another shape."""
    if shape is None:
        return array
    if len(array.shape) == 1 and len(shape) == 2:
        array = array[:, None]
    actual = array.shape
    if len(actual) != len(shape) or any(size not in (None, found) for size, found in zip(shape[1:], actual[1:])):
        raise ValueError(
            f"Error when checking input: expected {name} to have shape {tuple(shape)}, "
            f"but got an array with shape {tuple(actual)}"
        )
    return array


def conform_target(array: Any, endpoint: Endpoint) -> Any:
    """Return a target's array, with a last axis of size 1 where that is implied, checked against a built-in loss."""
    shape, loss_name = endpoint.output.shape.static_shape, endpoint.loss_name
    if shape is None:
        return array[:, None] if len(array.shape) == 1 else array
    rank = len(array.shape)
    lacks_last_axis = rank == len(shape) - 1 and (shape[-1] == 1 or loss_name == "sparse_categorical_crossentropy")
    if lacks_last_axis or (rank == 1 and len(shape) > 1):
        array = np.asarray(array)[..., None]
    if loss_name == "categorical_crossentropy" and array.shape[-1] == 1 and shape[-1] != 1:
        raise ValueError(
            f"You are passing a target array of shape {array.shape} with the loss `categorical_crossentropy`, which "
            "expects one-hot rows. Use `to_categorical`, or the loss `sparse_categorical_crossentropy`."
        )
    if loss_name in _PROBABILITY_LOSSES and any(
        size is not None and found not in (size, 1) for size, found in zip(shape[1:], array.shape[1:])
    ):
        raise ValueError(
            f"A target array with shape {array.shape} was passed for the output {endpoint.name} of shape {shape}, "
            f"but the loss `{loss_name}` expects equal shapes."
        )
    return array


def _split_weights(weights: Any, names: Sequence[str], argument: str) -> list[Any]:
    if weights is None or (isinstance(weights, list) and not weights):
        return [None] * len(names)
    if isinstance(weights, Mapping) and any(name in weights for name in names):
        return [weights.get(name) for name in names]
    if len(names) == 1:
        return [weights[0] if isinstance(weights, list | tuple) and len(weights) == 1 else weights]
    if isinstance(weights, list | tuple):
        return distribute_over_outputs(weights, names, argument)
    if isinstance(weights, Mapping):
        return [None] * len(names)
    raise TypeError(f"The model has several outputs, so `{argument}` must be a list or a dictionary.")


def _look_up_class_weights(target: np.ndarray, class_weight: Mapping[Any, float]) -> np.ndarray:
    if target.ndim > 2:
        raise ValueError(f"`class_weight` is not supported for targets of rank {target.ndim}.")
    labels = target.argmax(1) if target.ndim == 2 and target.shape[1] > 1 else target.reshape(-1)
    classes, inverse = np.unique(labels, return_inverse=True)
    if missing := [label for label in classes.tolist() if label not in class_weight]:
        raise ValueError(f"`class_weight` must contain all classes in the data, but lacks {missing}.")
    return np.array([class_weight[label] for label in classes.tolist()])[inverse]


def compute_sample_weights(
    endpoints: Sequence[Endpoint], targets: Sequence[Any], sample_weight: Any, class_weight: Any
) -> list[np.ndarray | None]:
    """Return each output's weights: the product of those given by sample and by class, or None."""
    if sample_weight is None and class_weight is None:
        return [None] * len(endpoints)
    names, results = [endpoint.name for endpoint in endpoints], []
    by_sample = _split_weights(sample_weight, names, "sample_weight")
    by_class = _split_weights(class_weight, names, "class_weight")
    for endpoint, target, weights, class_weights in zip(endpoints, targets, by_sample, by_class):
        if weights is not None:
            weights, rank = np.asarray(as_array(weights)), 2 if endpoint.is_temporal else 1
            if weights.shape != tuple(target.shape[:rank]):
                raise ValueError(
                    f"The sample weights of {endpoint.name} have shape {weights.shape}, expected "
                    f"{tuple(target.shape[:rank])}. Weights per time step need sample_weight_mode='temporal'."
                )
        if isinstance(class_weights, Mapping):  # As in Keras, any other value has no effect.
            factors = _look_up_class_weights(np.asarray(target), class_weights)
            weights = factors if weights is None else factors * weights
        results.append(weights)
    return results


def count_samples(arrays: Sequence[Any]) -> int | None:
    """Return the common length of the arrays, or None if there are none."""
    lengths = {int(array.shape[0]) for array in arrays if array is not None}
    if len(lengths) > 1:
        shapes = [tuple(array.shape) for array in arrays if array is not None]
        raise ValueError(f"All input and target arrays must have the same number of samples, got shapes {shapes}.")
    return lengths.pop() if lengths else None
