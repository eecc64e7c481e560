"""The CIFAR-10 example learns through both of its pipelines, from Fashion-MNIST in CIFAR's layout."""

import gzip

import numpy as np
import pytest
from PIL import Image

from tests.examples.test_training_examples import EXAMPLES, figures, run


@pytest.fixture(scope="module")
def folder(tmp_path_factory, fashion_mnist):
    def read(name, header):
        return np.frombuffer(gzip.decompress((fashion_mnist / f"t10k-{name}-ubyte.gz").read_bytes()), np.uint8)[header:]

    planes = np.pad(read("images-idx3", 16).reshape(-1, 1, 28, 28), [(0, 0), (0, 0), (2, 2), (2, 2)]).repeat(3, 1)
    records = np.column_stack([read("labels-idx1", 8), planes.reshape(-1, 3072)])
    path = tmp_path_factory.mktemp("cifar")
    for name, part in zip(["data_batch_1", "data_batch_2", "test_batch"], np.split(records[:5500], [2500, 5000])):
        part.tofile(path / f"{name}.bin")
    return path


@pytest.mark.parametrize("pipeline", ["dataset", "queues"])
def test_the_convnet_learns_and_samples_are_drawn(tmp_path, folder, pipeline):
    result = run(tmp_path, EXAMPLES / "cifar10.py", folder, "--pipeline", pipeline, "--steps", 80)
    assert figures("accuracy", result.stdout)[-1] > 50
    with Image.open(tmp_path / "samples.png") as picture:
        assert min(picture.size) > 500 and np.std(picture) > 40
