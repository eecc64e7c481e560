"""Results as Markdown tables, which read well on a terminal too, and as a chart."""

import statistics
from collections.abc import Callable
from pathlib import Path

from benchmarks.engines import OURS
from benchmarks.results import Result, by_section


def duration(seconds: float) -> str:
    """Show a time to three figures."""
    unit, scale = next((pair for pair in (("s", 1), ("ms", 1e-3)) if seconds >= 0.9995 * pair[1]), ("us", 1e-6))
    return f"{seconds / scale:.3g} {unit}"


_DETAILS: dict[str, tuple[str, Callable[[float], str]]] = {
    "first_run": ("first run", duration),
    "process": ("process", duration),
    "memory": ("peak memory", lambda size: f"{size / 2**20:.0f} MB"),
    "compiles": ("compiles", str),
}


def _cells(result: Result, engines: list[str]) -> dict[str, str]:
    cells = {"workload": result.name, "size": result.size}
    for engine in engines:
        row = result.engines.get(engine, {})
        cells[engine] = duration(row["seconds"]) if "seconds" in row else "failed" if row else "not run"
    speedup = result.speedup()
    cells["speed-up"] = f"{speedup:.2f}x" if speedup else ""
    for measure, (heading, show) in _DETAILS.items():
        figures = result.engines.get(OURS, {}).get(measure), result.best_peer(measure)
        cells[heading] = " / ".join(show(figure) for figure in figures if figure is not None)
    return cells


def _table(rows: list[dict[str, str]]) -> list[str]:
    widths = {key: max(len(key), *(len(row[key]) for row in rows)) for key in rows[0] if any(r[key] for r in rows)}
    heading, rule = {key: key for key in widths}, {key: "-" * width for key, width in widths.items()}
    return [f"| {' | '.join(row[key].ljust(w) for key, w in widths.items())} |" for row in [heading, rule, *rows]]


def markdown(results: list[Result], engines: list[str], machine: str) -> str:
    """Return a table for each section, with its geometric mean and any faults."""
    lines = [
        f"Measured on {machine}. The speed-up is over the fastest TensorFlow.",
        "A pair of figures is tf1compat's and then the best TensorFlow's.",
    ]
    for section, members in by_section(results).items():
        lines += ["", f"### {section}", "", *_table([_cells(result, engines) for result in members])]
        if speedups := list(filter(None, map(Result.speedup, members))):
            mean, counted = statistics.geometric_mean(speedups), f"{len(speedups)} of {len(members)}"
            lines += ["", f"Geometric mean {mean:.2f}x over {counted}; lowest {min(speedups):.2f}x."]
        if faults := [f"- {r.name} ({r.size}): {fault}" for r in members for fault in r.faults()]:
            lines += ["", *faults]
    return "\n".join(lines) + "\n"


def draw_chart(results: list[Result], path: Path) -> None:
    """Draw each speed-up as a bar from 1x, on a log scale so that a loss is as long as the same win."""
    from matplotlib.figure import Figure

    sections = by_section([result for result in results if result.speedup()])
    heights = [len(members) + 3 for members in sections.values()]
    figure = Figure(figsize=(8, 0.2 * sum(heights) + 0.6), layout="constrained")
    panels = figure.subplots(len(sections), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for panel, (section, members) in zip(panels, sections.items()):
        ratios = sorted((r.speedup() or 0, f"{r.name} ({r.size})") for r in members)
        colours = ["#2b7bba" if ratio >= 1 else "#d1495b" for ratio, _ in ratios]
        bars = panel.barh([label for _, label in ratios], [r - 1 for r, _ in ratios], left=1, color=colours)
        panel.bar_label(bars, [f"{ratio:.2f}x" for ratio, _ in ratios], padding=3, fontsize=8)
        panel.axvline(1, color="black", linewidth=0.8)
        panel.set_xscale("log", base=2)
        panel.xaxis.set_major_formatter("{x:g}x")
        panel.set_title(section, loc="left", fontsize=10)
        panel.tick_params(labelsize=8)
        panel.use_sticky_edges = False
        panel.margins(x=0.12, y=0.01)
        panel.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("speed-up over the fastest TensorFlow")
    figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
