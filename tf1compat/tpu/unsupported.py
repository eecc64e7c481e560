"""The TPU functions that need a TPU. Programs import them unconditionally, so only a call raises an error."""

from collections.abc import Callable
from typing import NoReturn


def _make_refusal(name: str) -> Callable[..., NoReturn]:
    def refuse_call(*args: object, **kwargs: object) -> NoReturn:
        raise NotImplementedError(f"tpu.{name} requires a TPU, which tf1compat cannot use: run with use_tpu=False.")

    return refuse_call


all_to_all = _make_refusal("all_to_all")
batch_parallel = _make_refusal("batch_parallel")
collective_permute = _make_refusal("collective_permute")
cross_replica_sum = _make_refusal("cross_replica_sum")
device_assignment = _make_refusal("device_assignment")
DeviceAssignment = _make_refusal("DeviceAssignment")
infeed_dequeue = _make_refusal("infeed_dequeue")
infeed_dequeue_tuple = _make_refusal("infeed_dequeue_tuple")
infeed_enqueue = _make_refusal("infeed_enqueue")
infeed_enqueue_tuple = _make_refusal("infeed_enqueue_tuple")
InfeedQueue = _make_refusal("InfeedQueue")
initialize_system = _make_refusal("initialize_system")
keras_to_tpu_model = _make_refusal("keras_to_tpu_model")
outfeed_dequeue = _make_refusal("outfeed_dequeue")
outfeed_dequeue_tuple = _make_refusal("outfeed_dequeue_tuple")
outfeed_enqueue = _make_refusal("outfeed_enqueue")
outfeed_enqueue_tuple = _make_refusal("outfeed_enqueue_tuple")
replicate = _make_refusal("replicate")
rewrite = _make_refusal("rewrite")
shard = _make_refusal("shard")
shutdown_system = _make_refusal("shutdown_system")
Topology = _make_refusal("Topology")
