"""Flags, logging and the small helpers beside them."""

import os
import subprocess
import sys

import pytest

import tf1compat as tf

PROGRAM = """
import tf1compat as tf
tf.flags.DEFINE_string("log_dir", "mine", "where logs go")
tf.flags.DEFINE_integer(flag_name="steps", default_value=1, docstring="how many steps")
FLAGS = tf.flags.FLAGS
def main(_):
    print(FLAGS._parse_flags(), FLAGS.log_dir, FLAGS.__flags["steps"].value)
tf.app.run()
"""


@pytest.mark.parametrize(("argument", "shown"), [("--steps=4", "[] mine 4"), ("--help", "how many steps")])
def test_flags_in_the_style_of_older_versions(tmp_path, argument, shown):
    (tmp_path / "train.py").write_text(PROGRAM)
    assert (
        shown
        in subprocess.run([sys.executable, tmp_path / "train.py", argument], capture_output=True, text=True).stdout
    )


def test_logging_filters_and_counts(capsys, caplog):
    caplog.set_level(tf.logging.INFO, "tensorflow")
    tf.logging.debug("hidden")
    for index in range(5):
        tf.logging.log_every_n(tf.logging.INFO, "every %d", 3, index)
        tf.logging.log_first_n(tf.logging.WARN, "first %d", 1, index)
    assert capsys.readouterr().err == "INFO:tensorflow:every 0\nWARNING:tensorflow:first 0\nINFO:tensorflow:every 3\n"
    assert {record.pathname for record in caplog.records} == {__file__}


def test_text_and_bytes():
    assert tf.compat.as_bytes("é") == tf.compat.as_bytes(bytearray(b"\xc3\xa9")) == b"\xc3\xa9"
    assert (tf.compat.as_str(b"\xc3\xa9"), tf.compat.as_str_any(1)) == ("é", "1")
    with pytest.raises(TypeError, match="neither text nor bytes"):
        tf.compat.as_bytes(1)


def test_resources_lie_beside_the_caller():
    assert tf.resource_loader.get_path_to_datafile("a") == os.path.join(os.path.dirname(__file__), "a")


def test_building_custom_ops_is_refused():
    with pytest.raises(NotImplementedError, match="py_func"):
        tf.sysconfig.get_compile_flags()
