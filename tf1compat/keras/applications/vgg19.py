"""VGG with 19 layers of weights."""

from tf1compat.keras.applications import imagenet_utils
from tf1compat.keras.applications.builder import define_application
from tf1compat.keras.applications.vgg16 import build_vgg

decode_predictions, preprocess_input = imagenet_utils.decode_predictions, imagenet_utils.preprocess_input
VGG19 = define_application("VGG19", build_vgg, "vgg19", (2, 2, 4, 4, 4))
