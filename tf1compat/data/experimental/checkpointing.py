"""An iterator's position in a checkpoint."""

from typing import Any

from tf1compat import train
from tf1compat.data.iterators import Iterator, IteratorSaveable
from tf1compat.graph.defaults import get_collection
from tf1compat.train.loops.periodic_hooks import CheckpointSaverHook
from tf1compat.train.saving.saveables import SaveableObject


def make_saveable_from_iterator(iterator: Iterator) -> SaveableObject:
    """Return what lets a Saver keep an iterator's position. Restoring passes over the dataset up to there."""
    return IteratorSaveable(iterator._iterator_resource)


class CheckpointInputPipelineHook(CheckpointSaverHook):
    """Saves the positions of an Estimator's iterators beside its checkpoints, and resumes from them."""

    def __init__(self, estimator: Any) -> None:
        config = estimator.config
        name = f"input_{config.task_type}_{config.task_id}" if config.num_worker_replicas > 1 else "input"
        every = config.save_checkpoints_secs, config.save_checkpoints_steps
        super().__init__(estimator.model_dir, *every, checkpoint_basename=f"{name}.ckpt")
        self._listing = f"checkpoint_{name}"

    def begin(self) -> None:
        handles = [handle for handle in get_collection("iterators") if "FromStringHandle" not in handle.op.type]
        self._saver = train.Saver(list(map(IteratorSaveable, handles)))
        super().begin()

    def after_create_session(self, session: Any, coord: Any) -> None:
        self._resumed = False  # The hook that initialises the iterators may come after this one.
        self._timer.update_last_triggered_step(self._step(session))

    def before_run(self, run_context: Any) -> Any:
        if not self._resumed and (path := train.latest_checkpoint(self._checkpoint_dir, self._listing)):
            self._saver.restore(run_context.session, path)
        self._resumed = True
        return super().before_run(run_context)

    def _save(self, session: Any, step: Any) -> bool:
        self._saver.save(session, self._save_path, step, self._listing, write_meta_graph=False)
        return False
