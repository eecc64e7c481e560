"""The `_pb2` modules of old releases of protoc still work. The data is protoc 3.8's output for `labels.proto`."""

import shutil
from pathlib import Path

import pytest

PROGRAM = """
from google.protobuf import text_format
import labels_pb2
label = text_format.Merge("id: 3 box { corners: 0.5 } [demo.weight]: 7", labels_pb2.Label())
label = labels_pb2.Label.FromString(label.SerializeToString())
print([label.WhichOneof("key"), label.box.corners[0], labels_pb2.FANCY, label.Extensions[labels_pb2.weight]])
"""


@pytest.mark.parametrize("dialect", ["--python2", "--python3"])
def test_nested_messages_enums_and_extensions(run, tmp_path, dialect):
    shutil.copy(Path(__file__).parent / "data/labels_pb2.txt", tmp_path / "labels_pb2.py")
    process = run(dialect, "-c", PROGRAM)
    assert process.stdout == "['id', 0.5, 200, 7]\n", process.stderr


def test_a_current_module_loads_in_python_2(run):
    schema = r"b'\n\x07a.proto\"\x03\n\x01A'"
    source = f"from google.protobuf import descriptor_pool\nd = descriptor_pool.Default().AddSerializedFile({schema})\n"
    process = run("--python2", "-c", source + "print list(d.message_types_by_name)")
    assert process.stdout == "['A']\n", process.stderr
