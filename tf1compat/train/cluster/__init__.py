"""`tf.train` names for clusters."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.formats.messages import ClusterDef, JobDef, ServerDef
    from tf1compat.train.cluster.device_setting import replica_device_setter
    from tf1compat.train.cluster.servers import Server
    from tf1compat.train.cluster.specs import ClusterSpec
    from tf1compat.train.cluster.synchronous import SyncReplicasOptimizer

__getattr__, __dir__ = lazy(__name__)
