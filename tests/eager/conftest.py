import pytest

import tf1compat as tf
from tf1compat.eager.context import eager_mode


@pytest.fixture(autouse=True)
def run_eagerly():
    with tf.Graph().as_default(), eager_mode():
        yield
        tf.set_random_seed(None)
