"""What every benchmark shares: its settings, interleaved rounds and the table of ratios."""
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class BenchError(Exception):
    """The run is invalid: a tool is missing or a server answered wrongly."""


@dataclass(frozen=True)
class Settings:
    classd: Path
    rounds: int
    seconds: int
    scratch: Path  # an empty folder, removed after the benchmark


@dataclass(frozen=True)
class Metric:
    """Something to measure, with the bounds that its ratio to the baseline should keep."""

    name: str
    unit: str
    at_most: float | None = None
    at_least: float | None = None


Trial = Callable[[], Mapping[Metric, float]]


@dataclass(frozen=True)
class Comparison:
    """One metric of classd and of a baseline, with a value of each for every round."""

    case: str
    metric: Metric
    baseline_name: str
    subject: Sequence[float]
    baseline: Sequence[float]

    @property
    def ratios(self) -> list[float]:
        return [ours / theirs for ours, theirs in zip(self.subject, self.baseline, strict=True)]

    @property
    def ratio(self) -> float:
        return statistics.median(self.ratios)

    @property
    def missed(self) -> bool:
        low, high = self.metric.at_least, self.metric.at_most
        return (low is not None and self.ratio < low) or (high is not None and self.ratio > high)


def compare(case: str, subject: Trial, baseline_name: str, baseline: Trial, rounds: int) -> list[Comparison]:
    """Runs both trials in each round, taking turns to go first, so that drift in the machine hits both alike."""
    ours: list[Mapping[Metric, float]] = []
    theirs: list[Mapping[Metric, float]] = []
    turns = [(subject, ours), (baseline, theirs)]
    for _ in range(rounds):
        for trial, samples in turns:
            samples.append(trial())
        turns.reverse()
    return [
        Comparison(case, metric, baseline_name, [s[metric] for s in ours], [s[metric] for s in theirs])
        for metric in ours[0]
    ]


def _row(comparison: Comparison) -> list[str]:
    metric = comparison.metric
    bounds = ((">=", metric.at_least), ("<=", metric.at_most))
    target = ", ".join(f"{sign} {bound:.2f}" for sign, bound in bounds if bound is not None)
    return [
        comparison.case,
        metric.name,
        f"{statistics.median(comparison.subject):,.1f} {metric.unit}",
        f"{statistics.median(comparison.baseline):,.1f} {metric.unit} ({comparison.baseline_name})",
        f"{comparison.ratio:.2f}",
        f"{min(comparison.ratios):.2f} to {max(comparison.ratios):.2f}",
        target and f"{target}: {'MISSED' if comparison.missed else 'met'}",
    ]


def table(comparisons: Sequence[Comparison]) -> str:
    """The medians as a Markdown table. A ratio is the median of the rounds' ratios."""
    rows = [["Case", "Metric", "classd", "Baseline", "Ratio", "Range", "Target"], *map(_row, comparisons)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
