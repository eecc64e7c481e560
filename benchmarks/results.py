"""What was measured, and the ratios that follow from it."""

import math
from dataclasses import dataclass, field

from benchmarks.engines import OURS, Row


@dataclass
class Result:
    """One workload at one size, on each engine."""

    name: str
    size: str
    section: str
    tolerance: float
    engines: dict[str, Row] = field(default_factory=dict)

    def best_peer(self, measure: str = "seconds") -> float | None:
        """Return the lowest figure among the TensorFlows."""
        figures = (row[measure] for name, row in self.engines.items() if name != OURS and measure in row)
        return min(figures, default=None)

    def speedup(self) -> float | None:
        """Return how many times as fast as the fastest TensorFlow we were, if we got the same loss."""
        ours, peer = self.engines.get(OURS, {}).get("seconds"), self.best_peer()
        return peer / ours if ours and peer and not self.disagreeing() else None

    def disagreeing(self) -> list[str]:
        """Return the engines whose loss isn't that of TF 1.15, or of the last engine if it didn't run."""
        losses = {name: row["loss"] for name, row in self.engines.items() if "loss" in row}
        reference = losses.get("tf115", next(reversed(losses.values()), 0))
        return [
            name
            for name, loss in losses.items()
            if not math.isclose(loss, reference, rel_tol=self.tolerance, abs_tol=1e-5)
        ]

    def faults(self) -> list[str]:
        """Describe each engine that failed or got another loss."""
        faults = [f"{name} failed: {row['error']}" for name, row in self.engines.items() if "error" in row]
        if self.disagreeing():
            losses = (f"{name} {row['loss']:.6g}" for name, row in self.engines.items() if "loss" in row)
            faults.append(f"the losses differ: {', '.join(losses)}")
        return faults


def by_section(results: list[Result]) -> dict[str, list[Result]]:
    """Group results, keeping their order."""
    sections: dict[str, list[Result]] = {}
    for result in results:
        sections.setdefault(result.section, []).append(result)
    return sections
