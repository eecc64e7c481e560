"""Which requirements are dropped, renamed, relaxed or capped, as far as their names decide it."""

import dataclasses
import functools
import os
import re
import sys
from collections.abc import Collection, Iterable, Iterator
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from tf1compat.launcher.requirements.files import Entry

TENSORFLOW_DISTRIBUTIONS = {
    *("tensorflow", "tensorflow-aarch64", "tensorflow-base", "tensorflow-cpu", "tensorflow-directml", "tensorflow-gpu"),
    *("tensorflow-macos", "tensorflow-rocm", "intel-tensorflow", "nvidia-tensorflow", "tf-nightly", "tf-nightly-gpu"),
    *("tensorflow-estimator", "tensorflow-gpu-estimator", "tf-estimator-nightly"),
    *("tb-nightly", "tensorboard", "tensorboard-data-server", "tensorboard-plugin-wit", "tensorflow-tensorboard"),
}

TF1_LIBRARIES = {
    "baselines": "",
    "bert-tensorflow": "<1.0.2",
    "cleverhans": "<4",
    "dm-sonnet": "<2",
    "edward": "",
    "gast": "<0.3",
    "gpflow": "<2",
    "graph-nets": "<1.1",
    "gym": "<0.18",
    "keras": "<2.4",
    "keras-applications": "",
    "keras-contrib": "",
    "keras-preprocessing": "",
    "keras-rl": "",
    "mesh-tensorflow": "<0.1.14",
    "prettytensor": "",
    "stable-baselines": "",
    "tensor2tensor": "<1.15",
    "tensorflow-datasets": "<2",
    "tensorflow-gan": "<2.1",
    "tensorflow-hub": "<0.8",
    "tensorflow-privacy": "<0.3",
    "tensorflow-probability": "<0.9",
    "tensorforce": "<0.5.3",
    "tensorlayer": "<2",
    "tensorpack": "<0.10",
    "tf-agents": "<0.4",
    "tf-slim": "",
    "tflearn": "<0.4",
    "trfl": "<1.1",
    "zhusuan": "",
}
"""Libraries whose pins are kept, and the versions of each that TF1 programs were written for."""

# Backports that would shadow the standard library or do not build, and artifacts of `pip freeze`.
_OBSOLETE = re.compile(
    r"backports-.*|enum34|funcsigs|functools32|futures|pkg-resources|python|scandir|singledispatch|subprocess32"
    r"|distribute|wsgiref|mkl-(fft|random|service)|wincertstore|cpickle"
)
_WINDOWS_ONLY = ("pypiwin32", "pywin32", "pywinpty", "win-inet-pton", "win-unicode-console")
_RENAMED = {"msgpack-python": "msgpack", "pil": "pillow", "sklearn": "scikit-learn", "skimage": "scikit-image"}
_CURRENT_ONLY = {
    # Old releases install, but break JAX, pip or the Jupyter kernel.
    *("certifi", "cloudpickle", "pip", "setuptools", "typing-extensions", "wheel"),
    *("ipykernel", "ipython", "jupyter-client", "jupyter-core", "traitlets"),
    # Old releases import, and then fail on the interpreter's internals. Their APIs have not changed.
    *("dill", "joblib", "python-dateutil", "tqdm"),
    # The shims patch the current release.
    *("h5py", "matplotlib", "pandas", "scikit-learn"),
}


@dataclasses.dataclass(frozen=True)
class Change:
    """What is installed in place of a requirement, and why."""

    original: Entry
    replacement: Entry | None
    reason: str

    def __str__(self) -> str:
        action = f"changed {self.original} to {self.replacement}" if self.replacement else f"dropped {self.original}"
        return f"{self.original.origin}: {action}: {self.reason}"


def parse_dependencies(lines: Iterable[str] | None, extras: Collection[str] = ()) -> Iterator[Requirement]:
    """Yield the `Requires-Dist` lines that apply to this interpreter, without their markers."""
    for line in lines or ():
        try:
            requirement = Requirement(line)
        except InvalidRequirement:  # old metadata has specifiers such as ">=1.0.*"
            requirement = Requirement(re.split(r"[^\w.-]", line)[0] + "".join(line.partition(";")[1:]))
        if requirement.marker is None or any(requirement.marker.evaluate({"extra": each}) for each in ("", *extras)):
            requirement.marker = None
            yield requirement


