"""The MNIST reader: splits, batches, downloads and damaged files."""

import gzip
import http.server
import struct
import threading

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.examples.tutorials.mnist.input_data import read_data_sets

LABELS = np.array([0, 0, 4, 1, 7, 2, 8, 5, 1, 3, 0, 5], np.uint8)
CONTENTS = {
    "images-idx3-ubyte": struct.pack(">4I", 2051, 12, 2, 2) + LABELS.repeat(4).tobytes(),
    "labels-idx1-ubyte": struct.pack(">2I", 2049, 12) + LABELS.tobytes(),
}
FILES = {f"{split}-{name}": content for split in ("train", "t10k") for name, content in CONTENTS.items()}


@pytest.fixture
def folder(tmp_path):
    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    return tmp_path


@pytest.fixture
def server(monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            _, kind, name = self.path.split("/")
            body = gzip.compress(FILES[name.removesuffix(".gz")])
            self.send_response(404 if kind == "absent" else 200)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body[:10] if kind == "short" else body)

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        threading.Thread(target=listener.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{listener.server_port}"
        listener.shutdown()


def test_seeded_batches_are_tensorflows(folder):
    train = read_data_sets(folder, validation_size=2, seed=3).train
    batches = [train.next_batch(4) for _ in range(4)]
    assert [labels.tolist() for _, labels in batches] == [[5, 8, 1, 7], [5, 1, 3, 4], [2, 0, 7, 2], [1, 8, 0, 5]]
    np.testing.assert_allclose(batches[2][0][:, 0] * 255, [2, 0, 7, 2], rtol=1e-6)
    assert train.epochs_completed == 1


def test_layouts(folder):
    data = read_data_sets(folder, one_hot=True, dtype=tf.uint8, reshape=False, validation_size=0)
    assert (data.test.images.shape, data.test.images.dtype) == ((12, 2, 2, 1), np.uint8)
    assert (data.test.labels.argmax(1).tolist(), data.validation.num_examples) == (LABELS.tolist(), 0)
    with pytest.raises(ValueError, match="from 0 to 12"):
        read_data_sets(folder)


def test_missing_files_are_downloaded(tmp_path, server, capsys):
    data = read_data_sets(tmp_path / "new", validation_size=2, source_url=f"{server}/whole/")
    assert data.train.images.shape == (10, 4)
    assert sorted(path.stem for path in (tmp_path / "new").iterdir()) == sorted(FILES)
    assert "#" * 30 in capsys.readouterr().err


@pytest.mark.parametrize("kind", ["short", "absent"])
def test_a_failed_download_leaves_nothing(tmp_path, server, kind):
    with pytest.raises(OSError, match=r"can't download .*train-images"):
        read_data_sets(tmp_path, source_url=f"{server}/{kind}/")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html>not here</html>",
        CONTENTS["images-idx3-ubyte"][:-1],
        gzip.compress(CONTENTS["images-idx3-ubyte"], mtime=0)[:-3],
        struct.pack(">4I", 2051, *[2**32 - 1] * 3),
    ],
    ids=["empty", "a web page", "cut", "cut when zipped", "false size"],
)
def test_a_damaged_file_is_named(folder, content):
    (folder / "t10k-images-idx3-ubyte").write_bytes(content)
    with pytest.raises(ValueError, match="t10k-images-idx3-ubyte is"):
        read_data_sets(folder, validation_size=0)


def test_fashion_mnist_has_tensorflows_splits(fashion_mnist):
    data = read_data_sets(fashion_mnist)
    assert [split.num_examples for split in data] == [55000, 5000, 10000]
    assert data.test.images[0].sum() == pytest.approx(131.2)


def test_a_csv_file_may_have_blank_rows_and_a_bad_row_is_named(tmp_path):
    load_csv = tf.contrib.learn.datasets.base.load_csv_with_header
    (tmp_path / "data.csv").write_bytes(b"\xef\xbb\xbf2,1,a,b\r\n0.5,0\r\n  \r\n,\r\n1.5,1\r\n\r\n")
    assert [part.tolist() for part in load_csv(tmp_path / "data.csv", np.int64, np.float32)] == [[[0.5], [1.5]], [0, 1]]
    (tmp_path / "data.csv").write_text("2,1,a,b\n0.5,0\n1.5;1\n")
    with pytest.raises(ValueError, match="line 3, split at commas: it has 1 fields, but line 2 has 2"):
        load_csv(tmp_path / "data.csv", np.int64, np.float32)
