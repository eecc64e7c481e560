"""The parts of `pkg_resources` that programs use at run time, on importlib. setuptools no longer has it."""

import importlib
import os
import pkgutil
import sys
from collections.abc import Iterator
from importlib import metadata
from typing import IO

from packaging.requirements import Requirement as _Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

parse_version = Version


class ResolutionError(Exception):
    """A requirement is not satisfied."""


class DistributionNotFound(ResolutionError):
    """The required distribution is not installed."""


class VersionConflict(ResolutionError):
    """The installed version is not the required one."""


class Requirement(_Requirement):
    """A distribution name with a version specifier."""

    @classmethod
    def parse(cls, text: str) -> Requirement:
        """Parse a requirement such as "numpy>=1.13"."""
        return cls(text)


class Distribution:
    """An installed distribution."""

    def __init__(self, distribution: metadata.Distribution) -> None:
        self.project_name, self.version = distribution.name, distribution.version
        self.key = canonicalize_name(self.project_name)
        self.location = str(distribution.locate_file(""))

    @property
    def parsed_version(self) -> Version:
        """The version, in a form that compares."""
        return Version(self.version)

    def __str__(self) -> str:
        return f"{self.project_name} {self.version}"


class WorkingSet:
    """The installed distributions."""

    @property
    def by_key(self) -> dict[str, Distribution]:
        """The distributions by normalized name."""
        return {each.key: each for each in map(Distribution, reversed(list(metadata.distributions())))}

    def __iter__(self) -> Iterator[Distribution]:
        return iter(self.by_key.values())


working_set = WorkingSet()


def get_distribution(dist: str | Requirement) -> Distribution:
    """Return the installed distribution that satisfies the requirement `dist`."""
    requirement = Requirement(str(dist))
    try:
        distribution = Distribution(metadata.distribution(requirement.name))
    except metadata.PackageNotFoundError:
        raise DistributionNotFound(f"{requirement} is required, but not installed") from None
    if not requirement.specifier.contains(distribution.version, prereleases=True):
        raise VersionConflict(f"{requirement} is required, but {distribution} is installed")
    return distribution


def require(*requirements: str | list[str]) -> list[Distribution]:
    """Return the distribution for each requirement."""
    lines = (line for each in requirements for line in (each.splitlines() if isinstance(each, str) else each))
    return [get_distribution(line.strip()) for line in lines if line.strip()]


def iter_entry_points(group: str, name: str | None = None) -> Iterator[metadata.EntryPoint]:
    """Yield the entry points of `group`."""
    return (point for point in metadata.entry_points(group=group) if name in (None, point.name))


def declare_namespace(name: str) -> None:
    """Extend the package `name` with the directories of that name on `sys.path`."""
    package = sys.modules[name]
    package.__path__ = pkgutil.extend_path(package.__path__, name)


def resource_filename(package: str, name: str) -> str:
    """Return the path of `name`, which is relative to the directory of the module `package`."""
    module = sys.modules.get(package) or importlib.import_module(package)
    return os.path.join(os.path.dirname(module.__file__ or ""), *name.split("/"))


def resource_exists(package: str, name: str) -> bool:
    """Return whether the resource exists."""
    return os.path.exists(resource_filename(package, name))


def resource_isdir(package: str, name: str) -> bool:
    """Return whether the resource is a directory."""
    return os.path.isdir(resource_filename(package, name))


def resource_listdir(package: str, name: str) -> list[str]:
    """Return the names in a resource directory."""
    return os.listdir(resource_filename(package, name))


def resource_stream(package: str, name: str) -> IO[bytes]:
    """Open a resource."""
    return open(resource_filename(package, name), "rb")


def resource_string(package: str, name: str) -> bytes:
    """Return the contents of a resource."""
    with resource_stream(package, name) as file:
        return file.read()
