"""TF 2's base classes of columns, for `isinstance` and as second bases beside TF 1's, whose methods are called."""

import abc

from tf1compat.feature_column import columns


class FeatureColumn(abc.ABC):  # noqa: B024
    """Any feature column."""


class DenseColumn(FeatureColumn):
    """A column of floats."""


class CategoricalColumn(FeatureColumn):
    """A column of ids."""


FeatureColumn.register(columns.FeatureColumn)
DenseColumn.register(columns.DenseColumn)
CategoricalColumn.register(columns.CategoricalColumn)
