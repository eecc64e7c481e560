"""The writer of raw events."""

from tf1compat.summary import FileWriter


class EventFileWriter(FileWriter):
    """A FileWriter whose constructor takes no graph."""

    def __init__(
        self, logdir: str, max_queue: int = 10, flush_secs: float = 120, filename_suffix: str | None = None
    ) -> None:
        super().__init__(logdir, max_queue=max_queue, flush_secs=flush_secs, filename_suffix=filename_suffix)
