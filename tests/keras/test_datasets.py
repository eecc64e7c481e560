"""Keras's downloads and data sets, on files that the tests make."""

import gzip
import hashlib
import pickle
import struct
import tarfile
import zipfile

import numpy as np
import pytest

from tf1compat import keras


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    folder = tmp_path / ".keras" / "datasets"
    folder.mkdir(parents=True)
    return folder


def test_get_file_replaces_a_stale_file_only_by_one_with_the_right_hash(cache, tmp_path):
    source = tmp_path / "source"
    source.write_bytes(b"new")
    (cache / "data").write_bytes(b"old")
    with pytest.raises(ValueError, match="does not have the hash"):
        keras.utils.get_file("data", source.as_uri(), file_hash="0" * 64)
    assert [path.read_bytes() for path in cache.iterdir()] == [b"old"]
    path = keras.utils.get_file("data", source.as_uri(), md5_hash=hashlib.md5(b"new").hexdigest())
    assert path == str(cache / "data")
    assert (cache / "data").read_bytes() == b"new"


def test_get_file_unpacks_an_archive(cache, tmp_path):
    (tmp_path / "inner").write_text("text")
    with tarfile.open(tmp_path / "set.tgz", "w:gz") as tar:
        tar.add(tmp_path / "inner", "set/inner")
    assert keras.utils.get_file("set", (tmp_path / "set.tgz").as_uri(), untar=True) == str(cache / "set")
    assert (cache / "set" / "inner").read_text() == "text"


def test_mnist_comes_from_the_cache(cache):
    np.savez(cache / "mnist.npz", x_train=[1], y_train=[2], x_test=[3], y_test=[4])
    assert np.ravel(keras.datasets.mnist.load_data()).tolist() == [1, 2, 3, 4]


def test_fashion_mnist_has_no_channel_axis(cache):
    (cache / "fashion-mnist").mkdir()
    for prefix in ("train", "t10k"):
        images, labels = struct.pack(">4I", 2051, 1, 28, 28) + bytes(784), struct.pack(">2IB", 2049, 1, 7)
        (cache / "fashion-mnist" / f"{prefix}-images-idx3-ubyte.gz").write_bytes(gzip.compress(images))
        (cache / "fashion-mnist" / f"{prefix}-labels-idx1-ubyte.gz").write_bytes(gzip.compress(labels))
    (images, labels), _ = keras.datasets.fashion_mnist.load_data()
    assert (images.shape, labels.tolist()) == ((1, 28, 28), [7])


def test_cifar_images_have_their_channels_last(cache):
    (cache / "cifar-10-batches-py").mkdir()
    batch = pickle.dumps({"data": np.repeat(np.uint8([[1, 2, 3]]), 1024, 1), "labels": [9]})
    for name in ["test_batch", *(f"data_batch_{number}" for number in range(1, 6))]:
        (cache / "cifar-10-batches-py" / name).write_bytes(batch)
    (images, labels), (_, test_labels) = keras.datasets.cifar10.load_data()
    assert (images.shape, images[0, 5, 5].tolist()) == ((5, 32, 32, 3), [1, 2, 3])
    assert (labels.shape, test_labels.tolist()) == ((5, 1), [[9]])


def test_a_cifar_file_cannot_call_functions(cache):
    (cache / "cifar-100-python").mkdir()
    (cache / "cifar-100-python" / "train").write_bytes(pickle.dumps({"data": print}))
    with pytest.raises(ValueError, match=r"calls builtins\.print"):
        keras.datasets.cifar100.load_data()


def test_imdb_shifts_word_numbers_and_marks_rare_words(monkeypatch):
    texts = np.empty(1, object)
    texts[0] = [1, 50, 2]
    arrays = {"x_train": texts, "y_train": np.array([1]), "x_test": texts, "y_test": np.array([0])}
    monkeypatch.setattr(keras.datasets.imdb, "load_pickled_arrays", lambda *location: arrays)
    (train, labels), _ = keras.datasets.imdb.load_data(num_words=10)
    assert (train.tolist(), labels.tolist()) == ([[1, 4, 2, 5]], [1])


@pytest.mark.parametrize("name", ["imdb", "reuters"])
def test_a_cached_file_with_the_wrong_hash_is_not_unpickled(cache, tmp_path, monkeypatch, name):
    np.savez(cache / f"{name}.npz", x=np.array([print]))
    module = getattr(keras.datasets, name)
    monkeypatch.setattr(module, "HOME", f"{tmp_path.as_uri()}/")
    with pytest.raises(OSError, match="can't download"):
        module.load_data()


def test_extracting_again_merges_with_existing_directories(cache, tmp_path):
    (cache / "set").mkdir()
    (cache / "set" / "own").write_text("own")
    (cache / "set" / "inner").write_text("old")
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        archive.writestr("set/inner", "new")
    keras.utils.get_file("set.zip", (tmp_path / "set.zip").as_uri(), extract=True)
    assert {path.name: path.read_text() for path in (cache / "set").iterdir()} == {"own": "own", "inner": "new"}
    assert sorted(path.name for path in cache.iterdir()) == ["set", "set.zip"]
