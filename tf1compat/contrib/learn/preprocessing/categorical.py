"""Turns tables of categories into tables of numbers."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from tf1compat.contrib.learn.preprocessing.categorical_vocabulary import CategoricalVocabulary


def _is_missing(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


class CategoricalProcessor:
    """Numbers each column's categories, or with `share` all columns' together. NaN is zero."""

    def __init__(self, min_frequency: int = 0, share: bool = False, vocabularies: Any = None) -> None:
        self.min_frequency, self.share, self.vocabularies_ = min_frequency, share, vocabularies

    def freeze(self, freeze: bool = True) -> None:
        """Stop, or go on, numbering new categories."""
        for vocabulary in self.vocabularies_:
            vocabulary.freeze(freeze)

    def fit(self, x: Iterable[Any], unused_y: Any = None) -> CategoricalProcessor:
        """Count the categories, drop the rare ones and freeze the vocabularies."""
        for row in x:
            if self.vocabularies_ is None:
                shared = CategoricalVocabulary()
                self.vocabularies_ = [shared if self.share else CategoricalVocabulary() for _ in row]
            for vocabulary, value in zip(self.vocabularies_, row):
                if not _is_missing(value):
                    vocabulary.add(value)
        if self.min_frequency > 0:
            for vocabulary in self.vocabularies_:
                vocabulary.trim(self.min_frequency)
        self.freeze()
        return self

    def transform(self, x: Iterable[Any]) -> Iterator[np.ndarray]:
        """Yield each row's numbers."""
        self.freeze()
        for row in x:
            yield np.array([vocabulary.get(value) for vocabulary, value in zip(self.vocabularies_, row)], np.int64)

    def fit_transform(self, x: Iterable[Any], unused_y: Any = None) -> Iterator[np.ndarray]:
        """Fit the rows and then transform them."""
        return self.fit(x).transform(x)
