"""`tf.keras.preprocessing.sequence`."""

import dataclasses
import random
from typing import Any

import numpy as np

from tf1compat.keras.utils.enqueuers import Sequence


def pad_sequences(
    sequences: Any,
    maxlen: int | None = None,
    dtype: Any = "int32",
    padding: str = "pre",
    truncating: str = "pre",
    value: Any = 0.0,
) -> np.ndarray:
    """Return one array of sequences that are cut or padded to the same length."""
    if not {padding, truncating} <= {"pre", "post"}:
        raise ValueError(f"padding and truncating are 'pre' or 'post', not {padding!r} and {truncating!r}.")
    if not hasattr(sequences, "__len__") or not all(hasattr(sequence, "__len__") for sequence in sequences):
        raise ValueError("`sequences` must be a list of sequences.")
    width = max(map(len, sequences), default=0) if maxlen is None else maxlen
    step_shape = next((np.shape(sequence)[1:] for sequence in sequences if len(sequence)), ())
    padded = np.full((len(sequences), width, *step_shape), value, dtype)
    for row, sequence in zip(padded, sequences):
        if size := min(len(sequence), width):
            start = width - size if padding == "pre" else 0
            row[start : start + size] = sequence[-size:] if truncating == "pre" else sequence[:size]
    return padded


def make_sampling_table(size: int, sampling_factor: float = 1e-05) -> np.ndarray:
    """Return the chance of keeping a word of each rank, if frequencies follow Zipf's law."""
    rank = np.maximum(np.arange(size), 1)
    rarity = sampling_factor * (rank * (np.log(rank) + 0.577) + 0.5 - 1 / (12 * rank))
    return np.minimum(1.0, np.sqrt(rarity))


def skipgrams(
    sequence: Any,
    vocabulary_size: int,
    window_size: int = 4,
    negative_samples: float = 1.0,
    shuffle: bool = True,
    categorical: bool = False,
    sampling_table: Any = None,
    seed: int | None = None,
) -> tuple[list[Any], list[Any]]:
    """Return pairs of words, and for each whether they are neighbours or drawn at random."""
    pairs = []
    for at, word in enumerate(sequence):
        if word and (sampling_table is None or sampling_table[word] >= random.random()):
            near = range(max(0, at - window_size), min(len(sequence), at + window_size + 1))
            pairs += [[word, sequence[other]] for other in near if other != at and sequence[other]]
    real = len(pairs)
    if negative_samples > 0:
        words = [word for word, _ in pairs]
        random.shuffle(words)
        pairs += [
            [words[i % real], random.randint(1, vocabulary_size - 1)] for i in range(int(real * negative_samples))
        ]
    flags = [int(index < real) for index in range(len(pairs))]
    labels: list[Any] = [[1 - flag, flag] if categorical else flag for flag in flags]
    if shuffle:
        seed = random.randint(0, 10**7) if seed is None else seed
        for items in (pairs, labels):
            random.seed(seed)
            random.shuffle(items)
    return pairs, labels


@dataclasses.dataclass(eq=False, repr=False)
class TimeseriesGenerator(Sequence):
    """Batches of windows of `length` steps, each with the target of the step after it."""

    data: Any
    targets: Any
    length: int
    sampling_rate: int = 1
    stride: int = 1
    start_index: int = 0
    end_index: Any = None
    shuffle: bool = False
    reverse: bool = False
    batch_size: int = 128

    def __post_init__(self) -> None:
        if len(self.data) != len(self.targets):
            raise ValueError(f"data and targets must have equal lengths, got {len(self.data)} and {len(self.targets)}.")
        self.start_index += self.length
        self.end_index = len(self.data) - 1 if self.end_index is None else self.end_index
        if self.start_index > self.end_index:
            raise ValueError(f"start_index + length = {self.start_index} exceeds end_index = {self.end_index}.")

    def __len__(self) -> int:
        return (self.end_index - self.start_index) // (self.batch_size * self.stride) + 1

    def __getitem__(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        ends: Any = range(self.start_index, self.end_index + 1, self.stride)[index * self.batch_size :][
            : self.batch_size
        ]
        if self.shuffle:
            ends = np.random.randint(self.start_index, self.end_index + 1, self.batch_size)
        windows = np.array([self.data[end - self.length : end : self.sampling_rate] for end in ends])
        return windows[:, ::-1] if self.reverse else windows, np.array([self.targets[end] for end in ends])
