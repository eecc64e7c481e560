"""Which source files are old code: the program's own, and those of TF1-era libraries."""

import enum
import functools
import os

_TF1_ERA_LIBRARIES = {
    *("baselines", "bert", "cleverhans", "edward", "gpflow", "graph_nets", "gym", "keras", "mrcnn", "nets"),
    *("object_detection", "prettytensor", "sonnet", "stable_baselines", "tensor2tensor", "tensorforce"),
    *("tensorlayer", "tensorpack", "tflearn", "trfl", "zhusuan"),
}
_TF1_ERA_PREFIXES = ("keras_", "tensorflow_", "tf_")
_STANDARD_LIBRARY = os.path.dirname(os.__file__)
_OWN_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))


class Origin(enum.Enum):
    """Where a file comes from, which decides how it is translated."""

    PROGRAM = enum.auto()  # the program's dialect, and NumPy 1
    OLD_LIBRARY = enum.auto()  # Python 3 and NumPy 1
    MODERN_LIBRARY = enum.auto()  # not translated


def get_origin(path: str) -> Origin:
    """Classify a source file."""
    directory, name = os.path.split(os.path.abspath(path))
    return _get_entry_origin(directory, name.removesuffix(".py"))


def _get_entry_origin(directory: str, name: str) -> Origin:
    is_site_directory = directory.endswith(("site-packages", "dist-packages"))
    if (distributions := _list_distributions(directory)) or is_site_directory:
        is_old = name in _TF1_ERA_LIBRARIES or name.startswith(_TF1_ERA_PREFIXES)
        if is_old or (name in distributions and _requires_tensorflow(distributions[name])):
            return Origin.OLD_LIBRARY
        # `pip install --target .` puts libraries beside the program's own files.
        if is_site_directory or name in _list_installed_names(directory):
            return Origin.MODERN_LIBRARY
    return _get_directory_origin(directory)


@functools.cache
def _get_directory_origin(directory: str) -> Origin:
    if directory in (_STANDARD_LIBRARY, _OWN_PACKAGE):
        return Origin.MODERN_LIBRARY
    parent, name = os.path.split(directory)
    return _get_entry_origin(parent, name) if name else Origin.PROGRAM


@functools.cache
def _list_distributions(directory: str) -> dict[str, str]:
    """Map the name of each distribution that is installed in `directory` to its metadata's path."""
    if os.path.exists(os.path.join(directory, "__init__.py")):
        return {}
    try:
        entries = [entry for entry in os.listdir(directory) if entry.endswith(".dist-info")]
    except OSError:
        return {}
    return {entry.partition("-")[0].lower(): os.path.join(directory, entry) for entry in entries}


def _read_metadata(distribution: str, name: str) -> list[str]:
    try:
        with open(os.path.join(distribution, name), encoding="utf-8", errors="replace") as file:
            return file.readlines()
    except OSError:
        return []


@functools.cache
def _list_installed_names(directory: str) -> set[str]:
    records = (_read_metadata(distribution, "RECORD") for distribution in _list_distributions(directory).values())
    return {line.partition(",")[0].partition("/")[0].removesuffix(".py") for record in records for line in record}


@functools.cache
def _requires_tensorflow(distribution: str) -> bool:
    lines = _read_metadata(distribution, "METADATA")
    return any(line.startswith("Requires-Dist: tensorflow") and "extra ==" not in line for line in lines)
