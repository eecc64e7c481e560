"""The nodes that mark where a synchronous optimizer's update starts and ends. A server's sessions replace them."""

from tf1compat.graph import errors
from tf1compat.graph.registry import NO_GRADIENT, kernel
from tf1compat.kernels.backend import Array, Namespace

_MARKER = {"host_only": True, "stateful": True, "pullback": NO_GRADIENT}


@kernel(
    "ReplicaGradients", infer_shape=lambda node: list(node.shapes), ignored_attributes=("parts", "total"), **_MARKER
)
def replica_gradients(xp: Namespace, *gradients: Array, required: int) -> list[Array]:
    message = (
        f"SyncReplicasOptimizer averages {required} replicas' gradients, which needs a session on a server: "
        "pass the target of a tf.train.Server to the session."
    )
    raise errors.FailedPreconditionError(None, None, message)


@kernel("ReplicaUpdate", **_MARKER)
def replica_update(xp: Namespace) -> tuple[()]:
    return ()
