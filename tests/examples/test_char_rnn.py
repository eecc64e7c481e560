"""The character-level language model learns a text and writes it back."""

import subprocess
import sys
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "examples" / "char_rnn.py"


def test_a_repeated_line_is_learnt_and_sampled(tmp_path):
    line = "über the lazy dog\n"
    (tmp_path / "text").write_text(line * 9, encoding="utf-8-sig", newline="\r\n")
    command = [sys.executable, "-X", "utf8", "-m", "tf1compat", EXAMPLE, "--text", "text", "--steps", "100"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True)
    assert line * 3 in result.stdout
