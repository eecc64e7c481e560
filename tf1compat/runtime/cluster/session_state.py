"""The state of a session whose target is a server."""

from tf1compat.runtime.cluster.queues import open_shared_queues
from tf1compat.runtime.cluster.splitting import split_shared_updates
from tf1compat.runtime.cluster.tasks import find
from tf1compat.runtime.cluster.variables import SharedState
from tf1compat.runtime.devices import SessionConfig
from tf1compat.runtime.ir.program import Program


class ClusterSessionState(SharedState):
    def __init__(self, target: str, config: SessionConfig | None) -> None:
        self._task = task = find(target)
        super().__init__(task.server_state, task.name_of, config or task.config)
        self.devices.join_cluster(task.members, (task.job, task.index))
        task.sessions.add(self)

    def split_shared_updates(self, program: Program) -> Program:
        return split_shared_updates(open_shared_queues(program, self._task), self._task)

    def close(self) -> None:
        super().close()
        self._task.sessions.discard(self)
        if not self._task.sessions:
            self._task.replica.leave()
