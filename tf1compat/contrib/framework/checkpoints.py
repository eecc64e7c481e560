"""`tf.train`'s checkpoint readers, under the parameter names that `contrib` gives them."""

from typing import Any

from tf1compat import train


def load_checkpoint(filepattern: str) -> Any:
    """Return a reader for a checkpoint, or for the latest in a folder."""
    return train.load_checkpoint(filepattern)


def list_variables(checkpoint_dir: str) -> list[tuple[str, list[int]]]:
    """Return the names and shapes in a checkpoint."""
    return train.list_variables(checkpoint_dir)


def load_variable(checkpoint_dir: str, name: str) -> Any:
    """Return one value of a checkpoint."""
    return train.load_variable(checkpoint_dir, name)


def init_from_checkpoint(checkpoint_dir: str, assignment_map: dict[str, Any]) -> None:
    """Make variables start from a checkpoint's values."""
    train.init_from_checkpoint(checkpoint_dir, assignment_map)
