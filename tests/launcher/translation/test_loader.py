"""The command translates a program's files without touching them."""

import pytest


@pytest.fixture(autouse=True)
def cache_directory(tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("XDG_CACHE_HOME", str(root))
    monkeypatch.delenv("TF1COMPAT_CACHE_MB", raising=False)
    return root / "tf1compat" / "translations"


def test_traceback_shows_the_original_lines(run, write_files, tmp_path):
    write_files({"main.py": "import model\nmodel.divide(1, 0)\n", "model.py": "def divide(a, b):\n\n\tprint a / b\n"})
    assert [line.strip() for line in run("main.py").stderr.splitlines() if "^" not in line] == [
        "tf1compat: running as Python 2, because model.py:3 has Python 2 syntax (--python3 overrides)",
        "Traceback (most recent call last):",
        f'File "{tmp_path}/main.py", line 2, in <module>',
        "model.divide(1, 0)",
        f'File "{tmp_path}/model.py", line 3, in divide',
        "print a / b",
        "ZeroDivisionError: division by zero",
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["main.py", "model.py"]


def test_syntax_error_in_a_module_shows_only_the_import(run, write_files, tmp_path):
    write_files({"main.py": "import model", "model.py": "print 1\nx = = 2"})
    frames = [line.strip() for line in run("main.py").stderr.splitlines() if line.startswith("  File")]
    assert frames == [f'File "{tmp_path}/main.py", line 1, in <module>', f'File "{tmp_path}/model.py", line 2']


def test_options_override_the_decision(run, write_files):
    write_files({"neutral.py": "print(7 / 2)", "old.py": "xrange(1)"})
    assert [run(*options, "neutral.py").stdout for options in ([], ["--python2"])] == ["3.5\n", "3\n"]
    assert "`xrange` is Python 2" in run("--python3", "old.py").stderr.splitlines()[-1]


def test_module_is_decided_before_its_package_is_imported(run, write_files):
    write_files({"package/__init__.py": "half = 7 / 2", "package/train.py": "import package\nprint package.half"})
    assert run("-m", "package.train").stdout == "3\n"


def test_python3_module_found_late_never_gets_classic_division(run, write_files):
    write_files({"main.py": "print 1\n__import__('n' + 'ew')", "new.py": "print(f'{1 / 2}')"})
    process = run("main.py")
    assert process.stdout == "1\n"
    assert "Python 2 (main.py:1 has Python 2 syntax) and Python 3 (new.py:1 has an f-string)" in process.stderr


def test_cache_is_used_until_the_source_changes_or_an_entry_is_damaged(run, write_files, cache_directory):
    write_files({"main.py": "import sys\nprint 1, 'fissix' in sys.modules"})
    outputs = [run("main.py").stdout, run("main.py").stdout]
    for entry in cache_directory.iterdir():
        entry.write_bytes(entry.read_bytes()[:-3])
    outputs.append(run("main.py").stdout)
    write_files({"main.py": "import sys\nprint 2, 'fissix' in sys.modules"})
    assert [*outputs, run("main.py").stdout] == ["1 True\n", "1 False\n", "1 True\n", "2 True\n"]


def test_modern_library_sees_an_unmodified_numpy(run, write_files):
    probe = "import numpy as np\nprint((np.ones(1, 'f4') * np.sqrt(2)).dtype, hasattr(np.ndarray, 'tostring'))"
    files = {f"site-packages/{name}.py": probe for name in ("modern", "tflearn")}
    write_files(files | {"main.py": "import sys\nsys.path.append('site-packages')\nimport modern, tflearn"})
    assert run("main.py").stdout.splitlines() == ["float64 False", "float32 False"]
