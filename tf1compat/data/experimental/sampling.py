"""Datasets of counted and random numbers, and random choices among datasets."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from tf1compat import ops
from tf1compat.data.datasets import Dataset, build, seed_tensors
from tf1compat.data.experimental.transformations import Transformation, scan
from tf1compat.graph import dtypes
from tf1compat.ops.io import specs
from tf1compat.ops.io.specs import TensorSpec
from tf1compat.ops.raw_ops import raw


def Counter(start: Any = 0, step: Any = 1, dtype: Any = dtypes.int64) -> Dataset:
    """Return a dataset that counts for ever."""
    first, stride = ops.convert_to_tensor(start, dtype, "start"), ops.convert_to_tensor(step, dtype, "step")
    if first.dtype.is_integer:
        return Dataset.range(dtypes.int64.max).map(lambda index: first + ops.cast(index, first.dtype) * stride)
    return Dataset.from_tensors(0).repeat().apply(scan(first, lambda count, _: (count + stride, count)))


class RandomDataset(Dataset):
    """Random 32-bit numbers, as int64."""

    def __init__(self, seed: Any = None) -> None:
        self._become(build("RandomDataset", TensorSpec([], dtypes.int64), *seed_tensors(seed)))


def choose_from_datasets(datasets: Sequence[Dataset], choice_dataset: Dataset) -> Dataset:
    """Take each element from the dataset that `choice_dataset` names, passing over those that have ended."""
    if not TensorSpec([], dtypes.int64).is_compatible_with(choice_dataset.element_spec):
        raise TypeError("`choice_dataset` must be a dataset of scalar int64 tensors.")
    first = datasets[0].element_spec
    try:
        columns = zip(*(specs.leaves_up_to(first, dataset.element_spec) for dataset in datasets))
        parts = [functools.reduce(specs.TypeSpec.most_specific_compatible_type, column) for column in columns]
    except ValueError:
        raise TypeError("All datasets must have elements of one type.") from None
    return build("DirectedInterleaveDataset", specs.arrange(first, parts), choice_dataset, *datasets)


def sample_from_datasets(datasets: Sequence[Dataset], weights: Any = None, seed: Any = None) -> Dataset:
    """Take each element from a random one of `datasets`. `weights` may be a dataset too."""

    def choice(logits: Any, seeds: Any) -> Any:
        return ops.reshape(raw.StatelessMultinomial(ops.reshape(logits, [1, -1]), 1, seeds), [])

    if isinstance(weights, Dataset):
        pairs = Dataset.zip((weights.map(ops.log), RandomDataset(seed).batch(2)))
        return choose_from_datasets(datasets, pairs.map(choice))
    logits: Any = [1.0] * len(datasets)
    if weights is not None:
        weights = ops.convert_to_tensor(weights, name="weights")
        if weights.dtype not in (dtypes.float32, dtypes.float64):
            raise TypeError("`weights` must be float32 or float64.")
        weights.shape.assert_is_compatible_with([len(datasets)])
        logits = ops.log(weights, name="logits")
    if len(datasets) == 1:
        return datasets[0]
    return choose_from_datasets(datasets, RandomDataset(seed).batch(2).map(functools.partial(choice, logits)))


def rejection_resample(
    class_func: Callable[..., Any], target_dist: Any, initial_dist: Any = None, seed: Any = None
) -> Transformation:
    """Drop elements at random so that their classes follow `target_dist`. Gives pairs of class and element."""

    def transform(dataset: Dataset) -> Dataset:
        target = ops.cast(ops.convert_to_tensor(target_dist, name="target_dist"), dtypes.float32)
        labelled = dataset.map(lambda *element: (class_func(*element), element if len(element) > 1 else element[0]))

        def estimate(counts: Any, pair: Any) -> Any:
            counts += ops.one_hot(pair[0], ops.size(target), dtype=dtypes.float64)
            return counts, (ops.cast(counts, dtypes.float32), pair)

        def accept(frequencies: Any, pair: Any) -> Any:
            ratios = target / ops.maximum(frequencies, 1e-30)
            return ops.random_uniform([], seed=seed) < ops.gather(ratios, pair[0]) / ops.reduce_max(ratios)

        if initial_dist is None:
            # Ten imagined elements of each class steady the first estimates.
            weighed = labelled.apply(scan(10 * ops.ones_like(target, dtypes.float64), estimate))
        else:
            known = ops.cast(ops.convert_to_tensor(initial_dist, name="initial_dist"), dtypes.float32)
            weighed = labelled.map(lambda *pair: (known, pair))
        return weighed.filter(accept).map(lambda _, pair: pair)

    return transform
