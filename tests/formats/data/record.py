"""Records this folder's files. Run it here, on TensorFlow 1.15.5."""

import importlib
import json

import numpy as np
import tensorflow as tf
from google.protobuf import descriptor_pb2

MODULES = """core.protobuf.config core.util.event core.example.example core.protobuf.queue_runner
core.protobuf.control_flow python.training.checkpoint_state core.protobuf.saved_model
core.protobuf.tensor_bundle core.protobuf.tensorflow_server core.framework.device_attributes
contrib.tensorboard.plugins.projector.projector_config core.util.saved_tensor_slice
core.protobuf.named_tensor"""


def describe(scope, proto, table):
    for enum in proto.enum_type:
        table[f"{scope}.{enum.name}"] = " ".join(f"{value.name}={value.number}" for value in enum.value)
    for message in getattr(proto, "message_type", None) or getattr(proto, "nested_type", []):
        name = f"{scope}.{message.name}"
        table[name] = " ".join(
            f"{f.name}={f.number},{f.type_name or f.type},{f.label},{int(f.HasField('oneof_index'))}"
            for f in sorted(message.field, key=lambda field: field.number)
        )
        describe(name, message, table)


def record_schemas():
    table = {}
    pending = [importlib.import_module(f"tensorflow.{name}_pb2").DESCRIPTOR for name in MODULES.split()]
    for file in pending:
        pending += file.dependencies
        describe(file.package, descriptor_pb2.FileDescriptorProto.FromString(file.serialized_pb), table)
    with open("schemas.json", "w") as file:
        json.dump(table, file, indent=0, sort_keys=True)


def record_checkpoints():
    for name in [
        "float16",
        "float32",
        "float64",
        "int8",
        "int16",
        "int32",
        "int64",
        "uint8",
        "bool",
        "complex64",
        "complex128",
    ]:
        tf.Variable(np.arange(6).reshape(2, 3).astype(name), name=name)
    tf.Variable([b"", b"a\x00\xff", b"b" * 200], name="string")
    tf.Variable(2.5, name="scalar")
    tf.Variable(np.zeros((0, 2), np.float32), name="empty")
    with tf.device("/cpu:1"):
        tf.create_partitioned_variables([200, 2], [3, 1], np.arange(400.0).reshape(200, 2), tf.float64, name="rows")
    with tf.Session(config=tf.ConfigProto(device_count={"CPU": 2})) as sess:
        sess.run(tf.global_variables_initializer())
        for name, options in {
            "v2": {},
            "v2_sharded": {"sharded": True},
            "v1": {"write_version": 1},
            "v1_sharded": {"write_version": 1, "sharded": True},
        }.items():
            tf.train.Saver(**options).save(sess, "./" + name, write_meta_graph=False, write_state=False)


def record_records():
    for compression in ("", "GZIP", "ZLIB"):
        with tf.io.TFRecordWriter(f"records.{compression.lower() or 'plain'}", compression) as writer:
            for record in (b"first", b"", bytes(range(256))):
                writer.write(record)


record_schemas()
record_checkpoints()
record_records()
