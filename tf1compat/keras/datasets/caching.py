"""Finding a data set's files, and the steps that several data sets share."""

import io
import pickle
from pathlib import Path
from typing import Any

import numpy as np

from tf1compat.keras.downloading import get_cache_directory, get_file
from tf1compat.keras.engine.state import image_data_format

Splits = tuple[tuple[Any, Any], tuple[Any, Any]]  # examples and labels, for training and for testing

HOME = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/"
_ARRAY_CONSTRUCTORS = {
    "numpy.ndarray",
    "numpy.dtype",
    "numpy._core.multiarray._reconstruct",
    "numpy._core.numeric._frombuffer",
}


def cached(name: str, origin: str, file_hash: str | None = None, untar: bool = False) -> Path:
    """Return a file of the cache. One that is there already is used as it is."""
    path = get_cache_directory() / name
    return path if path.exists() else Path(get_file(name, origin, untar, file_hash=file_hash))


def load_pickled_arrays(name: str, origin: str, file_hash: str) -> dict[str, np.ndarray]:
    """Return the arrays of a published .npz file that holds pickles. Only a file with `file_hash` is unpickled."""
    with np.load(get_file(name, origin, file_hash=file_hash), allow_pickle=True) as archive:
        return dict(archive)


class _ArrayUnpickler(pickle.Unpickler):
    """Builds only containers and NumPy arrays. The published hash covers an archive, not its extracted files."""

    def find_class(self, module: str, name: str) -> Any:
        current_module = module.replace("numpy.core.", "numpy._core.")
        if f"{current_module}.{name}" in _ARRAY_CONSTRUCTORS:
            return super().find_class(current_module, name)
        raise ValueError(f"A CIFAR file may hold only arrays and lists, but this one calls {module}.{name}")


def cifar_images(paths: list[Path], label_key: str) -> tuple[Any, Any]:
    """Return the images and labels in some of CIFAR's files."""
    batches = [_ArrayUnpickler(io.BytesIO(path.read_bytes()), encoding="latin-1").load() for path in paths]
    images = np.concatenate([batch["data"] for batch in batches]).reshape(-1, 3, 32, 32)
    labels = np.concatenate([batch[label_key] for batch in batches]).reshape(-1, 1)
    return images.transpose(0, 2, 3, 1) if image_data_format() == "channels_last" else images, labels


def shuffled(x: Any, y: Any) -> tuple[Any, Any]:
    """Return both in one order, drawn from NumPy's global generator."""
    order = np.random.permutation(len(x))
    return x[order], y[order]


def split_at(count: int, x: Any, y: Any) -> Splits:
    """Return the first `count` examples for training, and the rest for testing."""
    return (x[:count], y[:count]), (x[count:], y[count:])


def numbered_texts(
    texts: Any, labels: Any, num_words: Any, skip_top: int, maxlen: Any, start_char: Any, oov_char: Any, index_from: int
) -> tuple[Any, Any]:
    """Shift the word numbers, drop long texts, and replace words that are too rare or too common."""
    start = [] if start_char is None else [start_char]
    texts = [start + [word + index_from for word in text] for text in texts]
    kept = [index for index, text in enumerate(texts) if not maxlen or len(text) < maxlen]
    if not kept:
        raise ValueError(f"No text is shorter than maxlen={maxlen}.")
    known = range(skip_top, num_words or max(max(texts[index]) for index in kept))
    result = np.empty(len(kept), object)
    for row, index in enumerate(kept):
        result[row] = [
            word if word in known else oov_char for word in texts[index] if word in known or oov_char is not None
        ]
    return result, labels[kept]
