"""The examples learn what they say they learn."""

import re
import subprocess
import sys
from pathlib import Path

from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"


def run(folder, *arguments):
    command = [sys.executable, "-m", "tf1compat", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)


def figures(name, text):
    return [float(number) for number in re.findall(rf"{name} ([\d.]+)", text)]


def test_spirals_are_told_apart_and_the_report_shows_one_compile(tmp_path):
    result = run(tmp_path, "--report", EXAMPLES / "spirals.py")
    assert figures("accuracy", result.stdout)[-1] > 98
    assert re.search(r"Adam, .* 1001 +1 \(first\)", result.stderr), result.stderr


def test_the_mlp_reaches_87_percent_on_fashion_mnist(tmp_path, fashion_mnist):
    result = run(tmp_path, EXAMPLES / "fashion_mnist.py", "--data", fashion_mnist)
    assert figures("accuracy", result.stdout)[-1] >= 87
    with Image.open(tmp_path / "predictions.png") as picture:
        assert picture.width > picture.height > 300


def test_optax_fine_tunes_a_restored_checkpoint(tmp_path):
    losses = figures("loss", run(tmp_path, EXAMPLES / "finetune_with_optax.py").stdout)
    assert losses[-1] < 0.01 < 0.1 < losses[0]


def test_the_keras_convnet_tells_the_shapes_apart(tmp_path):
    assert figures("accuracy", run(tmp_path, EXAMPLES / "keras_shapes.py").stdout)[-1] > 90
