"""`tf.keras.datasets`. Files are kept in ~/.keras/datasets."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.datasets import boston_housing, cifar10, cifar100, fashion_mnist, imdb, mnist, reuters

__getattr__, __dir__ = lazy(__name__)
