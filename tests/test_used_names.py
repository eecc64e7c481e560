"""The names that public TF1 repositories use (conformance/api_usage.tsv) are there under the launcher."""

import csv
import subprocess
import sys
from pathlib import Path

from conformance import public_api

# Each path is imported as far as it names modules, as `from tensorflow.a.b import c` would.
PROGRAM = """
import importlib, sys
for name in sys.stdin.read().split():
    path, value = "tensorflow", importlib.import_module("tensorflow")
    try:
        for part in name.split(".")[1:]:
            path += "." + part
            value = getattr(value, part) if hasattr(value, part) else importlib.import_module(path)
    except ImportError:
        print(name)
"""


def test_every_name_that_two_repositories_use_resolves(tmp_path):
    with Path(public_api.HERE, "api_usage.tsv").open(encoding="utf-8") as file:
        names = [row["name"] for row in csv.DictReader(file, delimiter="\t") if int(row["repos"]) > 1]
    (script := tmp_path / "resolve.py").write_text(PROGRAM)
    command = [sys.executable, "-m", "tf1compat", script]
    process = subprocess.run(command, input="\n".join([*names, "tf.no.such"]), capture_output=True, text=True)
    assert process.stdout.split() == ["tf.no.such"], process.stderr
