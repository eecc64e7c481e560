"""The `checkpoint` file, which names a directory's checkpoints, and helpers that follow it."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tf1compat.formats import files, messages
from tf1compat.formats.checkpoint import CheckpointReader
from tf1compat.formats.checkpoint_files import (
    identifying_files,
    open_checkpoint,
    remove_checkpoint_files,
    sync_checkpoint_files,
)
from tf1compat.formats.message_file import parse_text, write_message
from tf1compat.graph import errors

_log = logging.getLogger("tensorflow")


def _state_path(directory: Any, latest_filename: str | None) -> str:
    return os.path.join(files.to_local_path(directory), latest_filename or "checkpoint")


def generate_checkpoint_state_proto(
    save_dir: Any,
    model_checkpoint_path: Any,
    all_model_checkpoint_paths: Iterable[Any] | None = None,
    all_model_checkpoint_timestamps: list[float] | None = None,
    last_preserved_timestamp: float | None = None,
) -> Any:
    """Return a CheckpointState. If `save_dir` is relative, relative paths are given from there."""
    paths = [os.fsdecode(path) for path in all_model_checkpoint_paths or []]
    if paths[-1:] != [os.fsdecode(model_checkpoint_path)]:
        paths.append(os.fsdecode(model_checkpoint_path))
    if all_model_checkpoint_timestamps and len(all_model_checkpoint_timestamps) != len(paths):
        raise ValueError(f"{len(paths)} checkpoints can't have {len(all_model_checkpoint_timestamps)} times")
    if not os.path.isabs(save_dir):
        start = os.fsdecode(save_dir) or "."
        paths = [path if os.path.isabs(path) else os.path.relpath(path, start) for path in paths]
    return messages.CheckpointState(
        model_checkpoint_path=paths[-1],
        all_model_checkpoint_paths=paths,
        all_model_checkpoint_timestamps=all_model_checkpoint_timestamps,
        last_preserved_timestamp=last_preserved_timestamp,
    )


def write_state(
    save_dir: Any, state: Any, latest_filename: str | None, relative: bool = False, sync: bool = False
) -> None:
    """Replace a directory's state file; with `relative`, absolute paths too are given from there."""
    path = _state_path(save_dir, latest_filename)
    if path == os.path.join(os.fsdecode(save_dir), state.model_checkpoint_path):
        raise RuntimeError(f"'{path}' can't be both a checkpoint and the file that lists the checkpoints")
    if relative:
        paths = state.all_model_checkpoint_paths
        paths[:] = [os.path.relpath(p, os.fsdecode(save_dir)) if os.path.isabs(p) else p for p in paths]
        state.model_checkpoint_path = paths[-1]
    write_message(path, state, as_text=True, sync=sync)


def update_checkpoint_state(
    save_dir: Any,
    model_checkpoint_path: Any,
    all_model_checkpoint_paths: Iterable[Any] | None = None,
    latest_filename: str | None = None,
    all_model_checkpoint_timestamps: list[float] | None = None,
    last_preserved_timestamp: float | None = None,
) -> None:
    """Rewrite the state file in `save_dir`."""
    state = generate_checkpoint_state_proto(
        save_dir,
        model_checkpoint_path,
        all_model_checkpoint_paths,
        all_model_checkpoint_timestamps,
        last_preserved_timestamp,
    )
    write_state(save_dir, state, latest_filename)


def get_checkpoint_state(checkpoint_dir: Any, latest_filename: str | None = None) -> Any:
    """Return a directory's CheckpointState, or None if it has no readable one."""
    path = _state_path(checkpoint_dir, latest_filename)
    if not os.path.exists(path):
        return None
    try:
        state = parse_text(files.read_bytes(path), messages.CheckpointState)
    except (errors.OpError, ValueError) as error:
        _log.warning("Ignoring %s, which can't be read: %s", path, error)
        return None
    if not state.model_checkpoint_path:
        raise ValueError(f"{path} names no checkpoint")
    directory = files.to_local_path(checkpoint_dir)
    state.model_checkpoint_path = os.path.join(directory, state.model_checkpoint_path)
    state.all_model_checkpoint_paths[:] = [os.path.join(directory, p) for p in state.all_model_checkpoint_paths]
    return state


