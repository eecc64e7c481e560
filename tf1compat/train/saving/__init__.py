"""`tf.train` names for checkpoints and graph files."""

from typing import TYPE_CHECKING

from tf1compat.exports import lazy

if TYPE_CHECKING:
    from tf1compat.formats.checkpoint_files import open_checkpoint as NewCheckpointReader
    from tf1compat.formats.event_file import summary_iterator
    from tf1compat.formats.messages import SaverDef
    from tf1compat.summary.file_writer import FileWriter as SummaryWriter
    from tf1compat.summary.file_writer import FileWriterCache as SummaryWriterCache
    from tf1compat.train.saving.checkpoint_state import (
        checkpoint_exists,
        checkpoints_iterator,
        generate_checkpoint_state_proto,
        get_checkpoint_mtimes,
        get_checkpoint_state,
        latest_checkpoint,
        list_variables,
        load_checkpoint,
        load_variable,
        remove_checkpoint,
        update_checkpoint_state,
    )
    from tf1compat.train.saving.initialising import init_from_checkpoint
    from tf1compat.train.saving.meta_graph_export import export_meta_graph, write_graph
    from tf1compat.train.saving.meta_graph_import import import_meta_graph
    from tf1compat.train.saving.object_checkpoint import Checkpoint, CheckpointManager
    from tf1compat.train.saving.saver import Saver

__getattr__, __dir__ = lazy(__name__)
