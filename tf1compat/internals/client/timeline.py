"""Step statistics in the format of Chrome's trace viewer."""

import json
from typing import Any


class Timeline:
    """A run's step statistics, for Chrome's trace viewer."""

    def __init__(self, step_stats: Any, graph: Any = None) -> None:
        self._step_stats = step_stats

    def generate_chrome_trace_format(self, show_dataflow: bool = True, show_memory: bool = False) -> str:
        """Return the trace as JSON, with one event for each node that was timed."""
        events = [
            {
                "name": n.node_name,
                "ph": "X",
                "pid": d.device,
                "ts": n.all_start_micros,
                "dur": n.all_end_rel_micros,
            }
            for d in self._step_stats.dev_stats
            for n in d.node_stats
        ]
        return json.dumps({"traceEvents": events})
