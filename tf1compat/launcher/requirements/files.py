"""Reading pip's requirements files."""

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

_PROJECT_FILES = ("setup.py", "pyproject.toml")
_OPTION = re.compile(r"(-[a-z]|--[a-z-]+)[\s=]*(.*)")
_HASH = re.compile(r"\s+--hash[\s=]+(\S+)")
_INDEX_OPTIONS = "-i --index-url --extra-index-url --no-index -f --find-links --trusted-host --pre --prefer-binary"
_CONDA_EXPORT = re.compile(r"([\w.-]+)=(\d[\w.]*)(?:=\S+)?")
_NAME_IN_LOCATION = re.compile(r"[#&]egg=([\w.]+(?:-[A-Za-z][\w.]*)*)|([\w.]+)-[^/]+\.whl")


class RequirementsError(ValueError):
    """A requirements file cannot be read. The message starts with its path."""


@dataclasses.dataclass(frozen=True)
class Entry:
    """One distribution to install."""

    origin: str  # "FILE:LINE", or the distribution that requires it
    requirement: Requirement | None  # None for a location whose name is unknown until it is built
    location: str = ""  # a path or URL as pip takes it, with its `-e`
    hashes: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The normalized name of the distribution, or else its location."""
        return canonicalize_name(self.requirement.name) if self.requirement else self.location

    def __str__(self) -> str:
        return self.location or str(self.requirement)


@dataclasses.dataclass
class Requirements:
    """The contents of some requirements files, and of those that they include."""

    entries: dict[str, Entry] = dataclasses.field(default_factory=dict)
    constraints: dict[str, Entry] = dataclasses.field(default_factory=dict)
    index_options: list[str] = dataclasses.field(default_factory=list)
    paths: set[Path] = dataclasses.field(default_factory=set)

    def add_path(self, path: Path) -> None:
        """Add a requirements file, or a project that is given by its directory or its `setup.py`."""
        if path.is_dir() or (path.name in _PROJECT_FILES and path.exists()):
            directory = (path if path.is_dir() else path.parent).absolute()
            if not any((directory / name).exists() for name in _PROJECT_FILES):
                raise RequirementsError(f"{path}: the directory has no {' or '.join(_PROJECT_FILES)}")
            entry = Entry(str(path), None, f"-e {directory.as_uri()}")
            self.entries[entry.name] = entry
        else:
            self.read_file(path)

    def read_file(self, path: Path, is_constraint: bool = False) -> None:
        """Add the lines of `path`, unless it has been read."""
        if path.resolve() in self.paths:
            return
        self.paths.add(path.resolve())
        for line_number, line in _read_lines(path):
            origin = f"{path}:{line_number}"
            option, value = match.groups() if (match := _OPTION.fullmatch(line)) else ("", line)
            if option in ("-r", "--requirement", "-c", "--constraint"):
                self.read_file(path.parent / value, is_constraint or option in ("-c", "--constraint"))
            elif option in _INDEX_OPTIONS.split():
                is_relative = option in ("-f", "--find-links") and (path.parent / value).exists()
                self.index_options += (
                    [option, str(path.parent / value)] if is_relative else filter(None, (option, value))
                )
            elif option not in ("", "-e", "--editable"):
                raise RequirementsError(f"{origin}: the option {option} is not supported")
            elif entry := _parse_entry(value, origin, is_editable=bool(option)):
                entries = self.constraints if is_constraint else self.entries
                entries[entry.name] = _intersect(entries[entry.name], entry) if entry.name in entries else entry

    def apply_constraint(self, entry: Entry) -> Entry:
        """Return `entry`, narrowed by the constraint on its distribution."""
        return _intersect(entry, self.constraints[entry.name]) if entry.name in self.constraints else entry


def _read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Yield the logical lines of `path`, without comments, and the number of the first physical line of each."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise RequirementsError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise RequirementsError(f"{path}: the file is not UTF-8 (PowerShell writes UTF-16): save it as UTF-8") from None
    parts: list[str] = []
    for line_number, physical_line in enumerate([*text.splitlines(), ""], 1):
        parts.append(re.sub(r"(?:^|\s)#.*", "", physical_line).rstrip())
        if not parts[-1].endswith("\\"):
            if line := "".join(part.removesuffix("\\") for part in parts).strip():
                yield line_number - len(parts) + 1, line
            parts = []


def _parse_entry(line: str, origin: str, is_editable: bool) -> Entry | None:
    """Parse a requirement, path or URL. Return None if its marker excludes this interpreter."""
    hashes, line = tuple(_HASH.findall(line)), _HASH.sub("", line)
    if match := _CONDA_EXPORT.fullmatch(line):
        line = f"{match[1]}=={match[2]}"
    if (not is_editable and not line.endswith((".whl", ".zip", ".tar.gz"))) or " @ " in line:
        try:
            requirement = Requirement(line)
        except InvalidRequirement:
            if "/" not in line and not line.startswith("."):
                raise RequirementsError(f"{origin}: {line[:200]!r} is not a requirement, a path or a URL") from None
        else:
            is_active = requirement.marker is None or requirement.marker.evaluate({"extra": ""})
            requirement.marker = None
            return (
                Entry(origin, requirement, str(requirement) if requirement.url else "", hashes) if is_active else None
            )
    name = _NAME_IN_LOCATION.search(line)
    return Entry(origin, Requirement(name[1] or name[2]) if name else None, "-e " * is_editable + line, hashes)


def _intersect(first: Entry, second: Entry) -> Entry:
    if first.location or second.location or first.requirement is None or second.requirement is None:
        return first if first.location else second
    requirement = Requirement(str(first.requirement))
    requirement.specifier &= second.requirement.specifier
    requirement.extras |= second.requirement.extras
    return Entry(first.origin, requirement, hashes=first.hashes + second.hashes)
