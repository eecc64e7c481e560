"""Evaluates one test row on a TensorFlow, real or ours. Must run on Python 3.7.

A row is an expression (`a = ...; b = ...; expression` also works) that gives a tensor or any nest of tensors, sparse
tensors and plain values. It sees `tf`, `np`, the names defined in NAME.py beside it, if there is one, and these
makers of fed placeholders:

    f32(2, 3)  f64  f16  c64  c128   uniform in [lo, hi), by default [-2, 2)
    i32(2, 3)  i64  u8               integers in [lo, hi), by default [0, 5)
    boolean(2, 3)
    fed([[1, 2]], tf.int64)          the given value
    ... static=[None, 3]             any of them, with a looser static shape (None: unknown rank)

Variables and tables are initialised. Options follow a `#`:

    no-grad    no gradients (otherwise: to each float placeholder and trainable variable)
    grad2      second-order gradients too
    no-nodes   ours need not make TF's nodes
    no-values  only what is known at build time
    runs=3     run three times, and then also compare the variables
    tol=1e-3   relative tolerance, by default 1e-4
"""

import contextlib
import os
import zlib

import numpy as np

FOLDER = os.path.dirname(os.path.abspath(__file__))
SAME = object()


def read_rows(name):
    with open(os.path.join(FOLDER, name + ".txt"), encoding="utf-8") as file:
        return [line.strip() for line in file if line.strip() and not line.startswith("#")]


def split_row(row):
    code, _, options = row.partition("  # ")
    return code, dict((word + "=").split("=")[:2] for word in options.split())


def makers(tf, feeds):
    random = np.random.RandomState(0)

    def fed(value, dtype=None, static=SAME):
        if dtype is None:
            with tf.Graph().as_default():
                dtype = tf.constant(value).dtype
        placeholder = tf.placeholder(dtype, np.shape(value) if static is SAME else static)
        feeds[placeholder] = value
        return placeholder

    def maker(dtype, low, high):
        def make(*shape, lo=low, hi=high, static=SAME):
            value = random.uniform(lo, hi, shape)
            if dtype.is_complex:
                value = value + 1j * random.uniform(lo, hi, shape)
            elif not dtype.is_floating:
                value = np.floor(value)
            return fed(np.asarray(value).astype(dtype.as_numpy_dtype), dtype, static)

        return make

    floats = {
        "f16": tf.float16,
        "f32": tf.float32,
        "f64": tf.float64,
        "c64": tf.complex64,
        "c128": tf.complex128,
    }
    made = {name: maker(dtype, -2, 2) for name, dtype in floats.items()}
    made.update(i32=maker(tf.int32, 0, 5), i64=maker(tf.int64, 0, 5), u8=maker(tf.uint8, 0, 5))
    return dict(made, fed=fed, boolean=maker(tf.bool, 0, 2))


def leaves(tf, value):
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    elif hasattr(value, "dense_shape"):
        value = [value.indices, value.values, value.dense_shape]
    if isinstance(value, (list, tuple)):
        return [leaf for part in value for leaf in leaves(tf, part)]
    return [value]


def encode(value):
    if value is None:
        return None
    array = np.asarray(value)
    flat = array.reshape(-1)
    if array.dtype.kind in "OSU":
        items = [item.decode("latin-1") if isinstance(item, bytes) else str(item) for item in flat]
    elif array.dtype.kind in "biu":
        items = flat.tolist()
    else:
        parts = np.stack([flat.real, flat.imag], 1).ravel() if array.dtype.kind == "c" else flat
        items = [float(f"{float(item):.7g}") for item in parts]
    return {"dtype": array.dtype.name, "shape": list(array.shape), "items": items}


def slopes(tf, ys, xs):
    ys = [y for y in ys if isinstance(y, tf.Tensor) and (y.dtype.is_floating or y.dtype.is_complex)]
    if not ys or not xs:
        return []
    weights = []
    for y in ys:  # Unequal weights, so that a gradient sent to the wrong place shows.
        ramp = tf.cast(tf.range(tf.size(y)) % 7 + 1, tf.float32) * 0.25
        weights.append(tf.reshape(tf.cast(ramp, y.dtype.base_dtype), tf.shape(y)))
    return [None if g is None else tf.convert_to_tensor(g) for g in tf.gradients(ys, xs, weights)]


def build(tf, name, row):
    """Return what is known of a row at build time, its fetches and its feeds."""
    code, options = split_row(row)
    feeds = {}
    names = dict(makers(tf, feeds), tf=tf, np=np)
    prelude = os.path.join(FOLDER, name + ".py")
    if os.path.exists(prelude):
        with open(prelude, encoding="utf-8") as file:
            exec(file.read(), names)
    np.random.seed(0)
    statements, _, expression = code.rpartition("; ")
    exec(statements, names)
    results = leaves(tf, eval(expression, names))
    symbolic = [r for r in results if isinstance(r, (tf.Tensor, tf.Variable, tf.Operation))]
    tensors = [r for r in symbolic if not isinstance(r, tf.Operation)]
    facts = {
        "plain": [str(r) for r in results if not any(r is s for s in symbolic)],
        "static": [f"{t.dtype.name}{t.shape}" for t in tensors],
        "variables": [f"{v.name}{v.shape}" for v in tf.global_variables() + tf.local_variables()],
    }
    if "no-nodes" not in options:
        facts["names"] = [r.name for r in symbolic]
        types = " ".join(op.type for op in tf.get_default_graph().get_operations())
        facts["nodes"] = types if len(types) < 4000 else f"{types.count(' ') + 1} nodes, {zlib.crc32(types.encode())}"
    fetches = {"values": symbolic}
    if "no-grad" not in options and "no-values" not in options:
        xs = [x for x in feeds if x.dtype.is_floating or x.dtype.is_complex] + tf.trainable_variables()
        with contextlib.suppress(LookupError):
            fetches["gradients"] = slopes(tf, tensors, xs)
            if "grad2" in options:
                fetches["second"] = slopes(tf, fetches["gradients"], xs)
    return {key: value for key, value in facts.items() if value}, fetches, feeds


def run(tf, row, fetches, feeds, around_run=contextlib.ExitStack):
    """Return a row's values in a new session."""
    options = split_row(row)[1]
    if "no-values" in options:
        return {}
    present = {key: [f for f in group if f is not None] for key, group in fetches.items()}
    found = {}
    with tf.Session() as session:
        variables = tf.global_variables() + tf.local_variables()
        session.run([v.initializer for v in variables] + tf.get_collection("table_initializer"), feeds)
        for _ in range(int(options.get("runs", 1))):
            with around_run():
                values = session.run(present, feeds)
            for key, group in fetches.items():
                remaining = iter(values[key])
                found.setdefault(key, []).extend(None if f is None else encode(next(remaining)) for f in group)
        if "runs" in options:
            found["state"] = [encode(value) for value in session.run(variables)]
    return {key: value for key, value in found.items() if value}
