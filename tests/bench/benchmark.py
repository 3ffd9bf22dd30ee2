"""What every benchmark shares: its settings, interleaved rounds and the table of ratios."""
import itertools
import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class BenchError(Exception):
    """The run is invalid: a tool is missing or a server answered wrongly."""


@dataclass(frozen=True)
class Settings:
    classd: Path
    rounds: int | None  # None for the soak
    seconds: int  # of a round under load
    duration: int  # of the soak, in seconds
    scratch: Path  # an empty folder, removed after the benchmark
    peer: Path | None = None  # another build of classd, for a benchmark whose baseline is classd itself


@dataclass(frozen=True)
class Metric:
    """Something to measure, with the bounds that its ratio to the baseline should keep."""

    name: str
    unit: str
    at_most: float | None = None
    at_least: float | None = None
    aim: float | None = None  # hoped for; falling short of it is no miss


Trial = Callable[[], Mapping[Metric, float]]
Samples = dict[Metric, list[float]]  # a value for each round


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
    def interval(self) -> tuple[float, float]:
        """Holds the true median with 95% confidence, by the sign test. Under 9 rounds it is the whole range."""
        ratios, count = sorted(self.ratios), len(self.subject)
        tails = itertools.accumulate(math.comb(count, below) / 2**count for below in range(count))
        dropped = max(sum(tail <= 0.025 for tail in tails) - 1, 0)
        return ratios[dropped], ratios[-1 - dropped]

    @property
    def missed(self) -> bool:
        low, high = self.metric.at_least, self.metric.at_most
        return (low is not None and self.ratio < low) or (high is not None and self.ratio > high)


def geometric_mean(case: str, metric: Metric, comparisons: Sequence[Comparison]) -> Comparison:
    """Round by round, over comparisons with one baseline."""
    ours = [statistics.geometric_mean(values) for values in zip(*(each.subject for each in comparisons))]
    theirs = [statistics.geometric_mean(values) for values in zip(*(each.baseline for each in comparisons))]
    return Comparison(case, metric, comparisons[0].baseline_name, ours, theirs)


def interleave(trials: Mapping[str, Trial], rounds: int) -> dict[str, Samples]:
    """Runs every trial in each round, forwards and backwards in turn, so that drift in the machine hits all alike."""
    samples: dict[str, Samples] = {name: {} for name in trials}
    order = list(trials)
    for _ in range(rounds):
        for name in order:
            for metric, value in trials[name]().items():
                samples[name].setdefault(metric, []).append(value)
        order.reverse()
    return samples


def pair(case: str, ours: Samples, baseline_name: str, theirs: Samples) -> list[Comparison]:
    return [Comparison(case, metric, baseline_name, ours[metric], theirs[metric]) for metric in ours]


def compare(case: str, subject: Trial, baseline_name: str, baseline: Trial, rounds: int) -> list[Comparison]:
    ours, theirs = interleave({"ours": subject, "theirs": baseline}, rounds).values()
    return pair(case, ours, baseline_name, theirs)


def against_limit(case: str, metric: Metric, values: Sequence[float], limit: float) -> Comparison:
    return Comparison(case, metric, "limit", values, [limit] * len(values))


def _row(comparison: Comparison) -> list[str]:
    metric = comparison.metric
    bounds = ((">=", metric.at_least), ("<=", metric.at_most))
    target = ", ".join(f"{sign} {bound:.2f}" for sign, bound in bounds if bound is not None)
    if metric.aim is not None:
        target += f" (aim {metric.aim:.2f})"
    return [
        comparison.case,
        metric.name,
        f"{statistics.median(comparison.subject):,.1f} {metric.unit}",
        f"{statistics.median(comparison.baseline):,.1f} {metric.unit} ({comparison.baseline_name})",
        f"{comparison.ratio:.2f}",
        "{:.2f} to {:.2f}".format(*comparison.interval) if len(comparison.subject) > 1 else "",
        target and f"{target}: {'MISSED' if comparison.missed else 'met'}",
    ]


def table(comparisons: Sequence[Comparison]) -> str:
    """The medians. A ratio is the median of the rounds' ratios."""
    return markdown([["Case", "Metric", "Measured", "Baseline", "Ratio", "Interval", "Target"],
                     *map(_row, comparisons)])


def markdown(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
