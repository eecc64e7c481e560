"""MNIST, or any data set in its file format, split and served in batches."""

import gzip
import math
import os
import struct
import zlib
from typing import Any, BinaryIO

import numpy as np

from tf1compat.examples.datasets import Datasets, maybe_download
from tf1compat.formats.files import tf_errors
from tf1compat.graph import dtypes
from tf1compat.graph.defaults import get_default_graph

DEFAULT_SOURCE_URL = "https://storage.googleapis.com/cvdf-datasets/mnist/"
_FILES = (
    "train-images-idx3-ubyte",
    "train-labels-idx1-ubyte",
    "t10k-images-idx3-ubyte",
    "t10k-labels-idx1-ubyte",
)
_GZIP_MAGIC = b"\x1f\x8b"
_IDX_BYTES = 0x800  # the format's first word, less the rank
_CHUNK = 1 << 22


def _read_up_to(stream: Any, size: int) -> bytearray:
    """Read in pieces, so that a false size in a header reserves no memory."""
    content = bytearray()
    while chunk := stream.read(min(_CHUNK, size - len(content))):
        content += chunk
    return content


def _read_idx(file: BinaryIO, rank: int) -> np.ndarray:
    print("Extracting", file.name)
    # Browsers unpack these files and keep the name, so the content decides.
    zipped = file.read(2) == _GZIP_MAGIC
    file.seek(0)
    stream = gzip.GzipFile(fileobj=file) if zipped else file
    try:
        magic, *shape = struct.unpack(f">{rank + 1}I", stream.read(4 * (rank + 1)))
        if magic != _IDX_BYTES + rank:
            raise ValueError(f"{file.name} is not a file of MNIST {'labels' if rank == 1 else 'images'}")
        content = _read_up_to(stream, math.prod(shape) + 1)  # reading past the end makes gzip check its sum
        if len(content) != math.prod(shape):
            raise EOFError(f"its size doesn't fit the shape {shape}")
    except (EOFError, struct.error, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{file.name} is truncated or damaged ({error}): delete it to get it afresh") from None
    return np.frombuffer(content, np.uint8).reshape(shape)


def dense_to_one_hot(labels_dense: np.ndarray, num_classes: int) -> np.ndarray:
    """Turn class numbers into rows with a single one."""
    return np.eye(num_classes)[labels_dense.ravel()]


def extract_images(f: BinaryIO) -> np.ndarray:
    """Read an open file of images as bytes of shape [count, rows, columns, 1]."""
    return _read_idx(f, 3)[..., np.newaxis]


def extract_labels(f: BinaryIO, one_hot: bool = False, num_classes: int = 10) -> np.ndarray:
    """Read an open file of labels."""
    labels = _read_idx(f, 1)
    return dense_to_one_hot(labels, num_classes) if one_hot else labels


class DataSet:
    """Images and labels, handed out in batches and shuffled at each epoch."""

    def __init__(
        self,
        images: Any,
        labels: Any,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = dtypes.float32,
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        # TF seeds NumPy's global generator here, and programs' later numbers depend on that.
        seed = get_default_graph().seed if seed is None else seed
        if seed is not None:
            np.random.seed(seed % (2**31 - 1))
        dtype = dtypes.as_dtype(dtype).base_dtype
        if dtype not in (dtypes.uint8, dtypes.float32):
            raise TypeError(f"images are uint8 or float32, not {dtype.name}")
        if not fake_data:
            if len(images) != len(labels):
                raise ValueError(f"there are {len(images)} images but {len(labels)} labels")
            if reshape:
                images = images.reshape(len(images), math.prod(images.shape[1:]))
            if dtype == dtypes.float32:
                images = np.multiply(images, np.float32(1 / 255), dtype=np.float32)
        self.one_hot = one_hot
        # Programs read and replace these, under these names.
        self._images, self._labels = images, labels
        self._num_examples = 10000 if fake_data else len(images)
        self._epochs_completed = self._index_in_epoch = 0

    @property
    def images(self) -> Any:
        """The images, in this epoch's order."""
        return self._images

    @property
    def labels(self) -> Any:
        """The labels, in this epoch's order."""
        return self._labels

    @property
    def num_examples(self) -> int:
        """The number of images."""
        return self._num_examples

    @property
    def epochs_completed(self) -> int:
        """How often `next_batch` has passed the end."""
        return self._epochs_completed

    def _shuffle(self) -> None:
        order = np.random.permutation(self._num_examples)
        self._images, self._labels = self._images[order], self._labels[order]

    def _take(self, count: int) -> tuple[Any, Any]:
        rows = slice(self._index_in_epoch, self._index_in_epoch + count)
        self._index_in_epoch += count
        return self._images[rows], self._labels[rows]

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Any, Any]:
        """Return the next images and labels; a batch that passes the end goes on into the next epoch."""
        if fake_data:
            label = [1] + [0] * 9 if self.one_hot else 0
            return [[1] * 784] * batch_size, [label] * batch_size
        if shuffle and self._epochs_completed == self._index_in_epoch == 0:
            self._shuffle()
        left = max(self._num_examples - self._index_in_epoch, 0)
        if batch_size <= left:
            return self._take(batch_size)
        last = self._take(left)
        self._epochs_completed += 1
        self._index_in_epoch = 0
        if shuffle:
            self._shuffle()
        images, labels = map(np.concatenate, zip(last, self._take(batch_size - left)))
        return images, labels


def _load(folder: Any, name: str, source_url: str, one_hot: bool) -> np.ndarray:
    spellings = (f"{name}.gz", name, name.replace("-idx", ".idx"))
    present = next((s for s in spellings if os.path.isfile(os.path.join(folder, s))), spellings[0])
    path = maybe_download(present, folder, f"{source_url.removesuffix('/')}/{present}")
    with tf_errors(path), open(path, "rb") as file:
        return extract_images(file) if "images" in name else extract_labels(file, one_hot)


def read_data_sets(
    train_dir: Any,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = dtypes.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str = DEFAULT_SOURCE_URL,
) -> Datasets:
    """Return the three splits of the files in `train_dir`, downloading any that are missing."""
    splits: list[tuple[Any, Any]] = [([], [])] * 3
    if not fake_data:
        url = source_url or DEFAULT_SOURCE_URL
        images, labels, test_images, test_labels = (_load(train_dir, name, url, one_hot) for name in _FILES)
        if not 0 <= validation_size <= len(images):
            raise ValueError(f"validation_size must be from 0 to {len(images)}, not {validation_size}")
        rest, first = slice(validation_size, None), slice(validation_size)
        splits = [(images[rest], labels[rest]), (images[first], labels[first]), (test_images, test_labels)]
    return Datasets(*(DataSet(*split, fake_data, one_hot, dtype, reshape, seed) for split in splits))


def load_mnist(train_dir: str = "MNIST-data") -> Datasets:
    """Return `read_data_sets(train_dir)`."""
    return read_data_sets(train_dir)
