"""`--install-requirements` keeps the pins that work, and says what it changes."""

import os
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest

import tf1compat
from tf1compat.launcher.requirements import policy
from tf1compat.launcher.requirements.files import Requirements, RequirementsError


def read_requirements(tmp_path, text, **options):
    (tmp_path / "requirements.txt").write_text(text, **options)
    requirements = Requirements()
    requirements.read_file(tmp_path / "requirements.txt")
    return requirements


def test_file_syntax(tmp_path):
    (tmp_path / "base.txt").write_text("-r requirements.txt\ntqdm<5\n")
    (tmp_path / "limits.txt").write_text("Nltk<4\nunused==1\n")
    text = """
        # comment
        --extra-index-url=https://example.invalid/simple
        -r base.txt
        -c limits.txt
        tqdm >= 4  # progress
        nltk
        futures; python_version < "3"
        regex=2017.4.5=py36_0
        lxml==4.2 \\
            --hash=sha256:00
        -e git+https://example.invalid/a.git#egg=some-tool
        ./vendored
    """
    requirements = read_requirements(tmp_path, text, encoding="utf-8-sig", newline="\r\n")
    assert [str(requirements.apply_constraint(entry)) for entry in requirements.entries.values()] == [
        "tqdm<5,>=4",
        "nltk<4",
        "regex==2017.4.5",
        "lxml==4.2",
        "-e git+https://example.invalid/a.git#egg=some-tool",
        "./vendored",
    ]
    assert requirements.entries["lxml"].hashes == ("sha256:00",)
    assert requirements.entries["lxml"].origin.endswith("requirements.txt:10")
    assert requirements.index_options == ["--extra-index-url", "https://example.invalid/simple"]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        ("six\nPython 3.6\n", "utf-8", ":2: 'Python 3.6' is not a requirement"),
        ("-r absent.txt", "utf-8", "absent.txt: No such file"),
        ("--target /", "utf-8", "--target is not supported"),
        ("six", "utf-16", "not UTF-8"),
    ],
)
def test_bad_files_are_refused(tmp_path, text, encoding, message):
    with pytest.raises(RequirementsError, match=message):
        read_requirements(tmp_path, text, encoding=encoding)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tensorflow_gpu==1.12.0", None),
        ("https://example.invalid/tensorflow-1.4.0-cp27-none-linux_x86_64.whl", None),
        ("enum34==1.1.6", None),
        ("argparse", None),
        ("Keras>=2", None),
        ("sklearn==0.0", "scikit-learn"),
        ("numpy==1.14.5", "numpy"),
        ("cloudpickle==1.1.1", "cloudpickle"),
        ("tqdm @ file:///absent/work", "tqdm"),
        ("dm-sonnet>=1.20", "dm-sonnet<2,>=1.20"),
        ("dm-sonnet==1.23", "dm-sonnet==1.23"),
        ("numpy>=1.12", "numpy>=1.12"),
    ],
)
def test_changes_that_follow_from_a_name(tmp_path, line, expected):
    [entry] = read_requirements(tmp_path, line).entries.values()
    result = change.replacement if (change := policy.find_change(entry)) else entry
    assert (result and str(result)) == expected


def write_wheel(directory, name, version, source="", dependencies=(), tag="py3-none-any"):
    prefix = f"{name}-{version}.dist-info"
    fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in dependencies)]
    with zipfile.ZipFile(directory / f"{name}-{version}-{tag}.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", source)
        wheel.writestr(f"{prefix}/METADATA", "\n".join(["Metadata-Version: 2.1", *fields]))
        wheel.writestr(f"{prefix}/WHEEL", f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n")
        wheel.writestr(f"{prefix}/RECORD", f"{name}.py,,\n")


def test_installation_from_a_local_index(tmp_path):
    pytest.importorskip("pip")
    write_wheel(tmp_path, "tflearn", "0.3.2", dependencies=["tensorflow<2", "numpy<1.17", "compiled==1"])
    write_wheel(tmp_path, "compiled", "1", tag="cp27-cp27mu-manylinux1_x86_64")
    write_wheel(tmp_path, "outdated", "1", "import asyncore")
    write_wheel(tmp_path, "shared", "1")
    write_wheel(tmp_path, "current", "2", dependencies=["shared>=2", "tensorflow-gpu>=1.4"])
    for name in ("compiled", "outdated", "shared", "tflearn"):
        write_wheel(tmp_path, name, "2")
    lines = ["--no-index", "-f .", "tensorflow==1.15", "tflearn==0.3.2", "outdated==1", "shared==1", "current"]
    (tmp_path / "requirements.txt").write_text("\n".join(lines))
    venv.create(tmp_path / "venv", symlinks=True)
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "outer.pth").write_text("\n".join([str(Path(tf1compat.__file__).parents[1]), *sys.path]))

    command = [tmp_path / "venv/bin/python", "-m", "tf1compat", "--install-requirements", "requirements.txt"]
    process = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, text=True)

    assert process.returncode == 0, process.stderr
    installed = sorted(path.stem for path in packages.glob("*.dist-info"))
    assert installed == ["compiled-2", "current-2", "outdated-2", "shared-2", "tflearn-0.3.2"]
    assert [line.split(": ")[:2] for line in process.stdout.splitlines()[:-1]] == [
        ["requirements.txt:3", "dropped tensorflow==1.15"],
        ["tflearn 0.3.2", "changed numpy<1.17 to numpy"],
        ["tflearn 0.3.2", "changed compiled==1 to compiled"],
        ["requirements.txt:6", "changed shared==1 to shared"],
        ["requirements.txt:5", "changed outdated==1 to outdated"],
    ]
