"""Runs benchmarks beside their baselines, in interleaved rounds, and prints the medians as ratios.

The exit status is 1 if a server answers wrongly or a ratio misses its target.
"""
import argparse
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import check
import machine
import start
import warm
from harness import BenchError, Settings, table

# A benchmark is a module with a one-line docstring and run(Settings) -> list[Comparison].
BENCHMARKS = {"warm": warm, "start": start, "check": check}


def positive(text: str) -> int:
    if (number := int(text)) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return number


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="benchmarks:\n" + "\n".join(f"  {name:10} {module.__doc__}" for name, module in BENCHMARKS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="benchmarks to run (default: all)")
    parser.add_argument("--classd", type=Path, required=True, metavar="FILE", help="the binary (./dev passes its own)")
    parser.add_argument("--rounds", type=positive, default=7, metavar="N", help="rounds of each case (default: 7)")
    parser.add_argument("--seconds", type=positive, default=2, metavar="N", help="length of a round (default: 2)")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"no benchmark {name!r}: choose from {', '.join(BENCHMARKS)}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinds, which stops the servers
    print(f"Hardware: {machine.describe()}")
    missed = False
    for name in arguments.names or BENCHMARKS:
        print(f"\n{name}: medians of {arguments.rounds} interleaved rounds", flush=True)
        with tempfile.TemporaryDirectory(prefix="classd-bench-") as scratch:
            settings = Settings(arguments.classd.resolve(), arguments.rounds, arguments.seconds, Path(scratch))
            try:
                comparisons = BENCHMARKS[name].run(settings)
            except (BenchError, subprocess.SubprocessError) as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                return 1
        print(f"\n{table(comparisons)}", flush=True)
        missed |= any(comparison.missed for comparison in comparisons)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
