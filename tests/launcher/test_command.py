"""The command behaves as python does."""

import signal

import pytest

PROBE = """
import atexit, sys
print(sys.argv, sys.path[0], __name__, __package__, globals().get("__file__"), sys.flags.optimize)
atexit.register(lambda: print(vars(sys.modules["__main__"]) is globals()))
sys.exit(3)
"""


@pytest.mark.parametrize(
    "arguments",
    [
        ["tools/probe.py", "--help", "-m", "x"],
        ["-m", "tools.probe", "--check"],
        ["-Om", "tools"],
        ["-W", "ignore", "-u", "tools/probe.py"],
        ["tools", "a"],
        ["-c", PROBE, "a"],
        ["-", "a"],
    ],
    ids=["script", "module", "joined options", "options", "folder", "code", "standard input"],
)
def test_program_sees_what_python_shows_it(run, tmp_path, arguments):
    (tmp_path / "tools").mkdir()
    for name in ("probe.py", "__main__.py"):
        (tmp_path / "tools" / name).write_text(PROBE, encoding="utf-8-sig", newline="\r\n")
    ours, pythons = run(*arguments, stdin=PROBE), run(*arguments, stdin=PROBE, launcher=())
    assert (ours.returncode, ours.stdout, ours.stderr) == (3, pythons.stdout, "")


@pytest.mark.parametrize("source", ["def f():\n    1 / 0\nf()", "x = (", "raise KeyboardInterrupt"])
def test_uncaught_error_reads_as_under_python(run, tmp_path, source):
    (tmp_path / "bad.py").write_text(source)
    ours, pythons = run("bad.py"), run("bad.py", launcher=())
    assert (ours.returncode, ours.stderr) == (pythons.returncode, pythons.stderr)
    assert ours.returncode in (1, -signal.SIGINT)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["no.py"], "can't open file"), (["--no"], "unknown option --no"), (["-m"], "-m needs"), (["--check"], "needs")],
)
def test_bad_command_line_is_explained(run, arguments, message):
    process = run(*arguments)
    assert process.returncode == 2
    assert message in process.stderr


def test_starting_loads_no_library(printed):
    source = "import sys, tensorflow; print({'numpy', 'jax', 'absl', 'argparse'} & set(sys.modules))"
    assert printed(source) == ["set()"]


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_children_get_the_same_treatment(printed, method):
    source = f"""
        import collections, multiprocessing
        import tensorflow as tf

        def child(_):
            return tf.__name__, collections.Iterable.__name__

        if __name__ == "__main__":
            with multiprocessing.get_context({method!r}).Pool(1) as pool:
                print(pool.map_async(child, [0]).get(60))
    """
    assert printed(source) == ["[('tf1compat', 'Iterable')]"]


def test_report_keeps_the_rows_of_different_graphs_apart(run):
    source = """if True:
        import tensorflow as tf
        for run_count in (2, 5):
            with tf.Graph().as_default(), tf.Session() as session:
                loss = tf.constant(1.0, name="loss")
                for _ in range(run_count):
                    session.run(loss)
    """
    rows = [line.split("  ") for line in run("--report", "-c", source).stderr.splitlines() if "loss" in line]
    assert sorted([cell.strip() for cell in row if cell][:2] for row in rows) == [
        ["graph 1: loss:0", "2"],
        ["graph 2: loss:0", "5"],
    ]
