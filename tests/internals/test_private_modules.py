"""The private modules that libraries use behave as TensorFlow's do."""

import functools
import importlib

import numpy as np
import pytest

import tf1compat as tf


def import_private(path):
    return importlib.import_module(f"{tf.python.__name__}.{path}")


@pytest.mark.parametrize(
    ("module", "name", "expected"),
    [
        ("ops.init_ops", "Constant", tf.constant_initializer),
        ("ops.math_ops", "reduce_sum_v1", tf.reduce_sum),
        ("ops.array_ops", "gather_v2", tf.compat.v2.gather),
        ("lib.io.file_io", "file_exists", tf.gfile.Exists),
        ("ops.distributions.gamma", "Gamma", tf.distributions.Gamma),
    ],
)
def test_a_public_symbol_is_in_the_module_that_defines_it(module, name, expected):
    assert getattr(import_private(module), name) is expected


class Wrapper:
    def __init__(self, tensor):
        self.tensor = tensor


def test_a_registered_class_can_be_fetched_and_fed():
    register = import_private("client.session").register_session_run_conversion_functions
    cls = type("Registered", (Wrapper,), {})
    register(cls, lambda each: ([each.tensor], lambda values: values[0]), lambda each, value: [(each.tensor, value)])
    source = cls(tf.placeholder(tf.float32))
    assert tf.Session().run({"double": cls(2 * source.tensor)}, {source: 4}) == {"double": 8}
    with pytest.raises(ValueError, match="already been registered"):
        register(cls, lambda each: ([each.tensor], lambda values: values[0]))


def test_a_conversion_function_that_changes_the_value_is_refused():
    cls = type("Listed", (Wrapper,), {})
    import_private("client.session").register_session_run_conversion_functions(cls, lambda each: ([each.tensor], list))
    with pytest.raises(NotImplementedError, match="unchanged"):
        tf.Session().run(cls(tf.constant(1)))


def test_argument_specifications_see_through_wrappers_and_equal_unannotated_ones():
    get_specification = import_private("util.tf_inspect").getfullargspec
    wrapper = functools.wraps(tf.cast)(lambda *args: None)
    assert get_specification(wrapper) == get_specification(lambda x, dtype, name=None: None)


def test_set_attr_changes_the_result_of_a_planned_op():
    product, session = tf.matmul([[1, 2], [3, 4]], [[1], [0]]), tf.Session()
    assert session.run(product).tolist() == [[1], [3]]
    product.op._set_attr("transpose_a", tf.AttrValue(b=True))
    assert session.run(product).tolist() == [[1], [2]]


def test_pfor_runs_the_operations_that_its_function_returns():
    total = tf.Variable(0, use_resource=True)
    loop = import_private("ops.parallel_for").pfor(lambda index: total.assign_add(index, read_value=False), 4)
    with tf.Session() as session:
        session.run(total.initializer)
        session.run(loop)
        assert session.run(total) == 6


def test_multi_device_iterator_deals_elements_in_turn():
    cls = import_private("data.ops.multi_device_iterator_ops").MultiDeviceIterator
    iterator = cls(tf.data.Dataset.range(4), ["/cpu:0", "/cpu:0"])
    elements = iterator.get_next()
    with tf.Session() as session:
        session.run(iterator.initializer)
        assert [session.run(elements), session.run(elements)] == [[0, 1], [2, 3]]


def test_a_sum_of_diagonal_operators_stays_diagonal():
    terms = [tf.linalg.LinearOperatorDiag([1.0, 2.0]), tf.linalg.LinearOperatorScaledIdentity(2, 3.0)]
    (total,) = import_private("ops.linalg.linear_operator_addition").add_operators(terms)
    assert isinstance(total, tf.linalg.LinearOperatorDiag)
    np.testing.assert_array_equal(tf.Session().run(total.to_dense()), np.diag([4, 5]))


def test_a_tpu_function_imports_and_refuses_to_run():
    with pytest.raises(NotImplementedError, match="use_tpu=False"):
        import_private("tpu.ops.tpu_ops").cross_replica_sum(1.0)
    assert import_private("tpu.tpu_function").get_tpu_context().number_of_shards is None


def test_a_node_is_copied_from_its_node_def_before_its_inputs_exist():
    original = tf.matmul([[1.0, 2.0]], [[3.0, 4.0]], transpose_b=True).op
    node_def = original.node_def
    node_def.name = "copy"
    copy = tf.Operation(node_def, original.graph, [], original._output_types)
    for tensor in original.inputs:
        copy._add_input(2 * tensor)
    import_private("framework.ops").set_shapes_for_outputs(copy)
    assert (copy.outputs[0].shape, tf.Session().run("copy:0")) == ([1, 1], [[44]])


def test_record_input_repeats_every_record(tmp_path):
    with tf.python_io.TFRecordWriter(str(tmp_path / "data")) as writer:
        writer.write(b"a")
        writer.write(b"b")
    batches = import_private("ops.data_flow_ops").RecordInput(str(tmp_path / "*"), 2, 4, batches=2).get_yield_op()
    assert [sorted(batch) for batch in tf.Session().run(batches)] == [[b"a", b"b"]] * 2


def test_xla_compile_runs_the_operations_among_its_results():
    counter, session = tf.Variable(0), tf.Session()
    results = tf.xla.experimental.compile(lambda x: (x + 1, counter.assign_add(1).op), [1])
    session.run(counter.initializer)
    assert (session.run(results), session.run(counter)) == ([2], 1)


def test_a_read_only_property_of_a_module_accepts_only_its_current_value():
    tensor = tf.placeholder(tf.float32, [None, 2])
    module = type("Shaped", (tf.Module,), {"shape": property(lambda self: tensor.shape)})()
    module.shape = tensor.shape
    with pytest.raises(AttributeError):
        module.shape = tf.TensorShape([3])
