"""`tf1compat --report`: what each fetch set cost, printed when the program ends."""

import atexit
import collections
import sys
from collections.abc import Collection, Sequence

from tf1compat.launcher.shims import installation
from tf1compat.runtime import statistics
from tf1compat.runtime.statistics import Statistics

_MAX_ROWS = 12
_MAX_CELL_WIDTH = 60


def _truncate_cell(text: str) -> str:
    return text if len(text) <= _MAX_CELL_WIDTH else text[: _MAX_CELL_WIDTH - 3] + "..."


def _format_row(label: str, group: Sequence[Statistics]) -> list[str]:
    compiles = sum((s.compiles for s in group), start=collections.Counter[str]())
    compile_seconds = sum(s.compile_seconds for s in group)
    return [
        _truncate_cell(label),
        str(sum(s.runs for s in group)),
        ", ".join(f"{count} ({cause})" for cause, count in compiles.items()) or "0",
        f"{compile_seconds:.2f} s",
        f"{max(0.0, sum(s.seconds for s in group) - compile_seconds):.2f} s",
        _truncate_cell(", ".join(sorted({op for s in group for op in s.host_ops}))),
    ]


def _group_by_row(watched: Sequence[Statistics]) -> dict[str, list[Statistics]]:
    """Group the plans by graph and fetches. The label names the graph if several ran."""
    entries = [entry for entry in watched if entry.runs]
    graph_ids = sorted({entry.graph_id for entry in entries if entry.graph_id})
    prefixes = {graph_id: f"graph {number}: " for number, graph_id in enumerate(graph_ids, 1) if len(graph_ids) > 1}
    groups: dict[str, list[Statistics]] = {}
    for entry in entries:
        groups.setdefault(prefixes.get(entry.graph_id, "") + entry.label, []).append(entry)
    return groups


def render(watched: Sequence[Statistics], used_shims: Collection[str]) -> str:
    """Return the report: the costliest fetch sets first, and the rest in one row."""
    groups = sorted(_group_by_row(watched).items(), key=lambda item: -sum(s.seconds for s in item[1]))
    rows = [["fetches", "runs", "compiles", "compile time", "run time", "host ops"]]
    rows += [_format_row(*group) for group in groups[:_MAX_ROWS]]
    if rest := groups[_MAX_ROWS:]:
        rows.append(_format_row(f"({len(rest)} more fetch sets)", [s for _, group in rest for s in group]))
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["", "tf1compat report", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)]
    lines += [f"Not compiled: {reason}" for reason in sorted({r for s in watched for r in s.uncompiled})[:_MAX_ROWS]]
    return "\n".join([*lines, f"Compatibility shims used: {', '.join(sorted(used_shims)) or 'nothing'}"])


def enable() -> None:
    """Start counting, and print the report at exit."""
    watched: list[Statistics] = []
    statistics.watched = watched
    atexit.register(lambda: print(render(watched, installation.used_shims), file=sys.stderr))
