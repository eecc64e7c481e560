"""The splitters of `sklearn.cross_validation`, which took the data in their constructors and were iterable."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import model_selection

type Seed = int | np.random.RandomState | None


class _BoundSplitter:
    """A `model_selection` splitter together with the labels that it splits."""

    def __init__(self, splitter: Any, labels: ArrayLike) -> None:
        self._splitter, self._labels = splitter, np.asarray(labels)

    def __iter__(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return self._splitter.split(self._labels, self._labels)

    def __len__(self) -> int:
        return self._splitter.get_n_splits(self._labels)


class KFold(_BoundSplitter):
    """Splits `range(n)` into `n_folds` folds."""

    def __init__(self, n: int, n_folds: int = 3, shuffle: bool = False, random_state: Seed = None) -> None:
        splitter = model_selection.KFold(n_folds, shuffle=shuffle, random_state=random_state if shuffle else None)
        super().__init__(splitter, np.zeros(n))


class StratifiedKFold(_BoundSplitter):
    """Splits the indices of `y` into folds that preserve the proportion of each class."""

    def __init__(self, y: ArrayLike, n_folds: int = 3, shuffle: bool = False, random_state: Seed = None) -> None:
        seed = random_state if shuffle else None
        super().__init__(model_selection.StratifiedKFold(n_folds, shuffle=shuffle, random_state=seed), y)


class LeaveOneOut(_BoundSplitter):
    """Uses each index of `range(n)` as a test set."""

    def __init__(self, n: int) -> None:
        super().__init__(model_selection.LeaveOneOut(), np.zeros(n))


class ShuffleSplit(_BoundSplitter):
    """Draws `n_iter` random splits of `range(n)`."""

    def __init__(
        self,
        n: int,
        n_iter: int = 10,
        test_size: float | None = 0.1,
        train_size: float | None = None,
        random_state: Seed = None,
    ) -> None:
        options = {"test_size": test_size, "train_size": train_size, "random_state": random_state}
        super().__init__(model_selection.ShuffleSplit(n_iter, **options), np.zeros(n))


class StratifiedShuffleSplit(_BoundSplitter):
    """Draws `n_iter` random splits of the indices of `y` that preserve the proportion of each class."""

    def __init__(
        self,
        y: ArrayLike,
        n_iter: int = 10,
        test_size: float | None = 0.1,
        train_size: float | None = None,
        random_state: Seed = None,
    ) -> None:
        options = {"test_size": test_size, "train_size": train_size, "random_state": random_state}
        super().__init__(model_selection.StratifiedShuffleSplit(n_iter, **options), y)
