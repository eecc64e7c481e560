"""`tf.train.Scaffold`, the nodes that start and save a model, and the session creators that use one."""

import functools
import logging
from collections.abc import Callable
from typing import Any

from tf1compat import ops, summary
from tf1compat.graph.defaults import GraphKeys, add_to_collection, get_collection, get_default_graph
from tf1compat.train.loops.session_manager import SessionManager
from tf1compat.train.saving.saver import Saver

_log = logging.getLogger("tensorflow")


def _uninitialized_globals() -> Any:
    return ops.report_uninitialized_variables(ops.global_variables())


def default_saver() -> Any:
    """Return the graph's Saver, adding one for all variables if it has none."""
    return Scaffold.get_or_default("saver", GraphKeys.SAVERS, lambda: Saver(sharded=True, allow_empty=True))


class Scaffold:
    """The nodes that initialise, check, summarise and save a model. Those left out get defaults in `finalize`."""

    def __init__(
        self,
        init_op: Any = None,
        init_feed_dict: Any = None,
        init_fn: Callable[[Scaffold, Any], Any] | None = None,
        ready_op: Any = None,
        ready_for_local_init_op: Any = None,
        local_init_op: Any = None,
        summary_op: Any = None,
        saver: Any = None,
        copy_from_scaffold: Scaffold | None = None,
    ) -> None:
        if not isinstance(copy_from_scaffold, Scaffold | None):
            raise TypeError(f"copy_from_scaffold must be a Scaffold, not {copy_from_scaffold!r}")

        def given(value: Any, attribute: str) -> Any:
            return getattr(copy_from_scaffold, attribute, None) if value is None else value

        self._init_op = given(init_op, "init_op")
        self._init_feed_dict = given(init_feed_dict, "init_feed_dict")
        self._user_init_fn = given(init_fn, "_user_init_fn")
        self._ready_op = given(ready_op, "ready_op")
        self._ready_for_local_init_op = given(ready_for_local_init_op, "ready_for_local_init_op")
        self._local_init_op = given(local_init_op, "local_init_op")
        self._summary_op = given(summary_op, "summary_op")
        self._saver = given(saver, "saver")
        self._init_fn = functools.partial(self._user_init_fn, self) if self._user_init_fn else None

    init_op = property(lambda self: self._init_op)
    init_feed_dict = property(lambda self: self._init_feed_dict)
    init_fn = property(lambda self: self._init_fn)
    ready_op = property(lambda self: self._ready_op)
    ready_for_local_init_op = property(lambda self: self._ready_for_local_init_op)
    local_init_op = property(lambda self: self._local_init_op)
    summary_op = property(lambda self: self._summary_op)
    saver = property(lambda self: self._saver)

    def finalize(self) -> Scaffold:
        """Add the missing nodes, and then close the default graph to new ones."""
        makers: list[tuple[str, Callable[[], Any]]] = [
            (GraphKeys.INIT_OP, ops.global_variables_initializer),
            (GraphKeys.READY_OP, ops.report_uninitialized_variables),
            (GraphKeys.READY_FOR_LOCAL_INIT_OP, _uninitialized_globals),
            (GraphKeys.LOCAL_INIT_OP, Scaffold.default_local_init_op),
            (GraphKeys.SUMMARY_OP, summary.merge_all),
        ]
        for key, make in makers:
            if getattr(self, key) is None:
                setattr(self, f"_{key}", Scaffold.get_or_default(key, key, make))
        if self._saver is None:
            self._saver = default_saver()
        if isinstance(self._saver, Saver):
            self._saver.build()
        get_default_graph().finalize()
        _log.info("Graph was finalized.")
        return self

    @staticmethod
    def get_or_default(arg_name: str, collection_key: str, default_constructor: Callable[[], Any]) -> Any:
        """Return the one item of a collection, making and adding it if there is none."""
        found = get_collection(collection_key)
        if len(found) > 1:
            raise RuntimeError(f"The collection '{collection_key}' holds several items: pass one as {arg_name}.")
        if found:
            return found[0]
        made = default_constructor()
        if made is not None:
            add_to_collection(collection_key, made)
        return made

    @staticmethod
    def default_local_init_op() -> Any:
        """Make a node that initialises the local variables and the tables."""
        return ops.group(ops.local_variables_initializer(), *get_collection(GraphKeys.TABLE_INITIALIZERS))


class SessionCreator:
    """Base class for what gives a MonitoredSession its sessions."""

    def create_session(self) -> Any:
        """Return a session that is ready to run."""
        raise NotImplementedError(f"{type(self).__name__} must define create_session")


class _ScaffoldedCreator(SessionCreator):
    def __init__(self, scaffold: Scaffold | None, master: str, config: Any) -> None:
        self._scaffold, self._master, self._config = scaffold or Scaffold(), master, config

    def _manager(self) -> SessionManager:
        scaffold = self._scaffold
        scaffold.finalize()
        return SessionManager(scaffold.local_init_op, scaffold.ready_op, scaffold.ready_for_local_init_op)


class ChiefSessionCreator(_ScaffoldedCreator):
    """Makes sessions that restore the variables from a checkpoint, or initialise them."""

    def __init__(
        self,
        scaffold: Scaffold | None = None,
        master: str = "",
        config: Any = None,
        checkpoint_dir: Any = None,
        checkpoint_filename_with_path: Any = None,
    ) -> None:
        super().__init__(scaffold, master, config)
        self._checkpoint_dir, self._checkpoint_filename_with_path = checkpoint_dir, checkpoint_filename_with_path

    def create_session(self) -> Any:
        return self._manager().prepare_session(
            self._master,
            self._scaffold.init_op,
            self._scaffold.saver,
            self._checkpoint_dir,
            self._checkpoint_filename_with_path,
            config=self._config,
            init_feed_dict=self._scaffold.init_feed_dict,
            init_fn=self._scaffold.init_fn,
        )


class WorkerSessionCreator(_ScaffoldedCreator):
    """Makes sessions that wait until the chief has given the variables their values."""

    def __init__(
        self, scaffold: Scaffold | None = None, master: str = "", config: Any = None, max_wait_secs: float = 1800
    ) -> None:
        super().__init__(scaffold, master, config)
        self._max_wait_secs = max_wait_secs

    def create_session(self) -> Any:
        return self._manager().wait_for_session(self._master, self._config, self._max_wait_secs)
