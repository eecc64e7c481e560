"""The key-value store of `jax.distributed`'s coordination service, which carries all that tasks exchange.

`jax.distributed.initialize` fixes the membership, and aborts every process when one dies. So we make its service
and client ourselves, and a client signs off as soon as it has registered: the store goes on answering it.
"""

import atexit
import contextlib
import importlib
import logging
import math
import os
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from tf1compat.graph import errors

POLL = 0.25  # seconds between looks at anything that may end a wait
_REMINDER = 10.0
_NEVER = 1 << 24  # seconds
_log = logging.getLogger("tensorflow")


def get_timeout() -> float:
    """Return the seconds after which a silent task counts as gone."""
    return float(os.environ.get("TF1COMPAT_CLUSTER_PATIENCE", 45))


def _bindings() -> Any:
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")  # or each connection is logged
    return importlib.import_module("jaxlib._jax")


def _host_and_port(address: str) -> tuple[str, int]:
    host, _, port = address.rpartition(":")
    if not (host and port.isdecimal() and int(port) < 1 << 16):
        raise errors.InvalidArgumentError(None, None, f"A task's address must be HOST:PORT, and '{address}' is not.")
    return host.strip("[]"), int(port)


def serve(address: str) -> tuple[Any, str]:
    """Listen on this address and no other. Return the service, and the address with a port of 0 filled in."""
    host, port = _host_and_port(address)
    try:
        # gRPC would silently share a port that is taken, and crash on a foreign address.
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as trial:
            address = f"{address.rpartition(':')[0]}:{trial.getsockname()[1]}"
    except OSError as error:
        raise errors.UnknownError(None, None, f"Could not start a server on {address}: {error.strerror}.") from None
    return _bindings().get_distributed_runtime_service(address, 1, heartbeat_timeout=_NEVER, recoverable=True), address


def _await_listener(address: str, limit: float, check_alive: Callable[[], None]) -> None:
    started = reminded = time.monotonic()
    while True:
        with contextlib.suppress(OSError), socket.create_connection(_host_and_port(address), timeout=2):
            return
        check_alive()
        if time.monotonic() - started > limit:
            # Monitored sessions would retry an UnavailableError for ever.
            message = f"The task at {address} has not come back in {limit:g} seconds. Restart the cluster."
            raise errors.DeadlineExceededError(None, None, message)
        if time.monotonic() - reminded > _REMINDER:
            reminded = time.monotonic()
            _log.warning("Still waiting for the task at %s to start.", address)
        time.sleep(POLL)


class Store:
    """A connection to one task's store. Once that task is lost, every call raises UnavailableError."""

    def __init__(self, address: str, check_alive: Callable[[], None] = lambda: None, limit: float = math.inf) -> None:
        """Wait up to `limit` seconds for the task to listen."""
        self.address, self._lost = address, threading.Event()
        connect = _bindings().get_distributed_runtime_client
        _await_listener(address, limit, check_alive)
        self._client = connect(
            address, 0, heartbeat_timeout=_NEVER, shutdown_on_destruction=False, use_compression=False
        )
        self._client.connect()
        with contextlib.suppress(RuntimeError):  # Another client has registered since, which signs this one off too.
            self._client.shutdown()
        self._watcher = threading.Thread(target=self._watch, name="cluster watcher", daemon=True)
        self._watcher.start()
        atexit.register(self.close)

    def _watch(self) -> None:
        # JAX aborts a process that calls a restarted service, so an idle one too must notice the gap.
        with contextlib.suppress(errors.UnavailableError):
            while not self._lost.wait(POLL):
                self.get("watched")

    def close(self) -> None:
        """Make no more calls."""
        self._lost.set()
        self._watcher.join()
        atexit.unregister(self.close)

    def _call(self, method: str, *arguments: Any, refusal: str | None = None) -> Any:
        """Return a call's result, or False if it fails with the status `refusal`."""
        outcome: list[Any] = []

        def call() -> None:
            try:
                outcome.append(getattr(self._client, method)(*arguments))
            except RuntimeError as error:
                outcome.append(False if refusal and str(error).startswith(refusal) else error)

        if not self._lost.is_set():
            # The calls have no time limit of their own, and a machine that loses power never answers.
            thread = threading.Thread(target=call, daemon=True)
            thread.start()
            thread.join(max(get_timeout(), _REMINDER))
            if outcome and not isinstance(outcome[0], RuntimeError):
                return outcome[0]
        self._lost.set()
        cause = str(outcome[0]).partition("\n")[0] if outcome else "no answer"
        message = f"Lost the task at {self.address}, which keeps the cluster's variables ({cause})."
        raise errors.UnavailableError(None, None, message)

    def get(self, key: str, wait: bool = False) -> bytes | None:
        """Return a key's value, or None if it has none now, or with `wait`, within a moment."""
        started = time.monotonic()
        # A client that has signed off may not block on a key, so it asks again, less and less often.
        while not (value := self._call("key_value_try_get_bytes", key, refusal="NOT_FOUND")):
            waited = time.monotonic() - started
            if not wait or waited > POLL:
                return None
            time.sleep(waited / 5)
        return value

    def set_if_absent(self, key: str, value: bytes) -> bool:
        """Set a key unless someone has, and tell whether this call did."""
        return self._call("key_value_set_bytes", key, value, refusal="ALREADY_EXISTS") is not False

    def add(self, key: str, amount: int) -> int:
        """Add to a counter, and return the sum."""
        return self._call("key_value_increment", key, amount)

    def list_keys(self, prefix: str) -> dict[str, bytes]:
        """Return the values in a folder, by the last part of their keys."""
        return {key.rpartition("/")[2]: value for key, value in self._call("key_value_dir_get_bytes", prefix)}

    def delete(self, key: str) -> None:
        """Delete a key, or a folder."""
        self._call("key_value_delete", key)
