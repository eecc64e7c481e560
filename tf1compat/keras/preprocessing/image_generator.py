"""`ImageDataGenerator`. It draws from NumPy's global generator in Keras's order, so a seed gives Keras's images."""

import dataclasses
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tf1compat.keras.engine.state import checked_data_format, floatx
from tf1compat.keras.engine.variants import arguments
from tf1compat.keras.preprocessing import image_transforms as transforms
from tf1compat.keras.preprocessing.image_iterators import DataFrameIterator, DirectoryIterator, NumpyArrayIterator

_STD_EPSILON = 1e-6


def _draw_shift(shift_range: Any, size: int) -> Any:
    if not np.any(shift_range):
        return 0
    if isinstance(shift_range, float | np.floating):
        shift = np.random.uniform(-shift_range, shift_range)
    else:  # a count of pixels, or a list of choices
        shift = np.random.choice(shift_range) * np.random.choice([-1, 1])
    return shift * size if np.max(shift_range) < 1 else shift


def _draw_symmetric(limit: float) -> float:
    return np.random.uniform(-limit, limit) if limit else 0


@dataclasses.dataclass(eq=False)
class ImageDataGenerator:
    """Randomly transforms and standardizes images, and makes iterators over batches of them."""

    featurewise_center: bool = False
    samplewise_center: bool = False
    featurewise_std_normalization: bool = False
    samplewise_std_normalization: bool = False
    zca_whitening: bool = False
    zca_epsilon: float = 1e-6
    rotation_range: float = 0
    width_shift_range: Any = 0.0
    height_shift_range: Any = 0.0
    brightness_range: Any = None
    shear_range: float = 0.0
    zoom_range: Any = 0.0
    channel_shift_range: float = 0.0
    fill_mode: str = "nearest"
    cval: float = 0.0
    horizontal_flip: bool = False
    vertical_flip: bool = False
    rescale: float | None = None
    preprocessing_function: Callable[[np.ndarray], np.ndarray] | None = None
    data_format: str | None = None
    validation_split: float = 0.0
    dtype: Any = None
    interpolation_order: int = dataclasses.field(default=1, kw_only=True)

    def __post_init__(self) -> None:
        self.data_format, self.dtype = checked_data_format(self.data_format), self.dtype or floatx()
        is_last = self.data_format == "channels_last"
        self.row_axis, self.col_axis, self.channel_axis = (1, 2, 3) if is_last else (2, 3, 1)
        if self.validation_split and not 0 < self.validation_split < 1:
            raise ValueError(f"validation_split must be strictly between 0 and 1, got {self.validation_split}.")
        self._validation_split = self.validation_split
        if np.ndim(self.zoom_range) == 0:
            self.zoom_range = [1 - self.zoom_range, 1 + self.zoom_range]
        for name in ("zoom_range", "brightness_range"):
            if (value := getattr(self, name)) is not None and np.shape(value) != (2,):
                raise ValueError(f"{name} must be a pair of floats, got {value!r}.")
        self.featurewise_std_normalization = self.featurewise_std_normalization and not self.zca_whitening
        self.featurewise_center = self.featurewise_center or self.featurewise_std_normalization or self.zca_whitening
        self.samplewise_center = self.samplewise_center or self.samplewise_std_normalization
        self.mean: Any = None
        self.std: Any = None
        self.principal_components: Any = None

    def flow(
        self,
        x: Any,
        y: Any = None,
        batch_size: int = 32,
        shuffle: bool = True,
        sample_weight: Any = None,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        subset: str | None = None,
    ) -> NumpyArrayIterator:
        """Return an endless iterator over batches from arrays."""
        return NumpyArrayIterator(**self._forward(locals()))

    def flow_from_directory(
        self,
        directory: Any,
        target_size: Sequence[int] = (256, 256),
        color_mode: str = "rgb",
        classes: Sequence[str] | None = None,
        class_mode: str | None = "categorical",
        batch_size: int = 32,
        shuffle: bool = True,
        seed: int | None = None,
        save_to_dir: Any = None,
        save_prefix: str = "",
        save_format: str = "png",
        follow_links: bool = False,
        subset: str | None = None,
        interpolation: str = "nearest",
    ) -> DirectoryIterator:
        """Return an endless iterator over batches from a directory with a subdirectory for each class."""
        return DirectoryIterator(**self._forward(locals()))

    def flow_from_dataframe(
        self, dataframe: Any, directory: Any = None, *args: Any, **kwargs: Any
    ) -> DataFrameIterator:
        """Return an endless iterator over batches from the files that a pandas DataFrame lists."""
        return DataFrameIterator(
            dataframe, directory, self, *args, **{"data_format": self.data_format, "dtype": self.dtype} | kwargs
        )

    def _forward(self, given: dict[str, Any]) -> dict[str, Any]:
        return arguments(given, "self") | {
            "image_data_generator": self,
            "data_format": self.data_format,
            "dtype": self.dtype,
        }

    def standardize(self, x: np.ndarray) -> np.ndarray:
        """Apply the configured normalization to an image or a batch, in place where possible."""
        if self.preprocessing_function:
            x = self.preprocessing_function(x)
        if self.rescale:
            x *= self.rescale
        if self.samplewise_center:
            x -= np.mean(x, keepdims=True)
        if self.samplewise_std_normalization:
            x /= np.std(x, keepdims=True) + _STD_EPSILON
        if self.featurewise_center and self.mean is None:
            warnings.warn("This ImageDataGenerator normalizes by feature, but `fit` has not been called.", stacklevel=2)
        if self.featurewise_center and self.mean is not None:
            x -= self.mean
        if self.featurewise_std_normalization and self.std is not None:
            x /= self.std + _STD_EPSILON
        if self.zca_whitening and self.principal_components is not None:
            x = (x.reshape(-1, len(self.principal_components)) @ self.principal_components).reshape(x.shape)
        return x

    def get_random_transform(self, img_shape: Sequence[int], seed: int | None = None) -> dict[str, Any]:
        """Draw the parameters that `apply_transform` takes."""
        if seed is not None:
            np.random.seed(seed)
        parameters: dict[str, Any] = {
            "theta": _draw_symmetric(self.rotation_range),
            "tx": _draw_shift(self.height_shift_range, img_shape[self.row_axis - 1]),
            "ty": _draw_shift(self.width_shift_range, img_shape[self.col_axis - 1]),
            "shear": _draw_symmetric(self.shear_range),
        }
        parameters["zx"], parameters["zy"] = transforms.draw_zoom(self.zoom_range)
        return parameters | {
            "flip_horizontal": (np.random.random() < 0.5) * self.horizontal_flip,
            "flip_vertical": (np.random.random() < 0.5) * self.vertical_flip,
            "channel_shift_intensity": _draw_symmetric(self.channel_shift_range) or None,
            "brightness": None if self.brightness_range is None else np.random.uniform(*self.brightness_range),
        }

    def apply_transform(self, x: np.ndarray, transform_parameters: dict[str, Any]) -> np.ndarray:
        """Transform one image."""
        parameters = transform_parameters
        x = transforms.apply_affine_transform(
            x,
            **{key: parameters[key] for key in parameters.keys() & {"theta", "tx", "ty", "shear", "zx", "zy"}},
            row_axis=self.row_axis - 1,
            col_axis=self.col_axis - 1,
            channel_axis=self.channel_axis - 1,
            fill_mode=self.fill_mode,
            cval=self.cval,
            order=self.interpolation_order,
        )
        if parameters.get("channel_shift_intensity") is not None:
            x = transforms.apply_channel_shift(x, parameters["channel_shift_intensity"])
        for key, axis in (("flip_horizontal", self.col_axis), ("flip_vertical", self.row_axis)):
            x = np.flip(x, axis - 1) if parameters.get(key) else x
        return (
            x
            if parameters.get("brightness") is None
            else transforms.apply_brightness_shift(x, parameters["brightness"])
        )

    def random_transform(self, x: np.ndarray, seed: int | None = None) -> np.ndarray:
        """Transform one image at random."""
        return self.apply_transform(x, self.get_random_transform(x.shape, seed))

    def fit(self, x: Any, augment: bool = False, rounds: int = 1, seed: int | None = None) -> None:
        """Compute the statistics that normalizing by feature needs, from a batch of images."""
        x = np.array(x, self.dtype)
        if x.ndim != 4:
            raise ValueError(f"The input of `fit` must have rank 4, got an array of shape {x.shape}.")
        if seed is not None:
            np.random.seed(seed)
        if self.rescale:
            x *= self.rescale
        if augment:
            x = np.array([self.random_transform(image) for _ in range(rounds) for image in x], self.dtype)
        axes = (0, self.row_axis, self.col_axis)
        if self.featurewise_center:
            self.mean = x.mean(axes, keepdims=True)[0]
            x -= self.mean
        if self.featurewise_std_normalization:
            self.std = x.std(axes, keepdims=True)[0]
        if self.zca_whitening:
            rows = x.reshape(len(x), -1)
            directions, variances, _ = np.linalg.svd(rows.T @ rows / len(rows))
            self.principal_components = directions / np.sqrt(variances + self.zca_epsilon) @ directions.T
