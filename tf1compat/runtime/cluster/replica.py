"""One process's part in a cluster: following the journal, taking turns, and waiting for the others' gradients."""

import atexit
import contextlib
import logging
import math
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.runtime import policy
from tf1compat.runtime.cluster.coordination import Store, get_timeout
from tf1compat.runtime.cluster.journal import Journal, Outdated, PendingEntry, PrivateJournal
from tf1compat.runtime.cluster.messages import Message
from tf1compat.runtime.cluster.replicated_state import ReplicatedState
from tf1compat.runtime.cluster.variables import ServerState
from tf1compat.runtime.state import RunContext

_TURN = 2.0  # seconds that an asynchronous worker waits for another's update before it goes on without
_log = logging.getLogger("tensorflow")


class Replica:
    """Keeps `server_state` equal to that of the other tasks. `host` is the journal's address, if there are any."""

    def __init__(self, server_state: ServerState, host: str | None, rank: int, workers: Sequence[str]) -> None:
        self._server_state, self._host, self._rank, self._workers = server_state, host, rank, workers
        self._author = uuid.uuid4().hex
        self._state = ReplicatedState(server_state, self._author)
        self._lock, self._connecting = threading.RLock(), threading.Lock()
        self._journal: Any = None if host else PrivateJournal()
        self._next: Message | None = None  # an entry that has been read but not applied
        self._start_limit = math.inf
        self._variable_bytes = 0
        self._round_ends = 0.0
        self._awaited = False  # others may be waiting for this worker's next step

    def store(self, run: RunContext) -> Store:
        """Return the connection to the journal's task, waiting for that to start."""
        with self._connecting:
            if self._journal is None:
                self._journal = Journal(Store(str(self._host), run.check_alive, self._start_limit))
                atexit.register(self.leave)  # after the store's own handler, and so run before it
                self._rewind()
            return self._journal.store

    @contextlib.contextmanager
    def _connected(self, run: RunContext) -> Iterator[None]:
        with self._lock:
            try:
                if self._journal is None:
                    self.store(run)
                yield
            except errors.UnavailableError:
                # As in TF, the variables go with their server, and the chief restores them when it is back.
                self._journal, self._next, self._start_limit, self._awaited = None, None, get_timeout(), False
                self._state.load(None)
                raise

    def _rewind(self) -> None:
        self._next = None
        self._state.load(self._journal.rewind())

    def _apply(self, entry: Message) -> None:
        self._state.apply(entry, self._journal.position)
        self._journal.advance(entry)

    def _follow(self, wait: bool, unless: Callable[[Message], bool] = lambda _: False) -> bool:
        """Apply the next entry, and tell whether there was one."""
        try:
            entry = self._next = self._next or self._journal.peek(wait)
        except Outdated:
            self._rewind()
            return True
        if entry is None or unless(entry):
            return False
        self._next = None
        self._apply(entry)
        return True

    def _follow_until(self, done: Callable[[], bool], run: RunContext, limit: float, renewed: bool = False) -> bool:
        """Apply entries until `done`, or return False after `limit` seconds: in all, or if `renewed`, of silence."""
        deadline = time.monotonic() + limit
        while not done():
            run.check_alive()
            if self._follow(wait=True):
                deadline = time.monotonic() + limit if renewed else deadline
            if time.monotonic() > deadline:
                return done()
        return True

    def refresh(self, run: RunContext) -> int:
        """Apply what the others have written, and return the position in the journal."""
        # A thread that has the lock is following the journal already.
        if self._lock.acquire(blocking=False):
            try:
                with self._connected(run):
                    while self._follow(wait=False, unless=self._opens_next_round):
                        pass
            finally:
                self._lock.release()
        return self._journal.position if self._journal else 0

    def _opens_next_round(self, entry: Message) -> bool:
        """All workers start a round from the same values. The entry's author is still waiting, so can't tell."""
        last = self._state.progress.rounds.get(str(self._rank), -2)
        is_next = entry.fields.get("round") == last + 1 and entry.fields["rank"] < self._rank
        return is_next and time.monotonic() < self._round_ends

    def _ends_segment(self) -> bool:
        if policy.should_snapshot(self._journal.size, self._variable_bytes):
            self._variable_bytes = sum(value.nbytes for value in self._server_state.get_shared_arrays().values())
        return policy.should_snapshot(self._journal.size, self._variable_bytes)

    def _offer(self, draft: PendingEntry) -> bool:
        """Try to write the next entry. If another has, apply that one instead."""
        fields, written = draft.message.fields, self._state.progress.written.get(self._author, 0)
        fields.update(author=self._author, rank=self._rank, closes=fields["kind"] != "hold" and self._ends_segment())
        try:
            won = self._next is None and self._journal.offer(draft)
        except Outdated:
            self._rewind()
            return self._state.progress.written.get(self._author, 0) > written
        if not won:
            self._follow(wait=False)
            return False
        self._apply(draft.message)
        if fields["closes"]:
            self._journal.write_snapshot(self._state.snapshot())
        return True

    def _write(
        self, run: RunContext, kind: str, arrays: Sequence[Any] = (), in_turn: bool = False, **fields: Any
    ) -> None:
        draft, ledger = PendingEntry(Message({"kind": kind, **fields}, arrays)), self._state
        ledger.failure = None
        deadline = time.monotonic() + _TURN
        while True:
            if in_turn:
                self._follow_until(lambda: not self._due(self._next_round(), True), run, deadline - time.monotonic())
            self._follow_until(lambda: ledger.progress.holder in (None, self._author), run, get_timeout(), renewed=True)
            if in_turn:
                draft.message.fields["round"] = self._next_round()
            if self._offer(draft):
                return

    def _next_round(self) -> int:
        number, rank = self._state.progress.turn
        return number + (rank >= self._rank)

    def _due(self, number: int, before_me: bool = False) -> bool:
        """Tell whether a worker that took part in the round before has its turn in this one still to come."""
        progress = self._state.progress
        ranks = [int(rank) for rank, last in progress.rounds.items() if last == number - 1]
        return any([number, rank] > progress.turn for rank in ranks if rank < self._rank or not before_me)

    def _raise_failure(self) -> None:
        if self._state.failure:
            raise self._state.failure

    def update(self, run: RunContext, arrays: Sequence[Any], in_turn: bool) -> None:
        """Have all tasks apply a serialized update. A training step takes its turn, and waits for the round's end."""
        with self._connected(run):
            self._write(run, "update", arrays, in_turn)
            self._raise_failure()
            if in_turn:
                self._awaited, number = True, self._state.progress.turn[0]
                self._follow_until(lambda: not self._due(number), run, _TURN)
                self._round_ends = time.monotonic() + _TURN / 2

    def contribute(self, run: RunContext, arrays: Sequence[Any], total: int, **fields: Any) -> None:
        """Hand in gradients, and wait for the step that averages them, unless it needs more from this worker."""

        def given() -> list[int]:
            return [entry.fields["rank"] for entry in self._state.gathered(fields["optimizer"])]

        def released() -> bool:
            present = min(total, len(self._workers) - len(self._state.progress.absent))
            return given().count(self._rank) < math.ceil(fields["required"] / max(present, 1))

        with self._connected(run):
            self._write(run, "gradients", arrays, **fields)
            self._awaited = True
            if not self._follow_until(released, run, get_timeout()):
                silent = [rank for rank in range(len(self._workers)) if rank not in given()]
                names = ", ".join(self._workers[rank] for rank in silent)
                _log.warning("No gradients from %s in %g seconds: the other workers take over.", names, get_timeout())
                self._write(run, "absent", ranks=silent)
            self._raise_failure()

    @contextlib.contextmanager
    def alone(self, run: RunContext, names: Sequence[str]) -> Iterator[None]:
        """Keep all others from writing while a block changes these variables here, and then send their values."""
        ended = threading.Event()

        def renew() -> None:
            with contextlib.suppress(errors.UnavailableError):
                while not ended.wait(get_timeout() / 4) and self._offer(PendingEntry(Message({"kind": "hold"}))):
                    pass

        with self._connected(run):
            self._write(run, "hold")
            renewing = threading.Thread(target=renew, daemon=True)
            renewing.start()
            try:
                yield
            finally:
                ended.set()
                renewing.join()
                with self._server_state.variables.lock:
                    values = {
                        n: np.array(v) for n in names if (v := self._server_state.named_arrays.get(n)) is not None
                    }
                draft = PendingEntry(Message({"kind": "values", "names": list(values)}, list(values.values())))
                if not (self._state.progress.holder == self._author and self._offer(draft)):
                    self._rewind()
                    message = (
                        f"Task {self._rank} lost the write lease after {get_timeout():g} s; its update was discarded."
                    )
                    raise errors.AbortedError(None, None, message)

    def reset(self, run: RunContext, containers: Sequence[str]) -> None:
        """Have all tasks forget the variables in these containers."""
        with self._connected(run):
            self._write(run, "reset", containers=list(containers))

    def leave(self) -> None:
        """Tell the others not to wait for this worker. If that fails, they find out by its silence."""
        if self._awaited and self._lock.acquire(timeout=_TURN):
            try:
                run, self._awaited = RunContext(self._server_state, int(_TURN * 1000)), False
                if self._journal and self._rank < len(self._workers):
                    with contextlib.suppress(errors.OpError), self._connected(run):
                        self._write(run, "absent", ranks=[self._rank])
            finally:
                self._lock.release()
