"""What the journal's entries mean. Every task that has applied the same entries is in the same state."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tf1compat.graph import errors
from tf1compat.runtime.cluster.messages import Message
from tf1compat.runtime.cluster.updates import create_replayer
from tf1compat.runtime.cluster.variables import ServerState, container_of


@dataclasses.dataclass
class Progress:
    """All but the arrays. A rank is a task's number; an author is one process, so a restarted task is a new one."""

    turn: list[int] = dataclasses.field(default_factory=lambda: [0, 0])  # the round and rank of the last turn taken
    rounds: dict[str, int] = dataclasses.field(default_factory=dict)  # by rank: the last round that it took part in
    holder: str | None = None  # the author who alone may write the next entry
    absent: list[int] = dataclasses.field(default_factory=list)  # ranks whose gradients nobody waits for
    averaged_at: dict[str, int] = dataclasses.field(default_factory=dict)  # by optimizer: its last step's position
    written: dict[str, int] = dataclasses.field(default_factory=dict)  # by author: how many entries


def _average_gradients(parts: str, contributions: Sequence[Sequence[np.ndarray]]) -> Iterator[np.ndarray]:
    """`parts` has a letter for each array: a dense gradient, or the values, indices or shape of a sparse one."""
    columns = list(zip(*contributions))
    for position, (part, arrays) in enumerate(zip(parts, columns)):
        if part == "d":
            yield np.asarray(sum(arrays[1:], arrays[0]) / len(arrays))
        elif part == "v":  # TF divides each row by the number of gradients that hold it.
            values, indices = np.concatenate(arrays), columns[position + 1]
            rows, counts = np.unique(np.concatenate([np.unique(item) for item in indices]), return_counts=True)
            divisors = counts[np.searchsorted(rows, np.concatenate(indices))].astype(values.dtype)
            yield values / divisors.reshape(-1, *[1] * (values.ndim - 1))
        else:
            yield arrays[0] if part == "s" else np.concatenate(arrays)


class ReplicatedState:
    """A replica of the shared variables, the gradients that wait to be averaged, and whose turn it is."""

    def __init__(self, server_state: ServerState, author: str) -> None:
        self._server_state, self._author, self._replay = server_state, author, create_replayer(server_state)
        self.progress = Progress()
        self.waiting: list[Message] = []
        self.failure: errors.OpError | None = None  # of an update that this author had a part in

    def apply(self, entry: Message, position: int) -> None:
        """Act on the entry at a position."""
        author, progress = entry.fields["author"], self.progress
        progress.written[author] = progress.written.get(author, 0) + 1
        progress.holder = author if entry.fields["kind"] == "hold" else None
        if "round" in entry.fields:
            progress.turn = [entry.fields["round"], entry.fields["rank"]]
            progress.rounds[str(entry.fields["rank"])] = entry.fields["round"]
        match entry.fields["kind"]:
            case "update":
                self._update(entry.arrays, [entry])
            case "gradients":
                self._gather(entry, position)
            case "values":
                self._server_state.replace_arrays(lambda _: False, dict(zip(entry.fields["names"], entry.arrays)))
            case "reset":
                self._server_state.replace_arrays(lambda name: container_of(name) in entry.fields["containers"], {})
            case "absent":
                progress.absent = sorted({*progress.absent, *entry.fields["ranks"]})
                for rank in entry.fields["ranks"]:
                    progress.rounds.pop(str(rank), None)

    def _update(self, arrays: Sequence[Any], sources: Sequence[Message]) -> None:
        """Apply a serialized update, which is the last array. If it fails, it fails in every task alike."""
        try:
            self._replay(arrays[-1].tobytes(), arrays[:-1])
        except errors.OpError as error:
            if any(source.fields["author"] == self._author for source in sources):
                self.failure = error

    def gathered(self, optimizer: str) -> list[Message]:
        """Return the gradients that an optimizer has for its next step."""
        return [entry for entry in self.waiting if entry.fields["optimizer"] == optimizer]

    def _gather(self, entry: Message, position: int) -> None:
        fields, progress = entry.fields, self.progress
        optimizer, parts = fields["optimizer"], fields["parts"]
        progress.absent = [rank for rank in progress.absent if rank != fields["rank"]]
        if fields["based_on"] <= progress.averaged_at.get(optimizer, -1):
            return  # They are stale, and TF drops those too.
        self.waiting.append(entry)
        batch = sorted(self.gathered(optimizer), key=lambda other: other.fields["rank"])
        if len(batch) >= fields["required"]:
            self.waiting = [other for other in self.waiting if other.fields["optimizer"] != optimizer]
            progress.averaged_at[optimizer] = position
            mean = _average_gradients(parts, [other.arrays for other in batch])
            self._update([*mean, *batch[0].arrays[len(parts) :]], batch)

    def snapshot(self) -> Message:
        """Return the whole state."""
        with self._server_state.variables.lock:
            variables = {name: np.array(value) for name, value in self._server_state.get_shared_arrays().items()}
        fields = {
            "progress": dataclasses.asdict(self.progress),
            "names": list(variables),
            "waiting": [[entry.fields, len(entry.arrays)] for entry in self.waiting],
        }
        return Message(fields, [*variables.values(), *(array for entry in self.waiting for array in entry.arrays)])

    def load(self, snapshot: Message | None) -> None:
        """Take the state in a snapshot, or that of a new cluster."""
        fields, listed = snapshot or Message({"progress": {}, "names": [], "waiting": []})
        arrays = iter(listed)
        self.progress = Progress(**fields["progress"])
        self._server_state.replace_arrays(self._server_state.is_shared, dict(zip(fields["names"], arrays)))
        self.waiting = [Message(entry, [next(arrays) for _ in range(count)]) for entry, count in fields["waiting"]]
