"""The metadata of the `tensorflow` distribution, for `importlib.metadata` and `pkg_resources`."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import tf1compat
from tf1compat.launcher.import_hook import put_first
from tf1compat.version import VERSION

if TYPE_CHECKING:
    from importlib import metadata

_VERSIONS = {"tensorflow": VERSION, "tensorflow-estimator": "1.15.1"}
_LOCATION = Path(tf1compat.__file__).parent.parent


def format_metadata(name: str, version: str) -> str:
    """Return the METADATA file of a distribution that tf1compat stands for."""
    return f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\nSummary: Served by tf1compat\n"


def _create_distribution(name: str) -> metadata.Distribution:
    # Importing importlib.metadata imports this module, to call register_with_importlib.
    from importlib import metadata

    class ServedDistribution(metadata.Distribution):
        def read_text(self, filename: str) -> str | None:
            return format_metadata(name, _VERSIONS[name]) if filename == "METADATA" else None

        def locate_file(self, path: str | os.PathLike[str]) -> Path:
            return _LOCATION / path

    return ServedDistribution()


class _DistributionFinder:
    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        return None

    @staticmethod
    def find_distributions(context: metadata.DistributionFinder.Context) -> Iterator[metadata.Distribution]:
        if context.path is sys.path:  # not a search of particular directories
            requested = context.name and re.sub(r"[-_.]+", "-", context.name).lower()
            yield from (_create_distribution(name) for name in _VERSIONS if requested in (None, name))


def register_with_importlib(_: ModuleType) -> None:
    """Make `importlib.metadata` and its backport find TensorFlow."""
    put_first(_DistributionFinder)


def register_with_pkg_resources(pkg_resources: ModuleType) -> None:
    """Make the `pkg_resources` of an older setuptools find TensorFlow."""
    for name, version in _VERSIONS.items():
        distribution = pkg_resources.Distribution(str(_LOCATION), project_name=name, version=version)
        pkg_resources.working_set.add(distribution, insert=False, replace=True)
