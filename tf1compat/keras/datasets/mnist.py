"""MNIST's handwritten digits."""

import numpy as np

from tf1compat.keras.datasets.caching import HOME, Splits, cached


def load_data(path: str = "mnist.npz") -> Splits:
    """Return the examples and labels for training, and those for testing."""
    with np.load(
        cached(path, HOME + "mnist.npz", "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1")
    ) as file:
        return (file["x_train"], file["y_train"]), (file["x_test"], file["y_test"])
