"""The Netflix path on generated files: the sample's size, and ten times its users and ratings."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.inputs import print_row
from benchmarks.interfaces import command_seconds, stage_usage
from reprorec import Synthetic
from reprorec.data.netflix import write_netflix

BUCM_ALONE = ("models=[bucm]", "max_steps=20", "netflix_sample={items: null, ratings: null}")


def run(label: str, data: Path, out: Path, *config: str) -> None:
    config = ("datasets=[netflix]", "repeats=1", f"data_dir={data}", *config)
    wall = command_seconds("run", "--out", out, "--config", *config)
    stages = stage_usage(out).groupby("stage").agg({"seconds": "sum", "peak_mb": "max"})
    cells = [stages.loc[stage] for stage in ("read", "split", "holdout", "report")]
    print_row(label, f"{wall:.0f}", *(f"{c.seconds:.1f} s, {c.peak_mb:.0f} MB" for c in cells))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--times", type=int, nargs="+", default=[1, 10])
    print_row("Run", "Wall (s)", "Read", "Split", "Fit and evaluate", "Report", header=True)
    for times in options.parse_args().times:
        with TemporaryDirectory() as scratch:
            data = Path(scratch)
            size = Synthetic(users=435_656 * times, items=2961, ratings=9_488_208 * times)
            write_netflix(size.generate(0), data / "netflix", "combined")
            if times == 1:
                run("Figures 2e to 2h", data, data / "figures")
            run(f"BUCM, 20 sweeps, {times}x", data, data / "bucm", *BUCM_ALONE)


if __name__ == "__main__":
    main()
