"""`tf.resource_loader`: finding the files that lie beside a program's source."""

import os
import sys


def _callers_folder() -> str:
    return os.path.dirname(sys._getframe(2).f_code.co_filename)


def get_data_files_path() -> str:
    """Return the folder of the calling file."""
    return _callers_folder()


def get_root_dir_with_all_resources() -> str:
    """Return the Bazel `.runfiles` folder that holds the calling file, or else that file's folder."""
    folder = _callers_folder()
    root, marker, inside = folder.partition(".runfiles" + os.sep)
    return root + marker + inside.split(os.sep)[0] if marker else folder


def get_path_to_datafile(path: str) -> str:
    """Return a path taken from the folder of the calling file."""
    return os.path.join(_callers_folder(), path)


def load_resource(path: str) -> bytes:
    """Return a file, whose path is taken from the installed package."""
    with open(os.path.join(os.path.dirname(__file__), path), "rb") as file:
        return file.read()


def readahead_file_path(path: str, readahead: str = "128M") -> str:
    """Return `path`: outside Google there is no reading ahead to ask for."""
    return path
