"""Measures wavescope against its baselines: `uv run python benchmarks/run.py SMALL_PROFILE`."""

import argparse

from timing import WAVESCOPE, alternate, process, python


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("small", help="a full profile of a few dispatches, such as AMD's vcopy sample")
    parser.add_argument("--rounds", type=int, default=11)
    options = parser.parse_args()
    report = process(WAVESCOPE, "report", options.small, "--format", "json", "--no-cache")
    ours, base = alternate([report, python("import polars")], options.rounds)
    ratio = ours.seconds / base.seconds
    print(f"Small report: {ours.seconds:.3f} s, {ratio:.2f}x import polars, {ours.mib:.0f} MiB")


if __name__ == "__main__":
    main()
