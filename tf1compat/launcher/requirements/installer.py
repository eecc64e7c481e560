"""Installing requirements: pins that work are kept and installed alone, and pip resolves everything else."""

import collections
import functools
import importlib
import importlib.util
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

from packaging.utils import canonicalize_name

from tf1compat.launcher.interpreters import INTERPRETER
from tf1compat.launcher.requirements import policy
from tf1compat.launcher.requirements.files import Entry, Requirements, RequirementsError
from tf1compat.launcher.requirements.pip import Pip, PipError, Release

_PROCESS_COUNT = 4
_IMPORT_TIMEOUT_SECONDS = 120
_MAX_ERROR_LINES = 12
_PYTHON = "Python {}.{}".format(*sys.version_info)


def _is_irreplaceable(entry: Entry) -> bool:
    """Return whether the current release from the package index is no substitute for `entry`."""
    return bool(entry.location) or entry.name in policy.TF1_LIBRARIES


class _Installer:
    def __init__(self, requirements: Requirements, pip: Pip, directory: Path) -> None:
        self._requirements, self._pip, self._directory = requirements, pip, directory
        self._pins: dict[str, tuple[Entry, Release]] = {}
        self._unpinned: list[Entry] = []
        self.failures: list[Entry] = []

    def install(self) -> None:
        self._select_pins()
        self._install_each(self._unpinned, self._pip.install_with_dependencies)
        self._upgrade_pins(self._find_conflicts())
        self._install_each([entry for entry, _ in self._pins.values()], self._pip.install_exactly)
        self._upgrade_pins(self._find_import_failures())

    def _apply(self, change: policy.Change) -> Entry | None:
        print(change, flush=True)
        return change.replacement

    def _record_failure(self, entry: Entry, error: PipError) -> None:
        self.failures.append(entry)
        details = [f"    {line[:300]}" for line in str(error).splitlines()[-_MAX_ERROR_LINES:]]
        print(f"{entry.origin}: pip could not install {entry}:", *details, sep="\n", file=sys.stderr, flush=True)

    def _select_pins(self) -> None:
        """Sort the entries, and then the dependencies of each pin, into pins and unpinned entries."""
        visited_names: set[str] = set()
        worklist = list(self._requirements.entries.values())
        while worklist:
            candidates: list[Entry] = []
            for original in map(self._requirements.apply_constraint, worklist):
                if original.name in visited_names:  # a line of the file overrides a library's own requirement
                    continue
                visited_names.add(original.name)
                entry = self._apply(change) if (change := policy.find_change(original)) else original
                if entry is None or (entry.name in policy.find_own_dependencies() and policy.is_satisfied(entry)):
                    continue
                is_pin = policy.has_upper_bound(entry) or _is_irreplaceable(entry) or entry.hashes
                (candidates if is_pin else self._unpinned).append(entry)
            with ThreadPoolExecutor(_PROCESS_COUNT) as executor:
                releases = list(executor.map(self._find_release, candidates))
            worklist = [each for pair in zip(candidates, releases) for each in self._add_pin(*pair)]

    def _find_release(self, entry: Entry) -> Release | PipError:
        if not entry.location and policy.is_satisfied(entry):
            installed = metadata.distribution(entry.name)
            return Release(installed.name, installed.version, installed.requires or [])
        try:
            return self._pip.find_release(entry, allow_source=_is_irreplaceable(entry))
        except PipError as error:
            return error

    def _add_pin(self, entry: Entry, release: Release | PipError) -> list[Entry]:
        """Keep `entry` and return its dependencies, or relax it if it has no release for this Python."""
        if isinstance(release, Release):
            self._pins[canonicalize_name(release.name)] = entry, release
            dependencies = policy.parse_dependencies(
                release.dependencies, entry.requirement.extras if entry.requirement else ()
            )
            origin = f"{release.name} {release.version}"
            return [Entry(origin, each, str(each) if each.url else "") for each in dependencies]
        change = policy.relax_entry(entry, f"it has no build for {_PYTHON}") if not entry.location else None
        # Relaxing must not get round a file that differs from its hash.
        if change is None or str(change.replacement) == str(entry) or "DO NOT MATCH THE HASHES" in str(release):
            self._record_failure(entry, release)
        elif (relaxed := self._apply(change)) and _is_irreplaceable(relaxed):
            return self._add_pin(relaxed, self._find_release(relaxed))
        elif relaxed:
            self._unpinned.append(relaxed)
        return []

    def _install_each(self, entries: Sequence[Entry], install: Callable[[Sequence[Entry]], None]) -> None:
        """Install `entries` together, or by halves if that fails, so that one failure does not stop the rest."""
        if not entries:
            return
        try:
            install(entries)
        except PipError as error:
            if len(entries) == 1:
                self._record_failure(entries[0], error)
            else:
                self._install_each(entries[: len(entries) // 2], install)
                self._install_each(entries[len(entries) // 2 :], install)
        importlib.invalidate_caches()

    def _upgrade_pins(self, reasons: dict[str, str]) -> None:
        changes = [policy.relax_entry(self._pins.pop(name)[0], reason) for name, reason in reasons.items()]
        entries = list(filter(None, map(self._apply, changes)))
        self._install_each(entries, functools.partial(self._pip.install_with_dependencies, upgrade=True))

    def _list_replaceable_pins(self) -> list[str]:
        return [name for name, (entry, _) in self._pins.items() if not _is_irreplaceable(entry)]

    def _find_conflicts(self) -> dict[str, str]:
        """Return the pins that would break an installed distribution, each with the reason."""
        replaceable_names = set(self._list_replaceable_pins())
        reasons: dict[str, str] = {}
        for distribution in metadata.distributions():
            if canonicalize_name(distribution.name or "") in self._pins:
                continue
            for dependency in policy.parse_dependencies(distribution.requires):
                name = canonicalize_name(dependency.name)
                # A requirement that is unsatisfied already belongs to a distribution that is broken anyway.
                is_relevant = name in replaceable_names and policy.is_satisfied(Entry(distribution.name, dependency))
                if is_relevant and not dependency.specifier.contains(self._pins[name][1].version, prereleases=True):
                    reasons[name] = f"{distribution.name} {distribution.version} needs {dependency}"
        return reasons

    def _find_import_failures(self) -> dict[str, str]:
        """Return the pins that install but cannot be imported, each with the reason."""
        modules: dict[str, list[str]] = collections.defaultdict(list)
        for module, owners in metadata.packages_distributions().items():
            if len(owners) == 1 and module.isidentifier() and not module.startswith(("_", "test", "example", "doc")):
                modules[canonicalize_name(owners[0])].append(module)
        names = [name for name in self._list_replaceable_pins() if modules[name]]
        with ThreadPoolExecutor(_PROCESS_COUNT) as executor:
            errors = executor.map(self._find_import_error, (_choose_main_module(name, modules[name]) for name in names))
            return {name: f"importing it on {_PYTHON} fails ({error})" for name, error in zip(names, errors) if error}

    def _find_import_error(self, module: str) -> str | None:
        command = [INTERPRETER, "-m", "tf1compat", "-c", f"import {module}"]
        try:
            process = subprocess.run(
                command,
                cwd=self._directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=_IMPORT_TIMEOUT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            return f"no result after {_IMPORT_TIMEOUT_SECONDS} s"
        return (process.stderr.strip().splitlines() or ["no message"])[-1][:200] if process.returncode else None


def _choose_main_module(name: str, modules: list[str]) -> str:
    return min(modules, key=lambda module: (canonicalize_name(module) != name, module))


def install_requirements(paths: Sequence[str]) -> int:
    """Install the requirements files `paths`. The exit status is 1 if something failed, and 2 for a bad file."""
    requirements = Requirements()
    try:
        for path in paths:
            requirements.add_path(Path(path))
    except RequirementsError as error:
        print(f"tf1compat: {error}", file=sys.stderr)
        return 2
    if importlib.util.find_spec("pip") is None:
        print(f"tf1compat: pip is not installed: run `{INTERPRETER} -m ensurepip`", file=sys.stderr)
        return 2
    with tempfile.TemporaryDirectory(prefix="tf1compat-") as directory:
        installer = _Installer(requirements, Pip(Path(directory), requirements.index_options), Path(directory))
        installer.install()
    if installer.failures:
        print(f"Installed everything but {', '.join(map(str, installer.failures))}.")
        return 1
    print(f"Installed {', '.join(paths)}.")
    return 0
