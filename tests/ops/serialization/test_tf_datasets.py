"""Input pipelines in graph files give TF 1.15's elements, whoever wrote the file."""

import json
import runpy
import zipfile
from pathlib import Path

import pytest

import tf1compat as tf

DATA = Path(__file__).with_name("data")
RECORDED = zipfile.Path(DATA / "pipelines.zip")
pipelines = runpy.run_path(str(DATA / "pipelines.py"))


def written_by_tf(name):
    return (RECORDED / f"{name}.pb").read_bytes()


def written_by_us(name):
    return pipelines["graph_def"](tf, name).SerializeToString()


def passed_on_by_us(name):
    tf.import_graph_def(tf.GraphDef.FromString(written_by_tf(name)), name="")
    return tf.get_default_graph().as_graph_def().SerializeToString()


@pytest.mark.parametrize("source", [written_by_tf, written_by_us, passed_on_by_us])
@pytest.mark.parametrize("name", pipelines["PIPELINES"])
def test_an_imported_pipeline_gives_tfs_elements(name, source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert pipelines["elements"](tf, source(name)) == json.loads((RECORDED / f"{name}.json").read_text())
