"""House prices in Boston's suburbs."""

import numpy as np

from tf1compat.keras.datasets.caching import HOME, Splits, cached, shuffled, split_at


def load_data(path: str = "boston_housing.npz", test_split: float = 0.2, seed: int = 113) -> Splits:
    """Return the examples and labels for training, and those for testing."""
    with np.load(
        cached(path, HOME + "boston_housing.npz", "f553886a1f8d56431e820c5b82552d9d95cfcb96d1e678153f8839538947dff5")
    ) as file:
        np.random.seed(seed)
        x, y = shuffled(file["x"], file["y"])
    return split_at(int(len(x) * (1 - test_split)), x, y)
