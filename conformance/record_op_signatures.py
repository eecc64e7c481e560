"""Ask TF 1.15 for its ops' signatures and print them as `tf1compat/graph/op_signatures.tsv`.

Run it with TF 1.15's interpreter. `graph/signatures.py` describes the notation.
"""

import re

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

UNWANTED = re.compile(r"^_|TPU|BoostedTrees|Dataset|^Infeed|^Outfeed|^Sdca|^Cudnn|^TensorForest|^Collective")


def argument(arg):
    kind = arg.type_attr or arg.type_list_attr or tf.as_dtype(arg.type).name
    count = arg.number_attr + "*" if arg.number_attr else ""
    return "{}:{}{}{}".format(arg.name, "&" if arg.is_ref else "", count, kind)


def literal(value, kind):
    if kind.startswith("list("):
        items = value.list
        names = [tf.as_dtype(t).name for t in items.type]
        return [*items.i, *items.f, *items.b, *(s.decode() for s in items.s), *names]
    if kind == "type":
        return tf.as_dtype(value.type).name
    if kind == "shape":
        return None if value.shape.unknown_rank else [d.size for d in value.shape.dim]
    if kind == "float":
        return float(f"{value.f:.7g}")
    return {"string": value.s.decode("latin-1"), "int": value.i, "bool": value.b}.get(kind)


def attribute(attr):
    allowed = attr.allowed_values.list
    choices = [tf.as_dtype(t).name for t in allowed.type] + [s.decode() for s in allowed.s]
    text = f"{attr.name}:{attr.type}" + ("{" + ",".join(choices) + "}" if choices else "")
    if attr.HasField("default_value"):
        text += "=" + repr(literal(attr.default_value, attr.type)).replace(
            "inf", "1e999" if attr.type == "float" else "inf"
        )
    return text


def main():
    import tensorflow.contrib.rnn
    import tensorflow.contrib.seq2seq  # noqa: F401

    for name, op in sorted(op_def_registry.get_registered_ops().items()):
        if not UNWANTED.search(name):
            inputs, outputs = (" ".join(map(argument, args)) for args in (op.input_arg, op.output_arg))
            print("\t".join([name, inputs, outputs, *map(attribute, op.attr)]))


if __name__ == "__main__":
    main()
