"""`tf.keras.utils.get_file`: a cache in which a download or an extracted archive appears only once it is complete."""

import hashlib
import os
import tarfile
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from tf1compat.examples.datasets import maybe_download


def get_cache_directory(cache_subdir: str = "datasets", cache_dir: str | os.PathLike[str] | None = None) -> Path:
    """Return the directory that downloads are kept in."""
    return Path(cache_dir or "~/.keras").expanduser() / cache_subdir


def _has_hash(path: Path, expected: str, algorithm: str) -> bool:
    algorithm = ("sha256" if len(expected) == 64 else "md5") if algorithm == "auto" else algorithm
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest() == expected


def _move_entries(source: Path, destination: Path, last_name: str = "") -> None:
    """Move the entries of `source` into `destination`, merging directories. The entry `last_name` moves last."""
    for entry in sorted(source.iterdir(), key=lambda entry: entry.name == last_name):
        target = destination / entry.name
        if entry.is_dir(follow_symlinks=False) and target.is_dir():
            _move_entries(entry, target)
        else:
            entry.replace(target)


def _extract_archive(path: Path, archive_format: str | Sequence[str] | None, target_name: str) -> None:
    """Extract an archive beside itself. Callers take an entry's presence to mean that it is complete."""
    formats = ("tar", "zip") if archive_format == "auto" else archive_format or ()
    with tempfile.TemporaryDirectory(prefix=f"{path.name}.tmp", dir=path.parent) as staging_directory:
        if "tar" in formats and tarfile.is_tarfile(path):
            with tarfile.open(path) as tar:
                tar.extractall(staging_directory, filter="data")
        elif "zip" in formats and zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                archive.extractall(staging_directory)
        _move_entries(Path(staging_directory), path.parent, target_name)


def get_file(
    fname: str,
    origin: str,
    untar: bool = False,
    md5_hash: str | None = None,
    file_hash: str | None = None,
    cache_subdir: str = "datasets",
    hash_algorithm: str = "auto",
    extract: bool = False,
    archive_format: str | Sequence[str] | None = "auto",
    cache_dir: str | os.PathLike[str] | None = None,
) -> str:
    """Return the path of a cached file, downloading it first if it is missing or has the wrong hash."""
    target = get_cache_directory(cache_subdir, cache_dir) / fname
    path, expected = Path(f"{target}.tar.gz") if untar else target, file_hash or md5_hash
    algorithm = hash_algorithm if file_hash else "md5"
    if not path.exists() or (expected and not _has_hash(path, expected, algorithm)):
        if path.exists():
            print(f"{path} does not have the hash {expected}, so it is downloaded again.")
        download = path.with_name(f"{path.name}.{os.getpid()}.download")
        try:
            maybe_download(download.name, str(download.parent), origin)
            if expected and not _has_hash(download, expected, algorithm):
                raise ValueError(f"The download from {origin} does not have the hash {expected}.")
            download.replace(path)
        finally:
            download.unlink(missing_ok=True)
    if (untar and not target.exists()) or (extract and not untar):
        _extract_archive(path, "tar" if untar else archive_format, target.name)
    return str(target)
