"""Shell scripts, child interpreters and the Jupyter kernel get tf1compat too."""

import json
import sys

import pytest

from tf1compat.launcher import interpreters, jupyter

PROGRAM = "import sys, tensorflow as tf\nprint(tf.__version__, *sys.argv[1:], flush=True)\n"
CELLS = [
    "%tensorflow_version 1.x\nimport tensorflow as tf\nprint 'two'\ntf.Session().run(tf.constant(2) * (7 / 2))",
    "from __future__ import division",
    "7 / 2",
]


def test_shell_script_gets_arguments_options_and_exit_status(run, tmp_path):
    (tmp_path / "train.py").write_text("#!/usr/bin/env python\n" + PROGRAM)
    (tmp_path / "train.py").chmod(0o755)
    (tmp_path / "run").write_text('#!/bin/sh -e\npython3 -u train.py "$1"\n./train.py\npython -V\nexit 7\n')
    process = run("--report", "run", "a b; $c")
    assert process.stdout.splitlines() == ["1.15.5 a b; $c", "1.15.5", f"Python {sys.version.split()[0]}"]
    assert (process.returncode, process.stderr.count("tf1compat report")) == (7, 2)


def test_shell_script_with_windows_line_endings_is_refused(run, tmp_path):
    (tmp_path / "run.sh").write_bytes(b"mkdir logs\r\n")
    process = run("run.sh")
    assert process.returncode == 2
    assert "Windows line endings" in process.stderr


def test_child_interpreters_are_served(printed, tmp_path):
    (tmp_path / "child.py").write_text(PROGRAM)
    source = """
        import os, subprocess, sys
        os.system("python child.py system")
        subprocess.check_call([sys.executable, "child.py", "executable"])
        subprocess.check_call([sys.executable, "-m", "tf1compat", "child.py", "explicit"])
    """
    assert printed(source) == ["1.15.5 system", "1.15.5 executable", "1.15.5 explicit"]


def test_commands_are_not_kept_where_other_users_can_write(monkeypatch, tmp_path):
    shared_directory = tmp_path / "cache/tf1compat/interpreters"
    shared_directory.mkdir(parents=True)
    shared_directory.chmod(0o777)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    assert interpreters._prepare_commands().startswith(str(tmp_path / "tf1compat-interpreters-"))
    assert not list(shared_directory.iterdir())


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")
def test_kernel_runs_cells_without_an_added_one(monkeypatch, tmp_path):
    from jupyter_client import KernelManager

    for variable in ("JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    assert jupyter.install_kernels() == 0
    assert json.loads((tmp_path / "kernels/tf1compat/kernel.json").read_text())["argv"][0] == sys.executable
    manager = KernelManager(kernel_name="tf1compat-python2")
    manager.start_kernel(cwd=tmp_path)
    client = manager.client()
    messages = []
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        for cell in CELLS:
            client.execute_interactive(cell, output_hook=messages.append, timeout=120)
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert [each["content"]["data"]["text/plain"] for each in messages if "data" in each["content"]] == ["6", "3.5"]
