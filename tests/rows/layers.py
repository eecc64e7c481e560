"""Helpers for the rows of all the layer files."""

# ruff: noqa: F821


def collected():
    """The names in each collection that layers add to."""
    keys = [
        "trainable_variables",
        "model_variables",
        "update_ops",
        "regularization_losses",
        "losses",
        "metric_variables",
        "mine",
    ]
    return [" ".join([key] + [item.name for item in tf.get_collection(key)]) for key in keys]


def trained(outputs):
    """The outputs and what training would add to them: penalties, updates and collections."""
    return [
        outputs,
        tf.get_collection("regularization_losses"),
        [tf.group(tf.get_collection("update_ops"))],
        collected(),
    ]


def within(scope, function):
    with scope:
        return function()


tf.set_random_seed(1)
L, slim, K = tf.layers, tf.contrib.slim, tf.keras.layers


def published(module, name, size, *args, **options):
    """The counts and checksums of a slim network's nodes, variables and end points."""
    import importlib
    import zlib

    nets = importlib.import_module(slim.__name__.replace("tensorflow_core", "tensorflow") + ".nets")
    family = getattr(nets, module)
    scope = next(
        getattr(family, n) for n in (name + "_arg_scope", "vgg_arg_scope", "resnet_arg_scope") if hasattr(family, n)
    )
    with tf.Graph().as_default() as graph, slim.arg_scope(scope()):
        _, ends = getattr(family, name)(tf.placeholder(tf.float32, [None, size, size, 3]), *args, **options)
        nodes = [op.type if op.type == "Const" else op.name for op in graph.get_operations()]
        variables = [f"{v.name}{v.shape}" for v in tf.global_variables()]
    lists = nodes, variables, [f"{key}{value.shape}" for key, value in ends.items()]
    return [(len(items), zlib.crc32(" ".join(items).encode())) for items in lists]
