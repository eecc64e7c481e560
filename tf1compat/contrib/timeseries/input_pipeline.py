"""Readers of one time series, and the input functions that batch it."""

import abc
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tf1compat import data, ops
from tf1compat.graph import dtypes, nest
from tf1compat.graph.graphs import Graph
from tf1compat.runtime.session import Session

type Features = dict[str, Any]

STATE_KEY = "start_tuple"


class TrainEvalFeatures:
    """The keys of the features for training and evaluation."""

    TIMES, VALUES = "times", "values"


class FilteringResults:
    """The keys of an evaluation's results from which a prediction continues."""

    TIMES, STATE_TUPLE = "times", STATE_KEY


class NumpyReader:
    """A series in memory: a dict with a vector of times, and arrays with a row for each time."""

    def __init__(self, data: Mapping[str, Any], read_num_records_hint: int = 4096) -> None:
        if missing := {"times", "values"} - data.keys():
            raise ValueError(f"data lacks the keys {sorted(missing)}.")
        self.series = {key: np.asarray(value) for key, value in data.items()}
        if self.series["times"].ndim == 2 and len(self.series["times"]) == 1:
            self.series = {key: value[0] for key, value in self.series.items()}
        if any(value.shape[:1] != self.series["times"].shape for value in self.series.values()):
            shapes = {key: value.shape for key, value in self.series.items()}
            raise ValueError(f"times must be a vector, and each feature must have a row for each time, got {shapes}.")
        self.series["values"] = self.series["values"].reshape(len(self.series["times"]), -1)


class CSVReader(NumpyReader):
    """A series in CSV files. Columns with the same name become the columns of one feature."""

    def __init__(
        self,
        filenames: str | Sequence[str],
        column_names: Sequence[str] = ("times", "values"),
        column_dtypes: Sequence[dtypes.DType] | None = None,
        skip_header_lines: int | None = None,
        read_num_records_hint: int = 4096,
    ) -> None:
        if list(column_names).count("times") != 1:
            raise ValueError(f"column_names must have 'times' exactly once, got {column_names}.")
        column_dtypes = column_dtypes or [dtypes.int64 if name == "times" else dtypes.float32 for name in column_names]
        with Graph().as_default(), Session() as session:
            files = data.Dataset.from_tensor_slices(nest.flatten(filenames))
            lines = files.flat_map(lambda path: data.TextLineDataset(path).skip(skip_header_lines or 0))
            batch = data.make_one_shot_iterator(lines.batch(dtypes.int32.max)).get_next()
            records = ops.boolean_mask(batch, ops.not_equal(batch, ""))
            columns = session.run(ops.decode_csv(records, [ops.zeros([0], dtype) for dtype in column_dtypes]))
        named = list(zip(column_names, columns, strict=True))
        series = {key: np.stack([column for name, column in named if name == key], 1) for key in column_names}
        super().__init__(series | {"times": series["times"][:, 0]})


class TimeSeriesInputFn(abc.ABC):
    """An input function whose features have the axes batch and time."""

    @abc.abstractmethod
    def create_batch(self) -> tuple[Features, None]:
        """Return the features, and no labels."""

    def __call__(self) -> tuple[Features, None]:
        return self.create_batch()


class WholeDatasetInputFn(TimeSeriesInputFn):
    """Gives the whole series as a batch of one."""

    def __init__(self, time_series_reader: NumpyReader) -> None:
        self._series = time_series_reader.series

    def create_batch(self) -> tuple[Features, None]:
        return {key: ops.constant(value[None]) for key, value in self._series.items()}, None


class RandomWindowInputFn(TimeSeriesInputFn):
    """Gives batches of windows, drawn uniformly from those whose times do not decrease. No queue is involved."""

    def __init__(
        self,
        time_series_reader: NumpyReader,
        window_size: int,
        batch_size: int,
        queue_capacity_multiplier: int = 1000,
        shuffle_min_after_dequeue_multiplier: int = 2,
        discard_out_of_order: bool = True,
        discard_consecutive_batches_limit: int = 1000,
        jitter: bool = True,
        num_threads: int | None = 2,
        shuffle_seed: int | None = None,
    ) -> None:
        if not (discard_out_of_order and jitter):
            raise NotImplementedError("tf1compat's RandomWindowInputFn requires discard_out_of_order and jitter.")
        self._series, self._window_size = time_series_reader.series, window_size
        self._batch_size, self._seed = batch_size, shuffle_seed
        times = self._series["times"]
        decrease_counts = np.cumsum(np.diff(times, prepend=times[0]) < 0)
        start_count = max(len(times) - window_size + 1, 0)
        self._starts = np.flatnonzero(decrease_counts[:start_count] == decrease_counts[window_size - 1 :])
        if not self._starts.size:
            raise ValueError(f"The series of {len(times)} times has no ordered window of window_size {window_size}.")

    def create_batch(self) -> tuple[Features, None]:
        choices = ops.random_uniform([self._batch_size, 1], 0, len(self._starts), dtypes.int32, self._seed)
        indices = ops.gather(self._starts, choices) + np.arange(self._window_size)
        return {key: ops.gather(value, indices) for key, value in self._series.items()}, None


def predict_continuation_input_fn(
    evaluation: Mapping[str, Any], steps: int | None = None, times: Any = None, exogenous_features: Any = None
) -> Callable[[], Any]:
    """Return an input function that predicts `steps` times, or the given `times`, after an evaluation's last one."""
    if (steps is None) == (times is None):
        raise ValueError("Give exactly one of steps and times.")
    last_times = evaluation["times"][:, -1:]
    times = np.atleast_2d(times) if steps is None else last_times + 1 + np.arange(steps)
    if (np.diff(times, prepend=last_times) <= 0).any():
        raise ValueError(f"times must increase, starting after {last_times.ravel()}.")
    features = {STATE_KEY: tuple(evaluation[STATE_KEY]), "times": times, **(exogenous_features or {})}
    return lambda: data.Dataset.from_tensors(features)
