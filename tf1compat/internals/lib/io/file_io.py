"""Whole-file reads and writes."""

import os
import uuid

from tf1compat import gfile

FileIO = gfile.GFile


def read_file_to_string(filename: str, binary_mode: bool = False) -> str | bytes:
    """Return a whole file."""
    with FileIO(filename, "rb" if binary_mode else "r") as file:
        return file.read()


def write_string_to_file(filename: str, file_content: str | bytes) -> None:
    """Write a whole file."""
    with FileIO(filename, "w") as file:
        file.write(file_content)


def atomic_write_string_to_file(filename: str, contents: str | bytes, overwrite: bool = True) -> None:
    """Write a whole file so that readers see either the old or the new contents."""
    temporary_path = f"{os.fsdecode(filename)}.tmp{uuid.uuid4().hex}"
    try:
        write_string_to_file(temporary_path, contents)
        gfile.Rename(temporary_path, filename, overwrite)
    finally:
        if gfile.Exists(temporary_path):
            gfile.Remove(temporary_path)