def checkpoint_exists(checkpoint_prefix: Any) -> bool:
    """Return whether there is a V1 or V2 checkpoint with this prefix."""
    return bool(identifying_files(checkpoint_prefix))


def latest_checkpoint(checkpoint_dir: Any, latest_filename: str | None = None) -> str | None:
    """Return the prefix of the checkpoint last saved in a directory, or None."""
    state = get_checkpoint_state(checkpoint_dir, latest_filename)
    if state is None:
        return None
    if checkpoint_exists(state.model_checkpoint_path):
        return state.model_checkpoint_path
    _log.error("The state file names the checkpoint %s, whose files are missing", state.model_checkpoint_path)
    return None


def get_checkpoint_mtimes(checkpoint_prefixes: Iterable[Any]) -> list[float]:
    """Return when each checkpoint was written, leaving out those that don't exist."""
    return [os.path.getmtime(found[0]) for found in map(identifying_files, checkpoint_prefixes) if found]


def meta_graph_filename(checkpoint_filename: str, meta_graph_suffix: str = "meta") -> str:
    """Return the name of the meta graph that goes with a checkpoint."""
    return f"{checkpoint_filename.partition('-?????-of-')[0]}.{meta_graph_suffix}"


def sync_checkpoint(checkpoint_prefix: str, meta_graph_suffix: str = "meta") -> None:
    """Wait until a checkpoint and its meta graph are on the disk, so that an older one can be deleted."""
    with files.tf_errors(checkpoint_prefix):
        files.sync_to_disk(*filter(os.path.exists, [meta_graph_filename(checkpoint_prefix, meta_graph_suffix)]))
    sync_checkpoint_files(checkpoint_prefix)


def remove_checkpoint(
    checkpoint_prefix: Any, checkpoint_format_version: int = 2, meta_graph_suffix: str = "meta"
) -> None:
    """Delete a checkpoint and its meta graph."""
    prefix = files.to_local_path(checkpoint_prefix)
    remove_checkpoint_files(prefix, checkpoint_format_version)
    with files.tf_errors(prefix):
        files.remove_if_present(meta_graph_filename(prefix, meta_graph_suffix))


def resolve_checkpoint(ckpt_dir_or_file: Any) -> str:
    """Return a checkpoint's prefix, given that or its directory."""
    path = files.to_local_path(ckpt_dir_or_file)
    # A checkpoint may sit beside a directory of the same name.
    prefix = path if not os.path.isdir(path) or checkpoint_exists(path) else latest_checkpoint(path)
    if prefix is None:
        raise ValueError(f"directory {path} has no checkpoint, or no 'checkpoint' file that names one")
    return prefix


def load_checkpoint(ckpt_dir_or_file: Any) -> CheckpointReader:
    """Return a reader of a checkpoint, or of the latest in a directory."""
    return open_checkpoint(resolve_checkpoint(ckpt_dir_or_file))


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    """Return the value of one variable in a checkpoint."""
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))


def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[int]]]:
    """Return the name and shape of each variable in a checkpoint."""
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def wait_for_new_checkpoint(
    checkpoint_dir: Any,
    last_checkpoint: str | None = None,
    seconds_to_sleep: float = 1,
    timeout: float | None = None,
) -> str | None:
    """Return the latest checkpoint once it differs from `last_checkpoint`, or None after `timeout` seconds."""
    start = time.monotonic()
    while (found := latest_checkpoint(checkpoint_dir)) in (None, last_checkpoint):
        if timeout is not None and time.monotonic() + seconds_to_sleep > start + timeout:
            return None
        time.sleep(seconds_to_sleep)
    return found


def checkpoints_iterator(
    checkpoint_dir: Any,
    min_interval_secs: float = 0,
    timeout: float | None = None,
    timeout_fn: Callable[[], bool] | None = None,
) -> Iterator[str]:
    """Yield a directory's latest checkpoint each time that it changes."""
    last = None
    while True:
        found = wait_for_new_checkpoint(checkpoint_dir, last, timeout=timeout)
        if found is not None:
            last, start = found, time.monotonic()
            yield found
            time.sleep(max(start + min_interval_secs - time.monotonic(), 0))
        elif timeout_fn is None or timeout_fn():
            return
