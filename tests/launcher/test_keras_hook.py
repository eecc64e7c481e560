"""Which package answers `import keras`."""

import subprocess
import sys

import pytest

PROGRAM = "import keras; print(keras.__version__)"


@pytest.mark.parametrize(
    ("marker", "expected"), [("backend/tensorflow_backend.py", "installed"), ("src/__init__.py", "2.2.4")]
)
def test_only_a_keras_for_tensorflow_1_goes_before_ours(tmp_path, marker, expected):
    for path in ("layers/__init__.py", marker):
        (tmp_path / "keras" / path).parent.mkdir(parents=True)
        (tmp_path / "keras" / path).touch()
    (tmp_path / "keras/__init__.py").write_text("__version__ = 'installed'")
    (script := tmp_path / "main.py").write_text(PROGRAM)
    result = subprocess.run([sys.executable, "-m", "tf1compat", script], capture_output=True, text=True)
    assert result.stdout.split() == [expected], result.stderr


PATHS_PROGRAM = """
import importlib
from tf1compat.launcher.keras_paths import list_keras_modules
for package, is_standalone in (("keras", True), ("tensorflow.python.keras", False)):
    for path in list_keras_modules(is_standalone):
        importlib.import_module(f"{package}.{path}".rstrip("."))
import keras
import tensorflow as tf
from keras.applications.imagenet_utils import _obtain_input_shape, preprocess_input
from keras.constraints import maxnorm
from keras.engine.topology import InputSpec, Layer, get_source_inputs
from keras.layers import Input, merge
from keras.models import *
from keras.preprocessing.image import ImageDataGenerator
from keras.preprocessing.text import Tokenizer
from keras_preprocessing.sequence import pad_sequences
from tensorflow.python.keras.datasets import mnist
from tensorflow.python.keras.engine.network import Network
from tensorflow.python.keras.layers.core import Dense
from tensorflow.python.keras.optimizer_v2.adam import Adam
from tensorflow.python.keras.utils import generic_utils, tf_utils
assert (Dense, Adam) == (tf.keras.layers.Dense, tf.keras.optimizers.Adam)
assert issubclass(keras.layers.recurrent.LSTM, Layer) and issubclass(Sequential, Model)
assert merge([Input((2,)), Input((3,))], mode="concat")._keras_shape == (None, 5)
base = keras.applications.vgg16.VGG16(weights=None, include_top=False, input_shape=(32, 32, 3), pooling="avg")
assert base.layers[-1].name == "global_average_pooling2d_1"
assert generic_utils.func_load(generic_utils.func_dump(lambda: 3))() == 3
"""


def test_the_old_module_paths_hold_their_names(tmp_path):
    (script := tmp_path / "main.py").write_text(PATHS_PROGRAM)
    result = subprocess.run([sys.executable, "-m", "tf1compat", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
