"""The published networks that slim comes with."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.contrib.slim.nets import (
        alexnet,
        inception,
        inception_v1,
        inception_v2,
        inception_v3,
        resnet_utils,
        resnet_v1,
        resnet_v2,
        vgg,
    )

__getattr__, __dir__ = lazy(__name__)
