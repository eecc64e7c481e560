"""`tf.train` names for monitored sessions, hooks and the supervisor."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.train.loops.control_hooks import (
        FeedFnHook,
        FinalOpsHook,
        GlobalStepWaiterHook,
        NanLossDuringTrainingError,
        NanTensorHook,
        StopAtStepHook,
    )
    from tf1compat.train.loops.hook_protocol import SessionRunArgs, SessionRunContext, SessionRunHook, SessionRunValues
    from tf1compat.train.loops.monitored import MonitoredSession, MonitoredTrainingSession, SingularMonitoredSession
    from tf1compat.train.loops.periodic_hooks import (
        CheckpointSaverHook,
        CheckpointSaverListener,
        LoggingTensorHook,
        ProfilerHook,
        SecondOrStepTimer,
        StepCounterHook,
        SummarySaverHook,
    )
    from tf1compat.train.loops.scaffolding import ChiefSessionCreator, Scaffold, SessionCreator, WorkerSessionCreator
    from tf1compat.train.loops.session_manager import SessionManager
    from tf1compat.train.loops.supervisor import Supervisor, basic_train_loop
    from tf1compat.train.loops.warm_starting import VocabInfo, warm_start

__getattr__, __dir__ = lazy(__name__)
