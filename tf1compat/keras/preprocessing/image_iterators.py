"""Iterators over batches of transformed images: from arrays, from a directory tree, or from a DataFrame."""

import os
import threading
import warnings
from collections.abc import Sequence as Items
from typing import Any, Self

import numpy as np

from tf1compat.keras.engine.state import checked_data_format, floatx
from tf1compat.keras.preprocessing.image_files import array_to_img, img_to_array, load_img
from tf1compat.keras.utils.enqueuers import Sequence

_CHANNEL_COUNTS = {"grayscale": 1, "rgb": 3, "rgba": 4}


class Iterator(Sequence):
    """A `Sequence` that is also an endless iterator. Subclasses define `_get_batches_of_transformed_samples`."""

    white_list_formats = ("png", "jpg", "jpeg", "bmp", "ppm", "tif", "tiff")

    def __init__(self, n: int, batch_size: int, shuffle: bool, seed: int | None) -> None:
        self.n, self.batch_size, self.shuffle, self.seed = n, batch_size, shuffle, seed
        self.batch_index = self.total_batches_seen = 0
        self.lock = threading.Lock()
        self.index_array: Any = None
        self.index_generator = self._flow_index()

    def _set_index_array(self) -> None:
        self.index_array = np.random.permutation(self.n) if self.shuffle else np.arange(self.n)

    def _seed_batch(self) -> None:
        if self.seed is not None:
            np.random.seed(self.seed + self.total_batches_seen)
        self.total_batches_seen += 1

    def __len__(self) -> int:
        return -(-self.n // self.batch_size)

    def __getitem__(self, idx: int) -> Any:
        if idx >= len(self):
            raise ValueError(f"Asked to retrieve element {idx}, but the Sequence has length {len(self)}.")
        self._seed_batch()
        if self.index_array is None:
            self._set_index_array()
        return self._get_batches_of_transformed_samples(self.index_array[self.batch_size * idx :][: self.batch_size])

    def on_epoch_end(self) -> None:
        self._set_index_array()

    def reset(self) -> None:
        """Make the next batch the first of an epoch."""
        self.batch_index = 0

    def _flow_index(self) -> Any:
        while True:
            self._seed_batch()
            if self.batch_index == 0:
                self._set_index_array()
            start = self.batch_index * self.batch_size
            self.batch_index = self.batch_index + 1 if start + self.batch_size < self.n else 0
            yield self.index_array[start : start + self.batch_size]

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return self.next()

    def next(self) -> Any:
        """Return the next batch."""
        with self.lock:
            indices = next(self.index_generator)
        return self._get_batches_of_transformed_samples(indices)

    def _get_batches_of_transformed_samples(self, index_array: np.ndarray) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define _get_batches_of_transformed_samples.")


class _ImageIterator(Iterator):
    image_data_generator: Any
    data_format: str
    dtype: Any
    save_to_dir: Any
    save_prefix: str
    save_format: str
    subset: str | None

    def _configure(self, arguments: dict[str, Any]) -> None:
        vars(self).update({name: value for name, value in arguments.items() if name not in ("self", "__class__")})
        self.data_format, self.dtype = checked_data_format(self.data_format), self.dtype or floatx()
        if self.subset not in (None, "training", "validation"):
            raise ValueError(f"subset must be 'training' or 'validation', got {self.subset!r}.")

    def _get_subset(self, count: int) -> slice:
        """Return the part of `count` items that `subset` selects. Validation takes the first."""
        if self.subset is None:
            return slice(None)
        boundary = int(count * self.image_data_generator._validation_split)
        return slice(boundary) if self.subset == "validation" else slice(boundary, None)

    def _load_image(self, index: int) -> np.ndarray:
        raise NotImplementedError

    def _transform_images(self, indices: np.ndarray, image_shape: Items[int]) -> np.ndarray:
        batch, generator = np.zeros((len(indices), *image_shape), self.dtype), self.image_data_generator
        for position, index in enumerate(indices):
            image = self._load_image(index)
            if generator:
                image = generator.standardize(
                    generator.apply_transform(image, generator.get_random_transform(image.shape))
                )
            batch[position] = image
        for image, index in zip(batch, indices) if self.save_to_dir else ():
            name = f"{self.save_prefix}_{index}_{np.random.randint(self._suffix_limit)}.{self.save_format}"
            array_to_img(image, self.data_format).save(os.path.join(self.save_to_dir, name))
        return batch

    _suffix_limit = 10**7


class NumpyArrayIterator(_ImageIterator):
    """Batches from an array of images. `x` may be a list whose other arrays are passed along unchanged."""

    _suffix_limit = 10**4

    def __init__(
        self,
        x: Any,
        y: Any,
        image_data_generator: Any,
        batch_size: int = 32,
        shuffle: bool = False,
        sample_weight: Any = None,
        seed: int | None = None,
        data_format: str | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
        dtype: Any = None,
    ) -> None:
        self._configure(locals())
        others: list[Any] = []
        if isinstance(x, list | tuple) and np.ndim(x[0]) == 4:
            x, others = x[0], list(x[1]) if isinstance(x[1], list) else [x[1]]
        if np.ndim(x) != 4:
            raise ValueError(f"The images must be an array of rank 4, got shape {np.shape(x)}.")
        if lengths := {len(array) for array in (y, sample_weight, *others) if array is not None} - {len(x)}:
            raise ValueError(f"There are {len(x)} images, but the other arrays have the lengths {sorted(lengths)}.")
        rows = self._get_subset(len(x))
        self.x, self.x_misc = np.asarray(x[rows], self.dtype), [np.asarray(array)[rows] for array in others]
        self.y, self.sample_weight = (
            None if array is None else np.asarray(array)[rows] for array in (y, sample_weight)
        )
        super().__init__(len(self.x), batch_size, shuffle, seed)

    def _load_image(self, index: int) -> np.ndarray:
        return self.x[index].copy()

    def _get_batches_of_transformed_samples(self, index_array: np.ndarray) -> Any:
        images = self._transform_images(index_array, self.x.shape[1:])
        inputs = [images, *(array[index_array] for array in self.x_misc)] if self.x_misc else images
        if self.y is None:
            return inputs
        return inputs, *(array[index_array] for array in (self.y, self.sample_weight) if array is not None)


class _FileIterator(_ImageIterator):
    color_mode: str
    class_mode: str | None
    interpolation: str
    target_size: Any
    filepaths: list[str]
    classes: Any
    class_indices: dict[Any, int]
    sample_weight: Any = None
    _class_modes: tuple[str | None, ...] = ("categorical", "binary", "sparse", "input", None)

    def _configure(self, arguments: dict[str, Any]) -> None:
        super()._configure(arguments)
        if self.color_mode not in _CHANNEL_COUNTS or self.class_mode not in self._class_modes:
            raise ValueError(f"Invalid color_mode {self.color_mode!r} or class_mode {self.class_mode!r}.")
        self.target_size, channels = tuple(self.target_size), _CHANNEL_COUNTS[self.color_mode]
        is_last = self.data_format == "channels_last"
        self.image_shape = (*self.target_size, channels) if is_last else (channels, *self.target_size)

    @property
    def labels(self) -> Any:
        return self.classes

    def _load_image(self, index: int) -> np.ndarray:
        image = load_img(self.filepaths[index], False, self.color_mode, self.target_size, self.interpolation)
        return img_to_array(image, self.data_format)

    def _get_targets(self, indices: np.ndarray) -> Any:
        if self.class_mode != "categorical":
            return np.array([self.classes[index] for index in indices], self.dtype)
        targets = np.zeros((len(indices), len(self.class_indices)), self.dtype)
        for row, index in zip(targets, indices):
            row[self.classes[index]] = 1
        return targets

    def _get_batches_of_transformed_samples(self, index_array: np.ndarray) -> Any:
        images = self._transform_images(index_array, self.image_shape)
        if self.class_mode is None:
            return images
        targets = images.copy() if self.class_mode == "input" else self._get_targets(index_array)
        return (images, targets) if self.sample_weight is None else (images, targets, self.sample_weight[index_array])


class DirectoryIterator(_FileIterator):
    """Batches from a directory with a subdirectory of images for each class."""

    def __init__(
        self,
        directory: Any,
        image_data_generator: Any,
        target_size: Items[int] = (256, 256),
        color_mode: str = "rgb",
        classes: Items[str] | None = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        data_format: str | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        follow_links: bool = False,
        subset: str | None = None,
        interpolation: str = "nearest",
        dtype: Any = None,
    ) -> None:
        self._configure(locals())
        names = classes or sorted(
            name for name in os.listdir(directory) if os.path.isdir(os.path.join(directory, name))
        )
        self.class_indices, self.num_classes = {name: index for index, name in enumerate(names)}, len(names)
        self.filenames, labels = [], []
        for label, name in enumerate(names):
            paths = [
                os.path.relpath(os.path.join(parent, filename), directory)
                for parent, _, filenames in sorted(os.walk(os.path.join(directory, name), followlinks=follow_links))
                for filename in sorted(filenames)
                if filename.lower().endswith(self.white_list_formats)
            ]
            paths = paths[self._get_subset(len(paths))]
            self.filenames += paths
            labels += [label] * len(paths)
        self.classes, self.samples = np.array(labels, "int32"), len(labels)
        self.filepaths = [os.path.join(directory, filename) for filename in self.filenames]
        print(f"Found {self.samples} images belonging to {self.num_classes} classes.")
        super().__init__(self.samples, batch_size, shuffle, seed)


def _as_labels(cell: Any) -> list[Any]:
    return list(cell) if isinstance(cell, list | tuple) else [cell]


class DataFrameIterator(_FileIterator):
    """Batches from the files in the column `x_col` of a DataFrame, with labels in `y_col`."""

    _class_modes = (*_FileIterator._class_modes, "raw", "other", "multi_output")

    def __init__(
        self,
        dataframe: Any,
        directory: Any = None,
        image_data_generator: Any = None,
        x_col: str = "filename",
        y_col: Any = "class",
        weight_col: str | None = None,
        target_size: Items[int] = (256, 256),
        color_mode: str = "rgb",
        classes: Items[str] | None = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
        interpolation: str = "nearest",
        validate_filenames: bool = True,
        *,
        data_format: str | None = None,
        dtype: Any = None,
        has_ext: bool = True,
        drop_duplicates: bool = False,
    ) -> None:
        self._configure(locals())
        self.directory, rows = directory or "", dataframe
        if validate_filenames:
            paths = [os.path.join(self.directory, name) for name in rows[x_col]]
            rows = rows[[path.lower().endswith(self.white_list_formats) and os.path.isfile(path) for path in paths]]
            if len(rows) < len(dataframe):
                warnings.warn(f"Ignoring {len(dataframe) - len(rows)} invalid filenames in {x_col!r}.", stacklevel=3)
        has_classes = class_mode in ("categorical", "binary", "sparse")
        if has_classes:
            names = (
                list(dict.fromkeys(classes))
                if classes
                else sorted({n for cell in rows[y_col] for n in _as_labels(cell)})
            )
            if class_mode == "binary" and len(names) != 2:
                raise ValueError(f"class_mode='binary' needs 2 classes, found {len(names)}.")
            self.class_indices = {name: index for index, name in enumerate(names)}
            rows = rows[[any(name in self.class_indices for name in _as_labels(cell)) for cell in rows[y_col]]]
        rows = rows.iloc[self._get_subset(len(rows))]
        if has_classes:
            self.classes = [self._encode_labels(cell) for cell in rows[y_col]]
        elif class_mode == "multi_output":
            self.classes = [np.array(rows[column].tolist()) for column in y_col]
        elif class_mode in ("raw", "other"):
            self.classes = rows[y_col].to_numpy()
        self.filenames, self.samples = rows[x_col].tolist(), len(rows)
        self.filepaths = [os.path.join(self.directory, name) for name in self.filenames]
        self.sample_weight = rows[weight_col].to_numpy() if weight_col else None
        suffix = f" belonging to {len(self.class_indices)} classes" if has_classes else ""
        print(f"Found {self.samples} {'validated' if validate_filenames else 'non-validated'} image filenames{suffix}.")
        super().__init__(self.samples, batch_size, shuffle, seed)

    def _encode_labels(self, cell: Any) -> Any:
        indices = [self.class_indices[name] for name in _as_labels(cell) if name in self.class_indices]
        return indices if isinstance(cell, list | tuple) else indices[0]

    def _get_targets(self, indices: np.ndarray) -> Any:
        if self.class_mode == "multi_output":
            return [column[indices] for column in self.classes]
        return self.classes[indices] if self.class_mode in ("raw", "other") else super()._get_targets(indices)
