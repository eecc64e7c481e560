"""Our schemas state what TF 1.15's do."""

import copy
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool

from tf1compat.formats import messages
from tf1compat.formats.message_file import read_message, write_message

SCHEMAS = Path(messages.__file__).with_name("schemas")
COMPILED = descriptor_pb2.FileDescriptorSet.FromString((SCHEMAS / "compiled.binpb").read_bytes()).file


def declarations(scope, enums, nested):
    for enum in enums:
        yield f"{scope}.{enum.name}", " ".join(f"{value.name}={value.number}" for value in enum.value)
    for message in nested:
        name = f"{scope}.{message.name}"
        fields = [
            f"{f.name}={f.number},{f.type_name or f.type},{f.label},{int(f.HasField('oneof_index'))}"
            for f in sorted(message.field, key=lambda field: field.number)
        ]
        yield name, " ".join(fields)
        yield from declarations(name, message.enum_type, message.nested_type)


def declared_in(file):
    return dict(declarations(file.package, file.enum_type, file.message_type))


def test_every_field_has_tfs_name_number_and_type():
    ours = {name: text for file in COMPILED for name, text in declared_in(file).items()}
    assert ours == json.loads((Path(__file__).parent / "data/schemas.json").read_text())


@pytest.mark.parametrize("path", sorted(SCHEMAS.glob("*.proto")), ids=lambda path: path.name)
def test_the_compiled_schemas_are_up_to_date(path):
    (file,) = [file for file in COMPILED if file.name == path.name]
    compiled = " ".join(text for name, text in declared_in(file).items() if not name.endswith("Entry"))
    assert sorted(re.findall(r"(\w+) = (\d+);", path.read_text())) == sorted(re.findall(r"(\w+)=(\d+)", compiled))


def test_messages_pickle_and_copy():
    summary = messages.Summary(value=[messages.Summary.Value(tag="a", simple_value=1)])
    for message in (summary, summary.value[0], messages.ConfigProto(gpu_options={"allow_growth": True})):
        assert pickle.loads(pickle.dumps(message)) == message == copy.deepcopy(message)


def test_integer_fields_take_booleans():
    integers = messages.Int64List(value=(flag for flag in (2, True, False)))
    integers.value.append(np.True_)
    integers.value.extend(iter([3, True]))
    integers.value.extend(np.arange(2) > 0)
    assert integers.value == [2, 1, 0, 1, 3, 1, 0, 1]
    config = messages.ConfigProto(device_count={"GPU": False}, allow_soft_placement=True)
    config.device_count["CPU"] = config.intra_op_parallelism_threads = True
    assert config == messages.ConfigProto(
        device_count={"GPU": 0, "CPU": 1}, allow_soft_placement=True, intra_op_parallelism_threads=1
    )
    with pytest.raises(TypeError):
        messages.Int64List(value=[True, 1.5])


def test_the_default_pool_is_left_free_for_a_real_tensorflow():
    with pytest.raises(KeyError):
        descriptor_pool.Default().FindMessageTypeByName("tensorflow.GraphDef")


@pytest.mark.parametrize("as_text", [False, True])
def test_a_message_file_reads_back(tmp_path, as_text):
    graph = messages.GraphDef(node=[{"name": "é", "attr": {"a": {"s": b"\xff\n"}}}])
    write_message(tmp_path / "graph", graph, as_text)
    assert read_message(tmp_path / "graph", messages.GraphDef) == graph


def test_text_may_have_a_bom_and_crlf(tmp_path):
    (tmp_path / "graph").write_bytes(b'\xef\xbb\xbfnode {\r\n  name: "a"\r\n}\r\n\r\n')
    assert read_message(tmp_path / "graph", messages.GraphDef).node[0].name == "a"


@pytest.mark.parametrize("content", [b"\xff\xfe\x00", b"nodes {}", b"node { attr { value { func {" * 2 + b"x"])
def test_other_content_is_refused(tmp_path, content):
    (tmp_path / "graph").write_bytes(content)
    with pytest.raises(OSError, match="is no GraphDef"):
        read_message(tmp_path / "graph", messages.GraphDef)


def test_large_constants_survive_the_text_form(tmp_path):
    graph = messages.GraphDef()
    for name, content in [("a", bytes(range(256)) * 300), ("b", b"small"), ("c", b'"7\\' * 30_000)]:
        graph.node.add(name=name, op="Const").attr["value"].tensor.tensor_content = content
    before = graph.SerializeToString()
    write_message(tmp_path / "graph", graph, True)
    assert read_message(tmp_path / "graph", messages.GraphDef).SerializeToString() == before
    assert graph.SerializeToString() == before
