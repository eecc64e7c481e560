"""CIFAR-10's small colour images."""

import numpy as np

from tf1compat.keras.datasets.caching import Splits, cached, cifar_images


def load_data() -> Splits:
    """Return the examples and labels for training, and those for testing."""
    folder = cached(
        "cifar-10-batches-py",
        "https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz",
        "6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce",
        untar=True,
    )
    images, labels = cifar_images([folder / f"data_batch_{number}" for number in range(1, 6)], "labels")
    return (images, labels.astype(np.uint8)), cifar_images([folder / "test_batch"], "labels")
