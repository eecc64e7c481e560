"""A batch-norm convnet and a dynamic_rnn model pass between tf1compat and TensorFlow in every format."""

import json
import os
import runpy
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest

import tf1compat as tf

PROGRAM = Path(__file__).with_name("exchange_models.py")
models = runpy.run_path(str(PROGRAM))
each_model = pytest.mark.parametrize("name", models["MODELS"])
each_form = pytest.mark.parametrize("form", models["READERS"])


def assert_expected(found, folder):
    expected = json.loads((folder / "expected.json").read_text())
    assert "scores" in found
    for key, values in found.items():
        np.testing.assert_allclose(values, expected[key], rtol=1e-4, atol=1e-5, err_msg=f"{folder.name} {key}")


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    root = tmp_path_factory.mktemp("kept")
    for path in PROGRAM.with_name("data").glob("written_by_*.tar.xz"):
        with tarfile.open(path) as archive:
            archive.extractall(root / path.name.removeprefix("written_by_").partition(".")[0], filter="data")
    return root


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    root = tmp_path_factory.mktemp("ours")
    models["main"]("tf1compat", "write", str(root))
    return root


@each_model
@each_form
@pytest.mark.parametrize("writer", ["tf115", "tf1compat"])
def test_kept_files_compute_and_train_as_when_they_were_written(kept, writer, name, form):
    folder = kept / writer / name
    assert_expected(models["read"](tf, name, str(folder), form), folder)


def run(python, *arguments):
    environment = os.environ | {"TF_USE_LEGACY_KERAS": "1", "CUDA_VISIBLE_DEVICES": ""}
    done = subprocess.run([python, PROGRAM, *arguments], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def assert_reads(python, module, root, *forms):
    results = json.loads(run(python, module, "read", root, *forms).splitlines()[-1])
    assert results.keys() == models["MODELS"].keys()
    for name, by_form in results.items():
        for form in forms:
            assert_expected(by_form[form], root / name)


def test_tf115_reads_our_files(tf115_python, ours):
    assert_reads(tf115_python, "tensorflow", ours, *models["READERS"])


def test_todays_tensorflow_reads_our_graphs(tf2_python, ours):
    assert_reads(tf2_python, "tensorflow.compat.v1", ours, "meta_graph", "frozen_graph", "saved_model", "tf2_signature")


def test_we_read_fresh_files_of_tf115(tf115_python, tmp_path):
    run(tf115_python, "tensorflow", "write", tmp_path)
    for name in models["MODELS"]:
        for form in models["READERS"]:
            assert_expected(models["read"](tf, name, str(tmp_path / name), form), tmp_path / name)
