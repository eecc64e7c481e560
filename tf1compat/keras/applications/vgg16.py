"""VGG with 16 layers of weights (Simonyan and Zisserman, 2014)."""

from typing import Any

from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import DEEP_LEARNING_MODELS, Builder, define_application

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.preprocess_input


def build_vgg(builder: Builder, name: str, depths: tuple[int, ...]) -> Any:
    """Return a VGG network with this many convolutions in each block."""
    layers, x = builder.layers, builder.create_input(224)
    for block, (depth, filters) in enumerate(zip(depths, (64, 128, 256, 512, 512)), 1):
        for index in range(1, depth + 1):
            x = layers.Conv2D(filters, (3, 3), activation="relu", padding="same", name=f"block{block}_conv{index}")(x)
        x = layers.MaxPooling2D((2, 2), name=f"block{block}_pool")(x)
    if builder.include_top:
        x = layers.Flatten(name="flatten")(x)
        for layer_name in ("fc1", "fc2"):
            x = layers.Dense(4096, activation="relu", name=layer_name)(x)
        x = layers.Dense(builder.classes, activation="softmax", name="predictions")(x)
    else:
        x = builder.pool(x)
    return builder.finish(x, name, f"{DEEP_LEARNING_MODELS}/v0.1/{name}_weights_tf_dim_ordering_tf_kernels")


VGG16 = define_application("VGG16", build_vgg, "vgg16", (2, 2, 3, 3, 3))
