"""A model's methods for files."""

import os
from typing import Any

from tf1compat.graph import errors
from tf1compat.keras.engine import naming
from tf1compat.keras.engine.network import Network
from tf1compat.keras.saving import checkpoints, hdf5, text

_HDF5_SUFFIXES = (".h5", ".hdf5", ".keras")


def _may_write(path: Any, overwrite: bool) -> bool:
    if overwrite or not isinstance(path, str | os.PathLike) or not os.path.isfile(path):
        return True
    while (answer := input(f"[WARNING] {path} already exists - overwrite? [y/n]").strip().lower()) not in ("y", "n"):
        pass
    return answer == "y"


class SavableNetwork(Network):
    """A network that reads and writes Keras's files."""

    _keras_version = "2.2.4-tf"
    _restoration: checkpoints.Restoration | None = None

    def _choose_weights_format(self, path: Any) -> str:
        return "tf" if isinstance(path, str) and not path.endswith(_HDF5_SUFFIXES) else "h5"

    def save(
        self: Any,
        filepath: Any,
        overwrite: bool = True,
        include_optimizer: bool = True,
        save_format: str | None = None,
        signatures: Any = None,
    ) -> None:
        """Write the configuration, the weights and the optimizer's state to an HDF5 file, or write a SavedModel."""
        if signatures is not None:
            raise NotImplementedError("Model.save does not support `signatures`.")
        if save_format == "tf":
            from tf1compat.keras.saving.saved_model import export_saved_model

            export_saved_model(self, filepath)
        elif _may_write(filepath, overwrite):
            hdf5.save_model(self, filepath, include_optimizer)

    def save_weights(self: Any, filepath: Any, overwrite: bool = True, save_format: str | None = None) -> None:
        """Write the weights to an HDF5 file if the suffix or `save_format` says so, and otherwise to a checkpoint."""
        path = os.fspath(filepath) if isinstance(filepath, os.PathLike) else filepath
        formats = {"tf": "tf", "tensorflow": "tf", "h5": "h5", "hdf5": "h5", "keras": "h5"}
        chosen = formats.get((save_format or self._choose_weights_format(path)).lower().strip())
        if chosen is None or (chosen == "tf" and path.endswith(_HDF5_SUFFIXES)):
            raise ValueError(f"save_format={save_format!r} is unknown, or does not fit the path {path!r}.")
        if not self.built and not self.weights:
            raise ValueError(f"Model {self.name} has no weights yet: call it or build it before saving them.")
        if chosen == "h5" and _may_write(path, overwrite):
            hdf5.save_weights(self, path)
        elif chosen == "tf" and _may_write(f"{path}.index", overwrite):
            checkpoints.save_checkpoint(self, path)

    def load_weights(self: Any, filepath: Any, by_name: bool = False, skip_mismatch: bool = False) -> Any:
        """Read weights from an HDF5 file or a checkpoint. A file that does not fit changes none of them."""
        path = os.fspath(filepath) if isinstance(filepath, os.PathLike) else filepath
        if isinstance(path, str) and checkpoints.is_checkpoint(path) and not path.endswith(_HDF5_SUFFIXES):
            if by_name:
                raise NotImplementedError("A checkpoint is matched by the model's structure: by_name must be False.")
            restoration = checkpoints.Restoration(self, path)
            restoration.apply()
            self._restoration = restoration.assert_nontrivial_match()
            return restoration
        if self._choose_weights_format(path) == "tf" and not os.path.exists(path):
            raise errors.NotFoundError(None, None, f"Failed to find any matching files for {path}")
        if not self.built and not self.weights:
            raise ValueError(f"Model {self.name} has no weights yet: call it or build it before loading HDF5 weights.")
        hdf5.load_weights(self, path, by_name, skip_mismatch)
        self._restoration = None
        return None

    def _continue_restoration(self) -> None:
        if self._restoration is not None and self._restoration.pending:
            self._restoration.apply()

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        was_built = self.built
        outputs = super().__call__(inputs, *args, **kwargs)
        if not was_built:
            self._continue_restoration()
        return outputs

    def _updated_config(self) -> dict[str, Any]:
        return naming.serialize(self) | {"keras_version": self._keras_version, "backend": "tensorflow"}

    def to_json(self, **kwargs: Any) -> str:
        """Return the configuration as JSON, which `model_from_json` reads."""
        return text.encode_json(self._updated_config(), **kwargs)

    def to_yaml(self, **kwargs: Any) -> str:
        """Return the configuration as YAML, which `model_from_yaml` reads."""
        return text.encode_yaml(self._updated_config(), **kwargs)
