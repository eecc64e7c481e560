"""CIFAR-100's small colour images."""

from tf1compat.keras.datasets.caching import Splits, cached, cifar_images


def load_data(label_mode: str = "fine") -> Splits:
    """Return the examples and labels for training, and those for testing."""
    if label_mode not in ("fine", "coarse"):
        raise ValueError(f"label_mode must be 'fine' or 'coarse', not {label_mode!r}.")
    folder = cached(
        "cifar-100-python",
        "https://www.cs.toronto.edu/~kriz/cifar-100-python.tar.gz",
        "85cd44d02ba6437773c5bbd22e183051d648de2e7d6b014e1ef29b855ba677a7",
        untar=True,
    )
    return cifar_images([folder / "train"], f"{label_mode}_labels"), cifar_images(
        [folder / "test"], f"{label_mode}_labels"
    )
