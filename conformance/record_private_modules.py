"""Record which private module of TensorFlow defines each public name. Run it with TF 1.15 (Python 3.7):

    python conformance/record_private_modules.py

Each row of the table has a module, the public namespaces that export its names, and `private=public` pairs for the
names that those namespaces do not resolve to the same object.
"""

import collections
import re
import sys
import types
from pathlib import Path

import tensorflow as tf

TABLE = Path(__file__).parent.parent / "tf1compat" / "launcher" / "private_modules.tsv"
CONTRIB_PACKAGES = """
    framework layers rnn seq2seq cluster_resolver crf cudnn_rnn data distribute distributions distributions.bijectors
    estimator factorization feature_column graph_editor image learn learn.preprocessing legacy_seq2seq lookup losses
    memory_stats metrics mixed_precision nn opt predictor quantize summary timeseries tpu training
"""
# tf.keras has the same layout as python.keras. The other packages are compiler internals.
EXCLUDED = re.compile(r"python\.(keras|autograph|_pywrap|pywrap|compiler|debug)|lite\b|compiler\b")


def walk_namespaces(root, root_path):
    """Yield the path and module of each public namespace under `root`, breadth first."""
    worklist = [(root_path, root)]
    for path, module in worklist:
        yield path, module
        for name in sorted(dir(module)):
            if name not in ("contrib", "keras", "lite", "raw_ops", "v1", "v2") and not name.startswith("_"):
                child = getattr(module, name)
                if isinstance(child, types.ModuleType) and "._api." in child.__name__:
                    worklist.append((f"{path}.{name}", child))


def find_definition(value):
    """Return the private module that defines `value` and its names in that module, or None."""
    module = sys.modules.get(getattr(value, "__module__", None))
    match = module and re.fullmatch(r"tensorflow(?:_core|_estimator)?\.((?:python|contrib)\..*)", module.__name__)
    if not match or EXCLUDED.match(match[1]) or not callable(value):
        return None
    return match[1], [name for name, candidate in vars(module).items() if candidate is value]


def collect_rows():
    """Return the namespaces and the renames of each private module."""
    contrib = [(f"tf.contrib.{name}", eval(f"tf.contrib.{name}")) for name in CONTRIB_PACKAGES.split()]
    version_1 = dict([*walk_namespaces(tf.compat.v1, "tf"), *contrib])
    paths = collections.defaultdict(lambda: collections.defaultdict(list))
    for path, namespace in [*version_1.items(), *walk_namespaces(tf.compat.v2, "tf.compat.v2")]:
        for public_name in sorted(dir(namespace)):
            definition = not public_name.startswith("_") and find_definition(getattr(namespace, public_name))
            for private_name in definition[1] if definition else ():
                paths[definition[0]][private_name].append((path, public_name))
    for module, names in sorted(paths.items()):
        sources, renames = [], []
        for name, exports in sorted(names.items()):
            candidates = [path for path, public_name in exports if public_name == name and path in version_1]
            if candidates and not set(candidates) & set(sources):
                sources.append(candidates[0])
        sources.sort(key=list(version_1).index)
        for name, exports in sorted(names.items()):
            first = next((path for path in sources if name in dir(version_1[path])), None)
            # A TF 1 function accepts the arguments of the TF 2 function of the same name.
            if (first, name) not in exports and (first is None or exports[0][0] in version_1):
                renames.append("{}={}.{}".format(name, *exports[0]))
        yield module, sources, renames


if __name__ == "__main__":
    rows = (
        "\t".join([module, " ".join(sources), " ".join(renames)]).rstrip() + "\n"
        for module, sources, renames in collect_rows()
    )
    TABLE.write_text("".join(rows), encoding="utf-8")