def get_installed_version(name: str) -> str | None:
    """Return the installed version of a distribution, or None."""
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


@functools.cache
def find_own_dependencies() -> dict[str, str]:
    """Return the installed version of each distribution that tf1compat needs, directly or not."""
    versions: dict[str, str] = {}
    # The others are roots too, because a source checkout on PYTHONPATH has no metadata.
    worklist = ["tf1compat", "absl-py", "jax", "packaging", "pillow", "protobuf", "scipy", "six"]
    while worklist:
        name = canonicalize_name(worklist.pop())
        if name not in versions and (version := get_installed_version(name)):
            versions[name] = version
            worklist += (dependency.name for dependency in parse_dependencies(metadata.requires(name)))
    return versions


def has_upper_bound(entry: Entry) -> bool:
    """Return whether `entry` excludes the releases after some version."""
    specifiers = entry.requirement.specifier if entry.requirement else ()
    return any(specifier.operator in ("==", "===", "<", "<=", "~=") for specifier in specifiers)


def is_satisfied(entry: Entry) -> bool:
    """Return whether a version that `entry` accepts is installed."""
    version = entry.requirement and get_installed_version(entry.name)
    return bool(entry.requirement and version and entry.requirement.specifier.contains(version, prereleases=True))


def requires_tensorflow_2(entry: Entry) -> bool:
    """Return whether `entry` is TensorFlow itself, in versions that exclude 1.x."""
    if entry.requirement is None or entry.name not in ("tensorflow", "tensorflow-cpu", "tensorflow-gpu"):
        return False
    lower_bounds = (each.version for each in entry.requirement.specifier if each.operator in ("==", "~=", ">=", ">"))
    return any(version.partition(".")[0] == "2" for version in lower_bounds)


def relax_entry(entry: Entry, reason: str, name: str | None = None) -> Change:
    """Replace the versions of `entry` with any that TF1 programs can use."""
    requirement = Requirement(name or entry.name)
    requirement.extras = entry.requirement.extras if entry.requirement else set()
    requirement.specifier = SpecifierSet(TF1_LIBRARIES.get(requirement.name, ""))
    return Change(entry, Entry(entry.origin, requirement), reason + "; its hashes do not apply" * bool(entry.hashes))


def find_change(entry: Entry) -> Change | None:
    """Return the change that `entry` needs whatever the package index holds, or None."""
    name, requirement = entry.name, entry.requirement
    if requirement is None:
        return None
    if requires_tensorflow_2(entry):
        return Change(entry, None, "tf1compat serves TensorFlow 1.15, so code that needs TensorFlow 2 may fail")
    if name in TENSORFLOW_DISTRIBUTIONS:
        is_viewer = "tensorboard" in name or name == "tb-nightly"
        return Change(entry, None, "`pip install tensorboard` gets the viewer" if is_viewer else "tf1compat serves it")
    if name == "keras" and not entry.location and not has_upper_bound(entry):
        return Change(entry, None, "tf1compat serves it")
    if _OBSOLETE.fullmatch(name) or name in sys.stdlib_module_names:
        return Change(entry, None, "this Python does not need it")
    if name in _WINDOWS_ONLY and os.name != "nt":
        return Change(entry, None, "it is for Windows")
    if name in _RENAMED:
        return relax_entry(entry, "that is its name on the package index", _RENAMED[name])
    url = urlsplit(requirement.url or "")
    if url.scheme == "file" and not os.path.exists(url2pathname(url.path)):  # `pip freeze` writes these under conda
        return relax_entry(entry, "the path does not exist")
    if name in find_own_dependencies() and (entry.location or not is_satisfied(entry)):
        return relax_entry(entry, f"tf1compat needs version {find_own_dependencies()[name]}")
    if name in _CURRENT_ONLY and has_upper_bound(entry) and not is_satisfied(entry):
        return relax_entry(entry, "its old releases do not work here")
    if TF1_LIBRARIES.get(name) and not entry.location and not has_upper_bound(entry):
        capped = Requirement(str(requirement))
        capped.specifier &= TF1_LIBRARIES[name]
        return Change(entry, dataclasses.replace(entry, requirement=capped), "later releases are not for TF1 programs")
    return None
