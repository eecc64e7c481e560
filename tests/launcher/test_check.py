"""`--check` lists what would stop a program, and nothing else."""

import json
import os

BROKEN = """\
import tensorflow as tf, numpy as np, cPickle, not_installed
from tensorflow.contrib import nothing
keys = tf.GraphKeys
def f(x):
    print "old", tf.nn.nothing.deeper(keys.NOTHING)
    return np.float(np.nothing), xrange(2), x.has_key(1)
try:
    tf.concat(concat_dim=0, values=[])
except ValueError, error:
    pass
"""
SOUND = """\
'''Docstrings may say
print this
'''
import scipy.misc, six, tensorflow as tf
from six.moves import xrange
from tensorflow.python.platform import gfile
try:
    import cPickle as pickle
except ImportError:
    import pickle
text = unicode if six.PY2 else str
def weigh(tf):
    return tf.count, xrange, six.iteritems({})
print(tf.float32.anything, scipy.misc.imread, gfile.Exists, tf.app.flags.FLAGS.mine, tf.__version__)
raise SystemExit(open("ran", "w"))
"""


def test_findings_name_file_and_line(run, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/broken.py").write_text(BROKEN)
    cells = [("markdown", "print this"), ("code", "%matplotlib inline\nimport tensorflow as tf\n!ls")]
    cells += [("code", "%%bash\necho a b"), ("code", "\ntf.nothing")]
    notebook = {"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]}
    (tmp_path / "src/notes.ipynb").write_text(json.dumps(notebook), encoding="utf-8-sig")
    process = run("--check", "src")
    assert process.returncode == 1
    assert process.stdout.splitlines() == [
        "src/broken.py:1: not_installed is not installed",
        "src/broken.py:2: tf.contrib.nothing is not provided by tf1compat",
        "src/broken.py:5: tf.GraphKeys.NOTHING is not provided by tf1compat",
        "src/broken.py:5: tf.nn.nothing is not provided by tf1compat",
        "src/broken.py:6: numpy.nothing is not in numpy",
        "src/broken.py:8: tf.concat() takes no argument `concat_dim`",
        "src/notes.ipynb:cell 4:2: tf.nothing is not provided by tf1compat",
        "7 problems in 2 files.",
    ]


def test_sound_code_passes_and_is_never_run(run, tmp_path):
    (tmp_path / "sound.py").write_text(SOUND, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "numpy.py").write_text("open('ran', 'w')")
    process = run("--check", ".")
    assert (process.returncode, process.stdout) == (0, "0 problems in 2 files.\n")
    assert not (tmp_path / "ran").exists()


def test_unreadable_files_are_findings(run, tmp_path):
    contents = {
        "a.py": b"\xff\xfe",
        "b.ipynb": b"{",
        "c.ipynb": b"[]",
        "d.py": b"x = 0777 +",
        "e.py": b"1" + b"+1" * 10**5,
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    process = run("--check", ".")
    assert [line.split(":")[0] for line in process.stdout.splitlines()] == [*contents, "5 problems in 5 files."]
    assert run("--check", "absent").returncode == 2


def write_files(directory, files):
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def test_names_that_the_program_defines_are_known(run, tmp_path):
    files = {
        "main.py": "import tensorflow as tf\nfrom setup_names import *\n"
        "def show(): print(f'{xrange}', tf.pack, tf.GraphKeys.MINE, long)",
        "setup_names.py": "import tensorflow as tf\nxrange = range\ntf.pack = tf.stack\ntf.GraphKeys.MINE = 'mine'",
    }
    write_files(tmp_path, files)
    assert run("--check", "main.py").stdout.splitlines() == [
        "main.py:3: `long` is Python 2, but this file has Python 3 syntax",
        "1 problem in 2 files.",
    ]


def test_requirements_dialects_and_installed_libraries(run, tmp_path, monkeypatch):
    files = {
        "site-packages/tflearn/__init__.py": "from .layers import dense, unused",
        "site-packages/tflearn/layers.py": "import tensorflow as tf\ndef dense(): return build()\n"
        "def build(): return tf.nothing\ndef unused(): return tf.unreached",
        "site-packages/tflearn-0.3.2.dist-info/METADATA": "Name: tflearn\nVersion: 0.3.2",
        "site-packages/sonnet.py": "from tensorflow.contrib import nothing",
        "repository/requirements.txt": "tensorflow==1.4\nnumpy==1.13\ntflearn\nnot-installed==1\ndm-sonnet",
        "repository/main.py": "import tflearn, sonnet, old\ntflearn.dense(f'')",
        "repository/old.py": "print 'two'",
    }
    write_files(tmp_path, files)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"), prepend=os.pathsep)
    requirements, dialects, failed_import, library, _ = run("--check", "repository").stdout.splitlines()
    assert requirements.startswith("repository/requirements.txt: not installed: not-installed, dm-sonnet<2 (run")
    assert dialects.startswith("repository/main.py: the program mixes Python 2 (repository/old.py:1")
    assert failed_import.startswith(
        f"repository/main.py:1: importing sonnet fails at {tmp_path}/site-packages/sonnet.py:1"
    )
    assert library.startswith("repository/main.py:2: tflearn.dense uses ")
    assert library.endswith("tflearn/layers.py:3: tf.nothing is not provided by tf1compat")
