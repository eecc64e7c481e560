"""`tf.Session` and `tf.InteractiveSession`."""

import contextlib
import time
import weakref
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

from tf1compat.graph.defaults import get_symbolic_graph
from tf1compat.graph.graphs import Graph, defaults, push_default
from tf1compat.runtime import feeds, policy, process, statistics
from tf1compat.runtime.devices import SessionConfig
from tf1compat.runtime.execution.profile import BoundedCache
from tf1compat.runtime.fetches import Fetches, fetch_key
from tf1compat.runtime.plan import Plan, create_plan
from tf1compat.runtime.state import RunContext, SessionState

_NO_FEEDS: dict[object, object] = {}


class _Call:
    """One fetch structure with one sequence of feed_dict keys. Several of these may share a plan."""

    def __init__(
        self, graph: Graph, fetches: object, keys: Sequence[object], plans: BoundedCache[Hashable, Plan]
    ) -> None:
        self._feeds = [feeds.Feed(graph, key) for key in keys]
        parsed = Fetches(graph, fetches)
        self._assemble = parsed.assemble
        self._plan_key = tuple(parsed.tensors), tuple(parsed.targets), tuple(feed.tensor for feed in self._feeds)
        self._plans = plans
        self._plan: Plan | None = None

    def __call__(self, values: Iterable[object], run: RunContext) -> Any:
        arrays = [feed(value) for feed, value in zip(self._feeds, values)]
        plan = self._plan or self._find_plan(run.state)
        plan.statistics.runs += 1
        if statistics.watched is None:
            return self._assemble(plan.run(arrays, run))
        start_time = time.perf_counter()
        try:
            return self._assemble(plan.run(arrays, run))
        finally:
            plan.statistics.seconds += time.perf_counter() - start_time

    def _find_plan(self, state: SessionState) -> Plan:
        key = self._plan_key
        self._plan = self._plans.get(key) or self._plans.add(
            key, create_plan(*key, state.devices, session_passes=[state.split_shared_updates])
        )
        return self._plan

    def get_run_count(self) -> int:
        return self._plan.statistics.runs if self._plan else 0


def _create_state(target: str, config: SessionConfig | None) -> SessionState:
    if not target:
        return SessionState(config)
    from tf1compat.runtime.cluster.session_state import ClusterSessionState

    return ClusterSessionState(target, config)


def _text(value: str | bytes) -> str:
    return value.decode() if isinstance(value, bytes) else value


