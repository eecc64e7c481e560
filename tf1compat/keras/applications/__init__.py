"""`tf.keras.applications`: image classifiers, with the layer names and order of the published weight files."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.keras.applications import (
        densenet,
        imagenet_utils,
        inception_resnet_v2,
        inception_v3,
        mobilenet,
        mobilenet_v2,
        nasnet,
        resnet,
        resnet50,
        resnet_v2,
        vgg16,
        vgg19,
        xception,
    )
    from tf1compat.keras.applications.densenet import DenseNet121, DenseNet169, DenseNet201
    from tf1compat.keras.applications.inception_resnet_v2 import InceptionResNetV2
    from tf1compat.keras.applications.inception_v3 import InceptionV3
    from tf1compat.keras.applications.mobilenet import MobileNet
    from tf1compat.keras.applications.mobilenet_v2 import MobileNetV2
    from tf1compat.keras.applications.nasnet import NASNetLarge, NASNetMobile
    from tf1compat.keras.applications.resnet import ResNet50, ResNet101, ResNet152
    from tf1compat.keras.applications.resnet_v2 import ResNet50V2, ResNet101V2, ResNet152V2
    from tf1compat.keras.applications.vgg16 import VGG16
    from tf1compat.keras.applications.vgg19 import VGG19
    from tf1compat.keras.applications.xception import Xception

__getattr__, __dir__ = lazy(__name__)
