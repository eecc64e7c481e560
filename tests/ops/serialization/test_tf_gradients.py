"""Graphs in which TF 1.15 built the gradients give TF's values here."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.runtime.policy import forced_tier

RECORDED = zipfile.Path(Path(__file__).parent / "data/gradients.zip")
NAMES = [path.stem for path in RECORDED.iterdir() if path.suffix == ".pb"]


def graph_def(name):
    return tf.GraphDef.FromString((RECORDED / f"{name}.pb").read_bytes())


def assert_recorded_values(name, prefix, slope=None):
    recorded = json.loads((RECORDED / f"{name}.json").read_text())
    with tf.Session() as sess:
        sess.run(prefix + "init")
        found = sess.run(
            [prefix + "y:0", prefix + "slope:0" if slope is None else slope], {prefix + "x:0": recorded["x"]}
        )
    np.testing.assert_allclose(found[0], recorded["y"], rtol=1e-4, atol=1e-5)
    np.testing.assert_allclose(found[1], recorded["slope"], rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("tier", ["numpy", "compiled"])
@pytest.mark.parametrize("name", NAMES)
def test_value_and_gradient(name, tier):
    tf.import_graph_def(graph_def(name))
    with forced_tier(tier):
        assert_recorded_values(name, "import/")


@pytest.mark.parametrize("name", ["nested_maps", "branch_in_loop"])
def test_a_second_import_and_an_export_still_run(name):
    with tf.Graph().as_default() as graph:
        tf.import_graph_def(graph_def(name), name="a")
        tf.import_graph_def(graph_def(name), name="b")
    tf.import_graph_def(graph.as_graph_def(), name="")
    assert_recorded_values(name, "b/")


@pytest.mark.parametrize("name", ["counted_loop", "scan", "nested_loops"])
def test_an_imported_loop_takes_a_new_gradient(name):
    x, y = tf.import_graph_def(graph_def(name), return_elements=["x:0", "y:0"])
    assert_recorded_values(name, "import/", tf.gradients(tf.square(y), x)[0])
