"""What the architectures share: their input, their classifier, and loading their weights."""

import os
from collections.abc import Callable
from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras import layers as tf_layers
from tf1compat.keras import models as tf_models
from tf1compat.keras.applications.imagenet_utils import _obtain_input_shape
from tf1compat.keras.downloading import get_file
from tf1compat.keras.engine.calls import get_call
from tf1compat.keras.engine.functional import get_source_inputs
from tf1compat.keras.engine.state import image_data_format

DEEP_LEARNING_MODELS = "https://github.com/fchollet/deep-learning-models/releases/download"
KERAS_APPLICATIONS = "https://github.com/keras-team/keras-applications/releases/download"


class Builder:
    """The arguments that every architecture takes. `layers` and `models` choose which Keras builds it."""

    def __init__(
        self,
        include_top: bool = True,
        weights: Any = "imagenet",
        input_tensor: Any = None,
        input_shape: Any = None,
        pooling: str | None = None,
        classes: int = 1000,
        *,
        layers: Any = tf_layers,
        models: Any = tf_models,
        backend: Any = None,
        utils: Any = None,
    ) -> None:
        if weights not in ("imagenet", None) and not os.path.exists(weights):
            raise ValueError(f"`weights` must be None, 'imagenet' or the path of a file, got {weights!r}.")
        if weights == "imagenet" and include_top and classes != 1000:
            raise ValueError(f"ImageNet weights with include_top=True need classes=1000, got {classes}.")
        self.include_top, self.weights, self.pooling, self.classes = include_top, weights, pooling, classes
        self.input_tensor, self.input_shape, self.layers, self.models = input_tensor, input_shape, layers, models
        self.channel_axis = 3 if image_data_format() == "channels_last" else 1

    def create_input(self, default_size: int, min_size: int = 32, needs_size: bool | None = None) -> Tensor:
        """Return the tensor of images."""
        needs_size = self.include_top if needs_size is None else needs_size
        self.input_shape = _obtain_input_shape(
            self.input_shape, default_size, min_size, image_data_format(), needs_size, self.weights
        )
        is_keras_tensor = get_call(self.input_tensor) is not None
        self._images = (
            self.input_tensor if is_keras_tensor else self.layers.Input(self.input_shape, tensor=self.input_tensor)
        )
        return self._images

    def get_image_size(self) -> int | None:
        """Return the side of the requested square images, or None."""
        shape = self.input_shape or (self.input_tensor is not None and self.input_tensor.shape.as_list()[1:]) or ()
        sizes = set(shape[:2] if self.channel_axis == 3 else shape[1:])
        return sizes.pop() if len(sizes) == 1 else None

    def count_channels(self, x: Tensor) -> int:
        """Return the size of the channel axis."""
        return x.shape.as_list()[self.channel_axis]

    def normalize(self, x: Tensor, name: str | None, **options: Any) -> Tensor:
        """Apply batch normalization over the channels."""
        return self.layers.BatchNormalization(axis=self.channel_axis, name=name, **options)(x)

    def rectify(self, x: Tensor, name: str | None = None) -> Tensor:
        """Apply a ReLU as an `Activation` layer."""
        return self.layers.Activation("relu", name=name)(x)

    def concatenate(self, tensors: list[Tensor], name: str | None = None) -> Tensor:
        """Join tensors along the channels."""
        return self.layers.Concatenate(self.channel_axis, name=name)(tensors)

    def classify(
        self, x: Tensor, name: str, pool_name: str | None = "avg_pool", names_pooling: bool = False, **options: Any
    ) -> Tensor:
        """Add the usual classifier or, without `include_top`, the requested pooling."""
        if not self.include_top:
            return self.pool(x, names_pooling)
        x = self.layers.GlobalAveragePooling2D(name=pool_name)(x)
        return self.layers.Dense(self.classes, activation="softmax", name=name, **options)(x)

    def pool(self, x: Tensor, is_named: bool = False) -> Tensor:
        """Apply the requested global pooling, if any."""
        if self.pooling not in ("avg", "max"):
            return x
        layer_class = self.layers.GlobalAveragePooling2D if self.pooling == "avg" else self.layers.GlobalMaxPooling2D
        return layer_class(name=f"{self.pooling}_pool" if is_named else None)(x)

    def finish(
        self,
        outputs: Tensor,
        name: str,
        url: str,
        no_top_suffix: str = "_notop",
        cache_name: Callable[[str], str] = str,
    ) -> Any:
        """Return the model with its weights. `url` lacks the suffix and the extension."""
        model = self.models.Model(get_source_inputs(self._images), outputs, name=name)
        if self.weights == "imagenet":
            url += f"{'' if self.include_top else no_top_suffix}.h5"
            model.load_weights(get_file(cache_name(url.rpartition("/")[2]), url, cache_subdir="models"))
        elif self.weights is not None:
            model.load_weights(self.weights)
        return model


def define_application(name: str, build: Callable[..., Any], *settings: Any) -> Callable[..., Any]:
    """Return the public function of an architecture that takes only the common arguments."""

    def create_model(
        include_top: bool = True,
        weights: Any = "imagenet",
        input_tensor: Any = None,
        input_shape: Any = None,
        pooling: str | None = None,
        classes: int = 1000,
        **kwargs: Any,
    ) -> Any:
        return build(Builder(include_top, weights, input_tensor, input_shape, pooling, classes, **kwargs), *settings)

    create_model.__name__ = create_model.__qualname__ = name
    create_model.__doc__ = f"Return the {name} image classifier."
    return create_model
