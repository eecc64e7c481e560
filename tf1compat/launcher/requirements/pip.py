"""Running pip in an environment where TensorFlow counts as installed and tf1compat's dependencies cannot change."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tf1compat.launcher.distributions import format_metadata
from tf1compat.launcher.interpreters import INTERPRETER
from tf1compat.launcher.requirements import policy
from tf1compat.launcher.requirements.files import Entry
from tf1compat.version import VERSION


class PipError(Exception):
    """pip failed. The message is its standard error."""


class Release(NamedTuple):
    """The release that pip chooses for a requirement."""

    name: str
    version: str
    dependencies: list[str]


class Pip:
    """pip for this interpreter, with its temporary files in `directory`."""

    def __init__(self, directory: Path, index_options: Sequence[str]) -> None:
        self._directory = directory
        self._options = ["--quiet", "--disable-pip-version-check", "--no-warn-conflicts", "--no-input", *index_options]
        self._constraints = directory / "constraints.txt"
        versions = policy.find_own_dependencies() | dict.fromkeys(policy.TENSORFLOW_DISTRIBUTIONS, VERSION)
        constraints = [f"{name}=={version}" for name, version in versions.items()]
        self._constraints.write_text("\n".join([*constraints, *map("".join, policy.TF1_LIBRARIES.items())]))
        for name in policy.TENSORFLOW_DISTRIBUTIONS:
            metadata_directory = directory / f"{name.replace('-', '_')}-{VERSION}.dist-info"
            metadata_directory.mkdir()
            (metadata_directory / "METADATA").write_text(format_metadata(name, VERSION))

    def _run(self, entries: Sequence[Entry], *options: str) -> str:
        # Only a file can carry hashes.
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=self._directory, delete=False) as file:
            for entry in entries:
                print(entry, *(f"--hash={each}" for each in entry.hashes), file=file)
        search_path = os.pathsep.join(filter(None, [str(self._directory), os.environ.get("PYTHONPATH")]))
        process = subprocess.run(
            [INTERPRETER, "-P", "-m", "pip", "install", *self._options, *options, "--requirement", file.name],
            env=os.environ | {"PYTHONPATH": search_path},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if process.returncode:
            raise PipError(process.stderr.strip())
        return process.stdout

    def find_release(self, entry: Entry, allow_source: bool) -> Release:
        """Return what pip would install for `entry`, without installing it."""
        options = [] if allow_source else ["--only-binary", ":all:"]
        report = self._run([entry], "--dry-run", "--no-deps", "--ignore-installed", "--report", "-", *options)
        fields = json.loads(report)["install"][0]["metadata"]
        return Release(fields["name"], fields["version"], fields.get("requires_dist", []))

    def install_exactly(self, entries: Sequence[Entry]) -> None:
        """Install `entries` without their dependencies."""
        # A single hash makes pip require one of every line.
        for has_hashes in (False, True):
            if group := [entry for entry in entries if bool(entry.hashes) == has_hashes]:
                self._run(group, "--no-deps")

    def install_with_dependencies(self, entries: Sequence[Entry], upgrade: bool = False) -> None:
        """Install `entries` and what they depend on."""
        self._run(entries, "--constraint", str(self._constraints), *["--upgrade"] * upgrade)
