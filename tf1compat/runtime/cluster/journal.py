"""One sequence of entries that all tasks read in the same order, kept in a store.

An entry's place is won by being first to set its key. The journal comes in segments, each of which starts from a
snapshot. All but the last two are soon deleted, and a reader that is further behind starts from the last snapshot.
"""

import time
import uuid
from typing import Any

from tf1compat.runtime import policy
from tf1compat.runtime.cluster.coordination import Store
from tf1compat.runtime.cluster.messages import Message, join, pack_arrays, split, unpack_arrays

_PART = 1 << 24
_ENTRY_OVERHEAD = 1 << 10
_LEASE = 0.5  # seconds for which a segment is sure to stay after a later snapshot has appeared


class Outdated(Exception):
    """The reader's segment has been deleted."""


class PendingEntry:
    """A message on its way into the journal."""

    def __init__(self, message: Message) -> None:
        self.message = message
        self.body: bytes | None = None
        self.parts: dict[int, list[str]] = {}  # the keys of its body, by the segment that it was sent to


class Journal:
    """One task's place in the journal."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.segment = self.position = 0
        self.size = 0  # of the segment up to here, in bytes
        self._first_seen: dict[int, float] = {}  # by snapshot
        self._kept_until = 0.0

    def _key(self) -> str:
        return f"journal/{self.segment}/{self.position}"

    def _wrap(self, draft: PendingEntry) -> bytes:
        if draft.body is None:
            draft.body = pack_arrays(draft.message.arrays)
        body, fields = draft.body, draft.message.fields
        fields["size"] = len(body)
        if policy.should_inline_entry(len(body)):
            return join(fields, body)
        if self.segment not in draft.parts:
            starts, name = range(0, len(body), _PART), f"journal/{self.segment}/{uuid.uuid4().hex}"
            draft.parts[self.segment] = keys = [f"{name}/{start}" for start in starts]
            for key, start in zip(keys, starts):
                self.store.set_if_absent(key, body[start : start + _PART])
        return join(fields | {"body": draft.parts[self.segment]}, b"")

    def _unwrap(self, data: bytes) -> Message:
        fields, body = split(data)
        parts: list[Any] = [self.store.get(key) for key in fields.pop("body", ())]
        if None in parts:
            raise Outdated
        return Message(fields, unpack_arrays(body or b"".join(parts)))

    def _snapshots(self) -> list[int]:
        listed = sorted(map(int, self.store.list_keys("snapshots")))
        self._first_seen = {segment: self._first_seen.get(segment, time.monotonic()) for segment in listed}
        return [0, *listed]

    def _check_kept(self) -> None:
        if (now := time.monotonic()) >= self._kept_until:
            newest = self._snapshots()[-1]
            if self.segment < newest - 1:
                raise Outdated
            self._kept_until = now + _LEASE * (self.segment >= newest)

    def peek(self, wait: bool) -> Message | None:
        """Return the next entry, or None if there is none yet."""
        data = self.store.get(self._key(), wait)
        # A key in a deleted segment may have been set again, by a writer that was about to find itself outdated.
        self._check_kept()
        return None if data is None else self._unwrap(data)

    def offer(self, draft: PendingEntry) -> bool:
        """Make this the next entry, unless another is."""
        won = self.store.set_if_absent(self._key(), self._wrap(draft))
        try:
            self._check_kept()
        except Outdated:
            self.store.delete(f"journal/{self.segment}")
            raise
        return won

    def advance(self, entry: Message) -> None:
        """Move past the next entry."""
        self.position += 1
        self.size += entry.fields["size"] + _ENTRY_OVERHEAD
        if entry.fields["closes"]:
            self.segment, self.size = self.segment + 1, 0

    def write_snapshot(self, state: Message) -> None:
        """Store what the present segment starts from, and delete the segments before the previous one."""
        state.fields["position"] = self.position
        self.store.set_if_absent(f"journal/{self.segment}/snapshot", self._wrap(PendingEntry(state)))
        self.store.set_if_absent(f"snapshots/{self.segment}", b"ready")
        oldest = self._snapshots()[1]
        settled = [segment for segment, seen in self._first_seen.items() if time.monotonic() - seen >= 2 * _LEASE]
        for segment in range(oldest - 1, min(self.segment - 1, max(settled, default=0))):
            self.store.delete(f"journal/{segment}")
            self.store.delete(f"snapshots/{segment}")

    def rewind(self) -> Message | None:
        """Go to the last snapshot and return it, or to the very start."""
        while True:
            self.segment, self.position, self.size = self._snapshots()[-1], 0, 0
            if not self.segment:
                return None
            try:
                if data := self.store.get(f"journal/{self.segment}/snapshot"):
                    state = self._unwrap(data)
                    self.position = state.fields["position"]
                    return state
            except Outdated:
                continue


class PrivateJournal(Journal):
    """The journal of a server that no other process can reach: it has nobody to tell."""

    def __init__(self) -> None:
        self.segment = self.position = self.size = 0

    def peek(self, wait: bool) -> None:
        return None

    def offer(self, draft: PendingEntry) -> bool:
        return True

    def advance(self, entry: Message) -> None:
        self.position += 1

    def rewind(self) -> None:
        return None
