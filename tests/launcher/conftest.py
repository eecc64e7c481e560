import subprocess
import sys
import textwrap

import pytest


@pytest.fixture
def run(tmp_path):
    """Run a command line in a temporary folder, by default under the launcher."""

    def run(*arguments, launcher=("-m", "tf1compat"), stdin=""):
        command = [sys.executable, *launcher, *arguments]
        return subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, text=True, timeout=120)

    return run


@pytest.fixture
def printed(run, tmp_path):
    """Run a script that must succeed, and return the lines that it prints."""

    def printed(source, **options):
        (tmp_path / "program.py").write_text(textwrap.dedent(source))
        process = run("program.py", **options)
        assert process.returncode == 0, process.stderr
        return process.stdout.splitlines()

    return printed
