"""`tensorflow` and its dotted paths, public and private, are ours."""

import importlib

import pytest

import tf1compat as tf
from tf1compat.launcher import private_paths
from tf1compat.launcher.facade import MISSING, lookup


def test_each_spelling_gives_the_one_module(printed, tmp_path):
    (tmp_path / "tensorflow.py").write_text("raise SystemExit('the installed TensorFlow was imported')")
    source = """
        import sys, tf1compat
        import tensorflow as tf
        import tensorflow.compat.v1 as v1
        import tensorflow.compat.v1.gfile as gfile
        import tensorflow.errors as errors
        from tensorflow.compat.v1.io.gfile import GFile
        from tensorflow.contrib.training.python.training.hparam import HParams
        from tensorflow.contrib.learn.python.learn.datasets.mnist import read_data_sets
        from tensorflow.examples.tutorials.mnist import input_data
        from tensorflow.python.framework import ops
        from tensorflow.python.platform.gfile import *
        print(tf is v1 is tf1compat, errors is tf.errors, gfile.GFile is GFile is FastGFile is tf.gfile.GFile)
        print(HParams is tf.contrib.training.HParams, ops.Tensor is tf.Tensor, tf.python.framework.ops is ops)
        print(read_data_sets is input_data.read_data_sets, tf.__spec__.name, gfile.__name__)
        for statement in ["import tensorflow.nothing", "from tensorflow.python.ops import nothing", "ops.nothing"]:
            try:
                exec(statement)
            except (ImportError, AttributeError) as error:
                print(type(error).__name__, "nothing" in str(error))
    """
    assert printed(source) == [
        "True True True",
        "True True True",
        "True tf1compat tf1compat.gfile",
        "ModuleNotFoundError True",
        "ImportError True",
        "AttributeError True",
    ]


def test_only_install_changes_other_packages(printed):
    source = """
        import importlib.util, numpy as np, tf1compat.compat.v1 as tf
        from tf1compat.python.framework import dtypes
        def state():
            print([np.float32(1)], hasattr(np, "float"), importlib.util.find_spec("tensorflow") is not None)
        state()
        tf.install()
        tf.install()
        state()
    """
    assert printed(source, launcher=()) == ["[np.float32(1.0)] False False", "[1.0] True True"]


def test_install_refuses_once_tensorflow_is_loaded(monkeypatch):
    monkeypatch.setitem(importlib.sys.modules, "tensorflow", importlib)
    with pytest.raises(RuntimeError, match="imported already"):
        tf.install()


def test_every_row_of_the_table_leads_somewhere():
    targets = {target for _, _, namespaces in private_paths._ROWS for target in namespaces.split()}
    targets |= {target for renames in private_paths._RENAMES.values() for target in renames.values()}
    targets |= {
        row.sources[0] for row in private_paths.load_private_modules().values() if "internals" in str(row.sources)
    }
    assert sorted(target for target in targets if lookup(target) is MISSING) == []


def test_a_function_outlasts_the_import_of_its_namesake_module():
    importlib.import_module("tf1compat.python")
    module = importlib.import_module("tf1compat.contrib.framework.python.ops.arg_scope")
    assert module.arg_scope is tf.contrib.framework.python.ops.arg_scope is tf.contrib.framework.arg_scope


def test_generated_modules_serve_op_types_in_snake_case():
    from tf1compat.python.ops import gen_math_ops

    product = gen_math_ops.mat_mul([[1.0, 2.0]], [[3.0, 4.0]], transpose_b=True)
    assert product.op.type == "MatMul"
    assert tf.Session().run([product, gen_math_ops._neg(2)]) == [[[11]], -2]


def test_with_dependencies_runs_them():
    counter = tf.Variable(0)
    result = tf.python.ops.control_flow_ops.with_dependencies([counter.assign_add(1)], tf.constant(7))
    session = tf.Session()
    session.run(counter.initializer)
    assert (result.name, session.run(result), session.run(counter)) == ("control_dependency:0", 7, 1)


def test_the_debuggers_filters_see_fetched_values(caplog):
    from tf1compat.python import debug

    with debug.LocalCLIDebugWrapperSession(tf.Session()) as session:
        session.add_tensor_filter("not finite", debug.has_inf_or_nan)
        assert session.run({"a": tf.constant(1.0), "b": tf.no_op()}) == {"a": 1, "b": None}
        assert "not finite" not in caplog.text
        session.run([tf.constant(float("inf"))])
    assert "not finite" in caplog.text


def test_linear_joins_its_inputs_under_tensorflows_variable_names():
    with tf.variable_scope("gates", initializer=tf.ones_initializer()):
        result = tf.contrib.rnn.python.ops.core_rnn_cell._linear([tf.ones([1, 2]), tf.ones([1, 3])], 1, True)
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    assert [variable.name for variable in tf.global_variables()] == ["gates/kernel:0", "gates/bias:0"]
    assert session.run(result) == [[5]]


def test_the_first_local_device_is_the_cpu():
    assert tf.python.client.device_lib.list_local_devices()[0].name == "/device:CPU:0"
    assert tf.test.is_gpu_available() == bool(tf.test.gpu_device_name())
