"""Finding, opening and deleting the files of a checkpoint, whichever its version."""

import glob
import os
import re
from typing import Any

from tf1compat.formats import files
from tf1compat.formats.checkpoint import CheckpointReader
from tf1compat.formats.slice_tables import SliceTableReader
from tf1compat.formats.tensor_bundle import BundleReader, data_files
from tf1compat.graph import errors


def matching_files(pattern: str) -> list[str]:
    """Return the file of this name or else, as for the shards of a V1 checkpoint, those that it matches."""
    return [pattern] if os.path.isfile(pattern) else sorted(filter(os.path.isfile, glob.glob(pattern)))


def identifying_files(prefix: Any) -> list[str]:
    """Return the files whose presence means that a checkpoint exists: a V2 index, or V1 tables."""
    prefix = files.to_local_path(prefix)
    return matching_files(prefix + ".index") or matching_files(prefix)


def missing_checkpoint_message(prefix: str) -> str:
    """Say that there is no checkpoint at `prefix`, and what may have been meant."""
    hint = ". That is a directory: tf.train.latest_checkpoint finds the newest in it"
    return f"there is no checkpoint at '{prefix}'{hint if os.path.isdir(prefix) else ''}"


def open_checkpoint(filepattern: Any) -> CheckpointReader:
    """Return a reader of the V1 or V2 checkpoint with this prefix."""
    prefix = files.to_local_path(filepattern)
    if os.path.isfile(prefix + ".index"):
        return BundleReader(prefix)
    stem = re.sub(r"\.(index|meta|data-\d{5}-of-\d{5})$", "", prefix)
    if os.path.isfile(stem + ".index"):
        message = f"'{prefix}' is one file of a checkpoint: pass the prefix '{stem}' instead"
        raise errors.DataLossError(None, None, message)
    if paths := matching_files(prefix):
        return SliceTableReader(prefix, paths)
    raise errors.NotFoundError(None, None, missing_checkpoint_message(prefix))


def sync_checkpoint_files(prefix: str) -> None:
    """Wait until a checkpoint's tensors would survive a power failure."""
    with files.tf_errors(prefix):
        files.sync_to_disk(*identifying_files(prefix), *data_files(prefix), os.path.dirname(prefix))


def remove_checkpoint_files(prefix: str, version: int) -> None:
    """Delete a checkpoint; the index goes first, so that no part of it is ever taken for the whole."""
    with files.tf_errors(prefix):
        for path in [prefix + ".index", *data_files(prefix)] if version == 2 else matching_files(prefix):
            files.remove_if_present(path)
