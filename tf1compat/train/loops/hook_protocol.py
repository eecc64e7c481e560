"""What a monitored session and its hooks pass to each other."""

from typing import Any, NamedTuple

from tf1compat import ops
from tf1compat.graph.defaults import get_default_graph
from tf1compat.graph.nodes import Tensor
from tf1compat.train.optimizers.training_util import get_global_step

_STEP_READ = "global_step_read_op_cache"


class SessionRunHook:
    """Base class for code that a monitored session calls around its runs."""

    def begin(self) -> None:
        """Prepare, while nodes can still be added to the graph."""

    def after_create_session(self, session: Any, coord: Any) -> None:
        """Prepare a session, which is new or replaces one that failed."""

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        """Return what to add to the coming run, if anything."""
        return None

    def after_run(self, run_context: SessionRunContext, run_values: SessionRunValues) -> None:
        """Take the values that `before_run` asked for."""

    def end(self, session: Any) -> None:
        """Finish, unless the session is closing because of an error."""


class SessionRunArgs(NamedTuple):
    """The arguments of a run, or a hook's additions to them."""

    fetches: Any
    feed_dict: Any = None
    options: Any = None


class SessionRunValues(NamedTuple):
    """What a run gave for one hook."""

    results: Any
    options: Any
    run_metadata: Any


class SessionRunContext:
    """The run in progress: the caller's arguments, and the plain session."""

    def __init__(self, original_args: SessionRunArgs, session: Any) -> None:
        self.original_args, self.session, self.stop_requested = original_args, session, False

    def request_stop(self) -> None:
        """Make `should_stop` true after this run."""
        self.stop_requested = True


def checked_hooks(hooks: Any) -> list[SessionRunHook]:
    """Return a new list of `hooks`, which may be None."""
    hooks = list(hooks or ())
    for hook in hooks:
        if not isinstance(hook, SessionRunHook):
            raise TypeError(f"A hook must be a SessionRunHook, not {hook!r}")
    return hooks


def step_before_run(user: str) -> Tensor:
    """Return a copy of the global step, which has the value from before the update when fetched with one."""
    graph = get_default_graph()
    if not graph.get_collection(_STEP_READ):
        step = get_global_step(graph)
        if step is None:
            raise RuntimeError(f"{user} needs a global step: call tf.train.get_or_create_global_step() first.")
        with graph.name_scope(step.op.name + "/"):
            value = step.initialized_value() if isinstance(step, ops.Variable) else step
            graph.add_to_collection(_STEP_READ, value + 0)
    return graph.get_collection(_STEP_READ)[0]


class StepHook(SessionRunHook):
    """A hook that fetches the global step with every run."""

    def begin(self) -> None:
        self._global_step_tensor = step_before_run(type(self).__name__)

    def before_run(self, run_context: SessionRunContext) -> SessionRunArgs | None:
        return SessionRunArgs(self._global_step_tensor)

    def _step(self, session: Any) -> Any:
        return session.run(self._global_step_tensor)
