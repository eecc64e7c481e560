"""`tf.contrib.cluster_resolver`."""

# ruff: noqa: F401
from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.estimator.tpu.without_tpu import TPUClusterResolver

__getattr__, __dir__ = lazy(__name__)
