"""Graphs, scopes and collections behave as in TF 1.15."""

import copy
import importlib
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tf1compat as tf
from tf1compat.exports import declared


def test_names_are_numbered_without_regard_to_case():
    names = [tf.constant(0, name=name).op.name for name in ("a", "A", "a_2", "a", "a_1")]
    assert names == ["a", "A_1", "a_2", "a_3", "a_1_1"]


def test_each_thread_has_its_own_scopes_and_every_node_its_own_id():
    graph = tf.get_default_graph()

    def build(index):
        with tf.name_scope(f"thread{index}"):
            return [tf.constant(n).op for n in range(200)]

    with tf.name_scope("main"), ThreadPoolExecutor(4) as pool:
        built = list(pool.map(build, range(4)))
    assert all(op.name.startswith(f"thread{index}/") for index, ops in enumerate(built) for op in ops)
    assert len({op._id for op in graph.get_operations()}) == graph.version == 800


def test_a_finalized_graph_takes_no_node():
    tf.get_default_graph().finalize()
    with pytest.raises(RuntimeError, match="finalized"):
        tf.constant(1)


def test_collections_filter_by_the_start_of_a_name():
    first, second = tf.Variable(0, name="net/a"), tf.Variable(0, name="other/net")
    assert tf.get_collection("variables", "net") == [first]
    tf.get_collection("variables").clear()
    assert tf.global_variables(".*net") == [first, second]


def test_a_rewired_node_is_planned_again():
    total = tf.constant(1) + 1
    with tf.Session() as session:
        assert session.run(total) == 2
        total.op._update_input(0, tf.constant(5))
        assert session.run(total) == 6


def test_a_tensor_has_no_truth_value():
    with pytest.raises(TypeError, match="Const"):
        bool(tf.constant(1))


def test_numpy_holds_tensors_as_objects():
    assert tf.Session().run(np.sum([tf.constant(1.0), tf.constant(2.0)])) == 3


def test_dtypes_shapes_and_errors_survive_pickling():
    error = tf.errors.NotFoundError(None, tf.no_op(), "gone")
    dtype, shape, error = pickle.loads(pickle.dumps(copy.deepcopy((tf.float32, tf.TensorShape([None, 2]))) + (error,)))
    assert dtype is tf.float32
    assert shape.as_list() == [None, 2]
    assert (type(error), error.message, error.error_code) == (tf.errors.NotFoundError, "gone", 5)


def test_every_export_loads_and_no_module_hides_one():
    root = Path(tf.__file__).parent
    for file in root.rglob("__init__.py"):
        package = ".".join(file.parent.relative_to(root.parent).parts)
        if "lazy(__name__)" in file.read_text():
            for name, (source, _) in declared(package).items():
                assert hasattr(importlib.import_module(package), name), f"{package}.{name}"
                has_file = (file.parent / f"{name}.py").exists() or (file.parent / name).is_dir()
                assert not has_file or source == package, f"importing {package}.{name} would hide the export"