class Session:
    """Runs parts of a graph, and holds the values of its variables."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        if graph is not None and not isinstance(graph, Graph):
            raise TypeError(f"graph must be a tf.Graph, but got {type(graph)}")
        if not isinstance(target, str | bytes | None):
            raise TypeError(f"target must be a string, but got {type(target)}. Did you mean `config=` or `graph=`?")
        if config is not None and type(config).__name__ != "ConfigProto":
            raise TypeError(f"config must be a tf.ConfigProto, but got {type(config)}")
        self._graph = get_symbolic_graph() if graph is None else graph
        self._target, self._config = _text(target or ""), config
        self._state = _create_state(self._target, config)
        self._timeout = config.operation_timeout_in_ms if config else 0
        self._reset_caches()
        self._entered: list[contextlib.ExitStack] = []
        process.register_session()
        self._unregister = weakref.finalize(self, process.unregister_session)
        self._unregister.atexit = False

    def _reset_caches(self) -> None:
        max_size = policy.THRESHOLDS.max_cached_plans
        self._calls: BoundedCache[Hashable, _Call] = BoundedCache(max_size, _Call.get_run_count)
        self._plans: BoundedCache[Hashable, Plan] = BoundedCache(max_size, lambda plan: plan.statistics.runs)
        self._edits = self._graph.edits

    @property
    def graph(self) -> Graph:
        return self._graph

    @property
    def graph_def(self) -> Any:
        return self._graph.as_graph_def(add_shapes=bool(self._config and self._config.graph_options.infer_shapes))

    @property
    def sess_str(self) -> str:
        return self._target

    @property
    def _closed(self) -> bool:
        return self._state.closed

    def run(self, fetches: Any, feed_dict: Any = None, options: Any = None, run_metadata: Any = None) -> Any:
        """Compute `fetches`, with the tensors in `feed_dict` replaced by its values."""
        state = self._state
        if state.closed:
            raise RuntimeError("Attempted to use a closed Session.")
        if self._edits != self._graph.edits:
            self._reset_caches()
        feed_dict = _NO_FEEDS if feed_dict is None else feed_dict
        try:
            key = fetch_key(fetches), *feed_dict.keys()
            call = self._calls.get(key)
        except TypeError:
            Fetches(self._graph, fetches)  # raises, naming what cannot be fetched
            raise
        if call is None:
            if any(map(feeds.is_nested_key, feed_dict)):
                return Session.run(self, fetches, dict(feeds.expand(feed_dict.items())), options)
            if not self._graph.version:
                raise RuntimeError("The Session graph is empty. Add operations to the graph before calling run().")
            call = self._calls.add(key, _Call(self._graph, fetches, list(feed_dict), self._plans))
        return call(feed_dict.values(), RunContext(state, (options and options.timeout_in_ms) or self._timeout))

    def make_callable(self, fetches: Any, feed_list: Any = None, accept_options: bool = False) -> Callable[..., Any]:
        """Return a function that runs `fetches` with its arguments fed to `feed_list`."""
        if not isinstance(feed_list, list | tuple | None):
            raise TypeError("`feed_list` must be a list or tuple.")
        Fetches(self._graph, fetches)
        keys = list(feed_list or ())

        def call(*values: Any, **options: Any) -> Any:
            if len(values) != len(keys) or (options and not accept_options):
                raise TypeError(f"This callable takes {len(keys)} values, and options only with accept_options=True.")
            return self.run(fetches, dict(zip(keys, values)), **options)

        return call

    def partial_run_setup(self, fetches: Any, feeds: Any = None) -> Any:
        """Return a handle with which `partial_run` computes `fetches` a few at a time, each node at most once."""
        from tf1compat.runtime.partial_run import PartialRun

        return PartialRun(self, fetches, feeds)

    def partial_run(self, handle: Any, fetches: Any, feed_dict: Any = None) -> Any:
        """Feed some more of what `partial_run_setup` was told of, and compute some more."""
        return handle.advance(fetches, feed_dict or {})

    @staticmethod
    def reset(target: str, containers: Any = None, config: Any = None) -> None:
        """Make a cluster forget the variables in `containers`, or in the default one."""
        if target:
            from tf1compat.runtime.cluster.tasks import find

            find(_text(target)).reset([_text(name) for name in containers or ()])

    def list_devices(self) -> list[Any]:
        """Return a DeviceAttributes for each device that this session can use."""
        devices = self._state.devices
        return [device for task in devices.tasks for device in devices.listing(task)]

    def as_default(self) -> contextlib.AbstractContextManager[Session]:
        """Make this the thread's default session for a block."""
        return push_default(defaults.sessions, self)

    def close(self) -> None:
        """Free the variables, and wake the threads that wait on this session's queues."""
        self._state.close()
        self._reset_caches()
        self._unregister()

    def _become_default(self, with_graph: bool) -> None:
        stack = contextlib.ExitStack()
        if with_graph:
            stack.enter_context(self._graph.as_default())
        stack.enter_context(self.as_default())
        self._entered.append(stack)

    def __enter__(self) -> Session:
        self._become_default(with_graph=True)
        return self

    def __exit__(self, *_: Any) -> None:
        self._entered.pop().close()
        self.close()


class InteractiveSession(Session):
    """A session that is the default one from when it is made until it is closed."""

    def __init__(self, target: str = "", graph: Graph | None = None, config: Any = None) -> None:
        super().__init__(target, graph, config)
        self._become_default(with_graph=graph is not None)

    def close(self) -> None:
        """Close the session, which stops being the default."""
        super().close()
        while self._entered:
            self._entered.pop().close()
