"""`tf.train.Saver`."""

import logging
import math
import numbers
import os
import time
from collections.abc import Iterable
from typing import Any

from tf1compat.eager.graphs import TracingGraph
from tf1compat.eager.sessions import EagerSession
from tf1compat.formats.checkpoint_files import identifying_files, missing_checkpoint_message
from tf1compat.formats.files import to_local_path
from tf1compat.formats.messages import SaverDef
from tf1compat.graph import errors
from tf1compat.graph.defaults import GraphKeys, executing_eagerly, get_collection
from tf1compat.ops.serialization.node_names import prepend_name_scope, strip_name_scope
from tf1compat.train.saving import checkpoint_state
from tf1compat.train.saving.meta_graph_export import export_meta_graph
from tf1compat.train.saving.restoring import run_restore
from tf1compat.train.saving.saveables import gather_saveables
from tf1compat.train.saving.saver_nodes import build_saver_nodes

_NODE_FIELDS = ("filename_tensor_name", "save_tensor_name", "restore_op_name")
_log = logging.getLogger("tensorflow")


class Saver:
    """Writes variables to checkpoints and reads them back, and deletes its own older checkpoints."""

    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        saver_def: Any = None,
        builder: Any = None,
        defer_build: bool = False,
        allow_empty: bool = False,
        write_version: int = 2,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
        filename: str | None = None,
    ) -> None:
        if defer_build and var_list:
            raise ValueError("A Saver with a var_list is built at once: defer_build can't be set too")
        if builder is not None:
            raise NotImplementedError("tf1compat's Saver does not take a builder")
        if saver_def is not None and not isinstance(saver_def, SaverDef):
            raise ValueError(f"saver_def must be a SaverDef, not {saver_def!r}")
        self.saver_def: Any = saver_def
        self._var_list, self._reshape, self._sharded, self._name = var_list, reshape, sharded, name
        self._max_to_keep, self._keep_checkpoint_every_n_hours = max_to_keep, keep_checkpoint_every_n_hours
        self._allow_empty, self._write_version, self._filename = allow_empty, write_version, filename
        self._pad_step_number, self._save_relative_paths = pad_step_number, save_relative_paths
        self._is_built = self._is_empty = False
        self._eager_session: EagerSession | None = None
        self._last_checkpoints: list[tuple[str, float]] = []
        if not defer_build:
            self.build()

    def build(self) -> None:
        """Add the save and restore nodes, if that was put off."""
        if self._is_built:
            return
        if self.saver_def is None and executing_eagerly():
            if self._var_list is None:
                raise RuntimeError("In eager mode, a Saver needs a var_list.")
            self._eager_session = EagerSession(TracingGraph("saver"))
            with self._eager_session.graph.as_default():
                self._add_nodes()
        elif self.saver_def is None:
            self._add_nodes()
        else:
            self.saver_def = SaverDef.FromString(self.saver_def.SerializeToString())
            for field in _NODE_FIELDS:
                if not getattr(self.saver_def, field):
                    raise ValueError(f"This SaverDef has no {field}")
                setattr(self.saver_def, field, prepend_name_scope(getattr(self.saver_def, field), self._name))
        self._is_built = True
        if self.saver_def is not None:
            self._next_checkpoint_time = time.time() + self.saver_def.keep_checkpoint_every_n_hours * 3600

    def _add_nodes(self) -> None:
        if self._var_list is None:
            self._var_list = get_collection(GraphKeys.GLOBAL_VARIABLES) + get_collection(GraphKeys.SAVEABLE_OBJECTS)
        self._is_empty = not self._var_list
        if self._is_empty:
            if not self._allow_empty:
                raise ValueError("No variables to save")
            return
        saveables = gather_saveables(self._var_list)
        self.saver_def = build_saver_nodes(
            saveables, self._name, self._filename, self._write_version, self._sharded, self._reshape
        )
        self.saver_def.max_to_keep = int(self._max_to_keep or 0)
        self.saver_def.keep_checkpoint_every_n_hours = self._keep_checkpoint_every_n_hours or 0

    def as_saver_def(self) -> Any:
        """Return the SaverDef that names this Saver's nodes."""
        return self.saver_def

    def to_proto(self, export_scope: str | None = None) -> Any:
        """Return the SaverDef, or None if the nodes lie outside `export_scope`."""
        if export_scope is None or self.saver_def is None:
            return self.saver_def
        names = {field: getattr(self.saver_def, field) for field in _NODE_FIELDS}
        if not all(name.startswith(export_scope) for name in names.values()):
            return None
        proto = SaverDef.FromString(self.saver_def.SerializeToString())
        proto.MergeFrom(SaverDef(**{field: strip_name_scope(name, export_scope) for field, name in names.items()}))
        return proto

    @staticmethod
    def from_proto(saver_def: Any, import_scope: str | None = None) -> Saver:
        """Return the Saver whose nodes a SaverDef names."""
        return Saver(saver_def=saver_def, name=import_scope)

    @property
    def last_checkpoints(self) -> list[str]:
        """The checkpoints that are yet to be deleted, oldest first."""
        return [path for path, _ in self._last_checkpoints]

    def set_last_checkpoints(self, last_checkpoints: Iterable[str]) -> None:
        """List these checkpoints, oldest first, in the state file. With no time known, none is deleted."""
        self._last_checkpoints = [(path, math.inf) for path in last_checkpoints]

    def set_last_checkpoints_with_time(self, last_checkpoints_with_time: Iterable[tuple[str, float]]) -> None:
        """Take these pairs of checkpoint and time, oldest first, as the ones to delete in turn."""
        self._last_checkpoints = list(last_checkpoints_with_time)

    def recover_last_checkpoints(self, checkpoint_paths: Iterable[str]) -> None:
        """Take those of these checkpoints that exist as the ones to delete in turn."""
        found = [(path, identifying_files(path)) for path in checkpoint_paths]
        self._last_checkpoints = [(path, os.path.getmtime(names[0])) for path, names in found if names]

    def _record(self, path: str, latest_filename: str, meta_graph_suffix: str) -> None:
        """Name a new checkpoint in the state file, and only then delete one that is too old."""
        limit, expired = self.saver_def.max_to_keep, []
        if limit:
            others = [e for e in self._last_checkpoints if os.path.abspath(e[0]) != os.path.abspath(path)]
            expired = others[:1] if len(others) >= limit else []
            self._last_checkpoints = [*others[len(expired) :], (path, time.time())]
        directory = os.path.dirname(path)
        state = checkpoint_state.generate_checkpoint_state_proto(directory, path, self.last_checkpoints)
        if expired:
            checkpoint_state.sync_checkpoint(path, meta_graph_suffix)
        checkpoint_state.write_state(directory, state, latest_filename, self._save_relative_paths, sync=bool(expired))
        for old, saved_at in expired:
            if saved_at > self._next_checkpoint_time:
                self._next_checkpoint_time += self.saver_def.keep_checkpoint_every_n_hours * 3600
                continue
            try:
                checkpoint_state.remove_checkpoint(old, self.saver_def.version, meta_graph_suffix)
            except errors.OpError as error:
                _log.warning("An old checkpoint could not be deleted: %s", error)

    def _path_for(self, sess: Any, save_path: Any, global_step: Any, latest_filename: str) -> str:
        path = to_local_path(save_path)
        if os.path.dirname(latest_filename):
            raise ValueError(f"latest_filename is a name without a directory, unlike '{latest_filename}'")
        if global_step is None:
            if os.path.basename(path) == latest_filename and not self._sharded:
                raise ValueError(f"'{path}' can't be both a checkpoint and the file that lists the checkpoints")
            return path
        step = int(global_step if isinstance(global_step, numbers.Integral) else sess.run(global_step))
        return f"{path}-{step:08d}" if self._pad_step_number else f"{path}-{step}"

    def save(
        self,
        sess: Any,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> str | None:
        """Write a checkpoint, and return its prefix."""
        if not self._is_built:
            raise RuntimeError("This Saver was made with defer_build: call build() before save()")
        if self._eager_session:
            sess, write_meta_graph = self._eager_session, False
            global_step = None if global_step is None else int(global_step)
        if not (hasattr(sess, "run") and hasattr(sess, "graph")):
            raise TypeError(f"sess must be a Session, not {sess!r}")
        latest_filename = latest_filename or "checkpoint"
        path = self._path_for(sess, save_path, global_step, latest_filename)
        if not self._is_empty:
            feed = {self.saver_def.filename_tensor_name: os.fsencode(path)}
            path = os.fsdecode(sess.run(self.saver_def.save_tensor_name, feed))
        try:
            # Before the state file, so that the checkpoint it names is complete.
            if write_meta_graph:
                with sess.graph.as_default():
                    name = checkpoint_state.meta_graph_filename(path, meta_graph_suffix)
                    self.export_meta_graph(
                        name, strip_default_attrs=strip_default_attrs, save_debug_info=save_debug_info
                    )
        finally:
            if write_state and not self._is_empty:
                self._record(path, latest_filename, meta_graph_suffix)
        return None if self._is_empty else path

    def restore(self, sess: Any, save_path: Any) -> None:
        """Set the variables from a checkpoint. If that fails, none is changed."""
        if self._is_empty:
            return
        if save_path is None:
            raise ValueError("save_path is None: tf.train.latest_checkpoint gives that when it finds nothing")
        path = os.fsdecode(save_path)
        if not checkpoint_state.checkpoint_exists(path):
            raise ValueError(f"The passed save_path is not a valid checkpoint: {missing_checkpoint_message(path)}")
        _log.info("Restoring parameters from %s", path)
        run_restore(self._eager_session or sess, self.saver_def, path)

    def export_meta_graph(
        self,
        filename: Any = None,
        collection_list: Any = None,
        as_text: bool = False,
        export_scope: str | None = None,
        clear_devices: bool = False,
        clear_extraneous_savers: bool = False,
        strip_default_attrs: bool = False,
        save_debug_info: bool = False,
    ) -> Any:
        """Return the default graph and this Saver as a MetaGraphDef, and write it if `filename` is given."""
        return export_meta_graph(
            filename,
            saver_def=self.saver_def,
            collection_list=collection_list,
            as_text=as_text,
            export_scope=export_scope,
            clear_devices=clear_devices,
            clear_extraneous_savers=clear_extraneous_savers,
            strip_default_attrs=strip_default_attrs,
            save_debug_info=save_debug_info,
        )
