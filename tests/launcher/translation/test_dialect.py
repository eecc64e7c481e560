"""The dialect is decided once per program, from all of its files."""

import pytest

from tf1compat.launcher.translation import cache
from tf1compat.launcher.translation.dialect import DialectConflictError, decide_dialect
from tf1compat.launcher.translation.origins import Origin, get_origin


@pytest.fixture
def decide(write_files, monkeypatch, tmp_path):
    monkeypatch.setattr(cache, "_get_directory", lambda: None)

    def decide(main, **modules):
        write_files({"main.py": main} | {f"{name}.py": text for name, text in modules.items()})
        return decide_dialect(str(tmp_path / "main.py"), main.encode(), [str(tmp_path)])

    return decide


@pytest.mark.parametrize(
    "source",
    [
        "print 'a'",
        "try:\n pass\nexcept OSError, error:\n pass",
        "import sys\nprint >>sys.stderr, 'a'",
        "if 1:\n\tpass\n        pass",
        "xrange(2)",
        "import cPickle",
        "from itertools import izip",
        "def train():\n {}.iteritems()\ntrain()",
        "class Model:\n def __init__(self):\n  unicode(1)\nModel()",
        "print(1, 2)\nlen(zip([], []))",
        "def parse(text):\n sizes = map(int, text)\n return len(sizes)\nparse('1')",
        "import random\norder = range(3)\nrandom.shuffle(order)",
        "names = {}.keys()\nnames.sort()",
        "[1] + range(3)",
        "import pickle\npickle.load(open('a'))",
        "def main(_):\n xrange(2)\ntf.app.run()",
        "#!/usr/bin/python2\n1 / 2",
    ],
)
def test_python2_evidence_selects_python2(decide, source):
    assert decide(source).dialect == 2


@pytest.mark.parametrize(
    "source",
    [
        "print(1 / 2)",
        "sizes = map(int, '1')\nsizes = sorted(sizes)\nlen(sizes)",
        "order = range(3)\nlen(order), order[0], array + range(3), operation.values()[0]",
        "try:\n pass\nexcept OSError, ValueError:\n pass",
        "from six.moves import xrange\nxrange(2)",
        "try:\n import cPickle\nexcept ImportError:\n import pickle",
        "import sys\nif sys.version_info[0] < 3:\n text = unicode",
        "def unused():\n xrange(2)",
        "def train():\n xrange(2)\ntrain()\nf'{1}'",
        "def train(verbose):\n if verbose:\n  unicode(1)\nprint(train(False), 2)",
        "import pandas\npandas.Series().iteritems()",
        "import queue\ndef train():\n xrange(2)\ntrain()",
    ],
)
def test_guarded_or_outweighed_evidence_selects_python3(decide, source):
    assert decide(source).dialect == 3


@pytest.mark.parametrize(
    ("main", "modules"),
    [
        ("import model", {"model": "import layers", "layers": "print 1"}),
        ("from network import model", {"network/model": "import layers", "network/layers": "print 1"}),
        ("import network.model", {"network/model": "from .layers import a", "network/layers": "print 1"}),
        ("import sys\nsys.path.append('lib')\nimport layers", {"lib/layers": "print 1"}),
        ("import importlib\nimportlib.import_module('layers')", {"layers": "print 1"}),
    ],
)
def test_imported_modules_are_evidence(decide, main, modules):
    dialect, reason = decide(main, **modules)
    assert dialect == 2
    assert "layers.py:1" in reason


@pytest.mark.parametrize(("sibling", "dialect"), [("layers", 2), ("pytest", 3)])
def test_implicit_relative_import_is_evidence_unless_the_name_is_installed(decide, sibling, dialect):
    files = {"network/__init__": f"import {sibling}", f"network/{sibling}": ""}
    assert decide("import network", **files).dialect == dialect


def test_names_that_the_program_defines_are_no_evidence(decide):
    assert decide("from names import *\nimport commands\nxrange(2)", names="xrange = range", commands="").dialect == 3


def test_module_that_may_never_be_imported_does_not_conflict(decide):
    assert decide("f'{1}'\ndef plot():\n import old", old="print 1").dialect == 3


@pytest.mark.parametrize(
    ("main", "module"),
    [
        ("import old", "if __name__ == '__main__':\n xrange(1)"),
        ("import six\nif six.PY2:\n import old", "print 1"),
        ("if input():\n import old\nprint(1, 2)", "print 1"),
    ],
)
def test_code_that_does_not_run_leaves_a_program_python3(decide, main, module):
    assert decide(main, old=module).dialect == 3


@pytest.mark.parametrize("old", ["print 1", "import cPickle"])
def test_conflict_names_both_files(decide, old):
    with pytest.raises(DialectConflictError, match=r"old\.py:1.*new\.py:2"):
        decide("import old, new", old=old, new="\nprint(1, end='')")


def test_only_the_program_and_tf1_era_libraries_are_old_code(write_files, tmp_path):
    write_files(
        {
            "lib/modern-1.dist-info/RECORD": "modern/a.py,,\n",
            "lib/addon-1.dist-info/METADATA": "Requires-Dist: tensorflow>=1.4\n",
        }
    )
    origins = [get_origin(f"{tmp_path}/lib/{name}/a.py") for name in ("modern", "addon", "keras", "mine")]
    assert origins == [Origin.MODERN_LIBRARY, Origin.OLD_LIBRARY, Origin.OLD_LIBRARY, Origin.PROGRAM]
    assert get_origin(pytest.__file__) is get_origin(cache.__file__) is Origin.MODERN_LIBRARY
