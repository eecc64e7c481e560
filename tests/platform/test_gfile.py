"""Files and folders behave as in TF 1.15, error classes included."""

from pathlib import Path

import pytest

import tf1compat as tf
from tf1compat import gfile


@pytest.fixture(autouse=True)
def _tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d/e").mkdir(parents=True)
    Path("d/a.txt").write_bytes("é\r\nb\rc\n".encode())
    Path("d/.h").touch()
    Path("f").write_text("x")


def test_only_lines_lose_carriage_returns():
    assert gfile.GFile("d/a.txt").read() == "é\r\nb\rc\n"
    assert gfile.GFile("d/a.txt").readlines() == ["é\n", "bc\n"]
    with gfile.FastGFile("d/a.txt", "rb") as file:
        file.seek(-2, 2)
        assert (file.tell(), file.size(), next(file), file.readline()) == (6, 8, b"c\n", b"")


def test_writing_takes_text_or_bytes_and_loses_nothing():
    file = gfile.Open(Path("new"), "w")
    assert not gfile.Exists("new")
    file.write("é")
    file.close()
    file.write(b"!")
    del file
    assert Path("new").read_text(encoding="utf-8") == "é!"


def test_listing():
    assert gfile.Glob("d/*") == ["d/.h", "d/a.txt", "d/e"]
    assert gfile.Glob(["d/a*", b"f"]) == ["d/a.txt", "./f"]
    assert tf.io.gfile.listdir("d") == [".h", "a.txt", "e"]
    assert [folder for folder, _, _ in gfile.Walk("d", False)] == ["d/e", "d"]
    errors = []
    assert list(tf.io.gfile.walk("absent", onerror=errors.append)) == []
    assert isinstance(errors[0], tf.errors.NotFoundError)


def test_copying_moving_and_deleting():
    gfile.MakeDirs("x/y")
    gfile.Copy("f", "x/y/g")
    gfile.Rename("x/y/g", "d/a.txt", overwrite=True)
    gfile.Copy("f", "f", overwrite=True)
    gfile.DeleteRecursively("x")
    assert (gfile.Stat("d/a.txt").length, gfile.Stat("f").length, gfile.IsDirectory("x")) == (1, 1, False)


@pytest.mark.parametrize(
    ("action", "error"),
    [
        (lambda: gfile.GFile("no").read(), "NotFoundError"),
        (lambda: gfile.GFile("d").read(), "FailedPreconditionError"),
        (lambda: gfile.GFile("f", "rt"), "InvalidArgumentError"),
        (lambda: gfile.GFile("f", "w").read(), "PermissionDeniedError"),
        (lambda: gfile.GFile("f").write("a"), "PermissionDeniedError"),
        (lambda: gfile.Glob("no/*"), "NotFoundError"),
        (lambda: gfile.ListDirectory("f"), "NotFoundError"),
        (lambda: gfile.MkDir("x/y"), "NotFoundError"),
        (lambda: gfile.MakeDirs("f/x"), "FailedPreconditionError"),
        (lambda: gfile.Remove("d"), "FailedPreconditionError"),
        (lambda: gfile.Copy("d/a.txt", "f"), "AlreadyExistsError"),
        (lambda: gfile.Rename("d/a.txt", "f"), "AlreadyExistsError"),
        (lambda: gfile.MakeDirs("foo://a"), "UnimplementedError"),
    ],
)
def test_failure_has_tensorflows_class(action, error):
    with pytest.raises(getattr(tf.errors, error)):
        action()
    assert Path("f").read_text() == "x"


def test_reading_and_writing_have_separate_positions(tmp_path):
    (tmp_path / "file").write_text("a long old text")
    with tf.gfile.GFile(tmp_path / "file", "r+") as file:
        file.write("new\ntext")
        assert (file.readline(), file.tell()) == ("new\n", 4)
    assert (tmp_path / "file").read_text() == "new\ntext"
