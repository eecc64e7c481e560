"""`keras.applications`: the architectures of `tf.keras.applications`, built from standalone Keras's layers."""

import functools
from typing import Any

from tf1compat.keras import applications
from tf1compat.standalone_keras import layers, models


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return [name for name in applications.__all__ if name[0].isupper()]
    if not name[0].isupper():
        raise AttributeError(f"module 'keras.applications' has no attribute {name!r}")
    create_model = applications.resnet50.CaffeResNet50 if name == "ResNet50" else getattr(applications, name)
    return functools.partial(create_model, layers=layers, models=models)
