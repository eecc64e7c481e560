"""Fashion-MNIST's pictures of clothes."""

from typing import Any

from tf1compat.examples.tutorials.mnist.input_data import extract_images, extract_labels
from tf1compat.keras.datasets.caching import HOME, Splits, cached


def _split(prefix: str) -> tuple[Any, Any]:
    images, labels = (
        cached(f"fashion-mnist/{name}", HOME + name)
        for name in (f"{prefix}-images-idx3-ubyte.gz", f"{prefix}-labels-idx1-ubyte.gz")
    )
    with images.open("rb") as image_file, labels.open("rb") as label_file:
        return extract_images(image_file)[..., 0], extract_labels(label_file)


def load_data() -> Splits:
    """Return the examples and labels for training, and those for testing."""
    return _split("train"), _split("t10k")
