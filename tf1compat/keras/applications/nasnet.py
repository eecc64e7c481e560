"""NASNet-A (Zoph et al., 2017)."""

from typing import Any

from tf1compat.graph.nodes import Tensor
from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import Builder
from tf1compat.keras.applications.imagenet_utils import correct_pad

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.scale_to_unit_range
_WEIGHTS = "https://github.com/titu1994/Keras-NASNet/releases/download/v1.2"


class _Cell:
    """The operations of one cell, whose layer names end in `label`."""

    def __init__(self, builder: Builder, filters: int, label: str) -> None:
        self._builder, self._layers, self._filters, self._label = builder, builder.layers, filters, label

    def _normalize(self, x: Tensor, name: str) -> Tensor:
        return self._builder.normalize(x, f"{name}_{self._label}", momentum=0.9997)

    def _project(self, x: Tensor, name: str, share: int = 1) -> Tensor:
        options = {"padding": "same", "use_bias": False, "kernel_initializer": "he_normal"}
        return self._layers.Conv2D(self._filters // share, 1, name=f"{name}_{self._label}", **options)(x)

    def _separate(self, x: Tensor, role: str, window: int = 3, stride: int = 1) -> Tensor:
        for index, step in enumerate((stride, 1), 1):
            x = self._builder.rectify(x)
            if step == 2:
                name = f"separable_conv_1_pad_{role}_{self._label}"
                x = self._layers.ZeroPadding2D(correct_pad(None, x, window), name=name)(x)
            options = {"strides": step, "padding": "valid" if step == 2 else "same", "use_bias": False}
            x = self._layers.SeparableConv2D(
                self._filters, window, name=f"separable_conv_{index}_{role}_{self._label}", **options
            )(x)
            x = self._normalize(x, f"separable_conv_{index}_bn_{role}")
        return x

    def _pool(self, kind: str, x: Tensor, name: str, stride: int = 1, window: int = 3) -> Tensor:
        layer_class = self._layers.MaxPooling2D if kind == "max" else self._layers.AveragePooling2D
        return layer_class(window, stride, padding="same" if stride == 1 else "valid", name=f"{name}_{self._label}")(x)

    def _add(self, first: Tensor, second: Tensor, name: str | None) -> Tensor:
        return self._layers.Add(name=name and f"{name}_{self._label}")([first, second])

    def _prepare(self, x: Tensor, previous: Tensor | None, kind: str) -> tuple[Tensor, Tensor]:
        """Return the two inputs, with the cell's number of filters and one size."""
        builder, layers = self._builder, self._layers
        if previous is None:
            previous = x
        elif previous.shape.as_list()[2] != x.shape.as_list()[2]:
            rectified = builder.rectify(previous, f"adjust_relu_1_{self._label}")
            even = self._project(self._pool("avg", rectified, "adjust_avg_pool_1", 2, 1), "adjust_conv_1", 2)
            shifted = layers.Cropping2D(((1, 0), (1, 0)))(layers.ZeroPadding2D(((0, 1), (0, 1)))(rectified))
            odd = self._project(self._pool("avg", shifted, "adjust_avg_pool_2", 2, 1), "adjust_conv_2", 2)
            previous = self._normalize(builder.concatenate([even, odd]), "adjust_bn")
        elif builder.count_channels(previous) != self._filters:
            previous = self._normalize(self._project(builder.rectify(previous), "adjust_conv_projection"), "adjust_bn")
        return self._normalize(self._project(builder.rectify(x), f"{kind}_conv_1"), f"{kind}_bn_1"), previous

    def apply_normal(self, x: Tensor, previous: Tensor | None) -> Tensor:
        """Apply the cell that keeps the size."""
        h, p = self._prepare(x, previous, "normal")
        parts = [
            p,
            self._add(self._separate(h, "normal_left1", 5), self._separate(p, "normal_right1"), "normal_add_1"),
            self._add(self._separate(p, "normal_left2", 5), self._separate(p, "normal_right2"), "normal_add_2"),
            self._add(self._pool("avg", h, "normal_left3"), p, "normal_add_3"),
            self._add(self._pool("avg", p, "normal_left4"), self._pool("avg", p, "normal_right4"), "normal_add_4"),
            self._add(self._separate(h, "normal_left5"), h, "normal_add_5"),
        ]
        return self._builder.concatenate(parts, f"normal_concat_{self._label}")

    def apply_reduction(self, x: Tensor, previous: Tensor | None) -> Tensor:
        """Apply the cell that halves the size."""
        h, p = self._prepare(x, previous, "reduction")
        padded = self._layers.ZeroPadding2D(correct_pad(None, h, 3), name=f"reduction_pad_1_{self._label}")(h)
        first = self._add(
            self._separate(h, "reduction_left1", 5, 2), self._separate(p, "reduction_right1", 7, 2), "reduction_add_1"
        )
        second = self._add(
            self._pool("max", padded, "reduction_left2", 2),
            self._separate(p, "reduction_right2", 7, 2),
            "reduction_add_2",
        )
        parts = [
            second,
            self._add(
                self._pool("avg", padded, "reduction_left3", 2),
                self._separate(p, "reduction_right3", 5, 2),
                "reduction_add3",
            ),
            self._add(second, self._pool("avg", first, "reduction_left4"), None),
            self._add(
                self._separate(first, "reduction_left4"),
                self._pool("max", padded, "reduction_right5", 2),
                "reduction_add4",
            ),
        ]
        return self._builder.concatenate(parts, f"reduction_concat_{self._label}")


def _build(builder: Builder, variant: str, size: int, stem_filters: int, filters: int, count: int) -> Any:
    x = builder.create_input(size, needs_size=True if builder.input_shape is None else builder.include_top)
    x = builder.layers.Conv2D(
        stem_filters, 3, strides=2, use_bias=False, kernel_initializer="he_normal", name="stem_conv1"
    )(x)
    x, previous = builder.normalize(x, "stem_bn1", momentum=0.9997), None
    for label, share in (("stem_1", 4), ("stem_2", 2)):
        x, previous = _Cell(builder, filters // share, label).apply_reduction(x, previous), x
    for stage in range(3):
        if stage:
            reduced = _Cell(builder, filters << stage, f"reduce_{stage * count}").apply_reduction(x, previous)
            x, previous = reduced, previous if variant == "large" else x
        for index in range(count):
            x, previous = (
                _Cell(builder, filters << stage, str(stage * count + index + bool(stage))).apply_normal(x, previous),
                x,
            )
    x = builder.classify(builder.rectify(x), "predictions", None)
    return builder.finish(
        x, "NASNet", f"{_WEIGHTS}/NASNet-{variant}", "-no-top", lambda name: name.lower().replace("-", "_")
    )


def NASNetMobile(
    input_shape: Any = None,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    **kwargs: Any,
) -> Any:
    """Return the small NASNet image classifier."""
    return _build(
        Builder(include_top, weights, input_tensor, input_shape, pooling, classes, **kwargs), "mobile", 224, 32, 44, 4
    )


def NASNetLarge(
    input_shape: Any = None,
    include_top: bool = True,
    weights: Any = "imagenet",
    input_tensor: Any = None,
    pooling: str | None = None,
    classes: int = 1000,
    **kwargs: Any,
) -> Any:
    """Return the large NASNet image classifier."""
    return _build(
        Builder(include_top, weights, input_tensor, input_shape, pooling, classes, **kwargs), "large", 331, 96, 168, 6
    )
