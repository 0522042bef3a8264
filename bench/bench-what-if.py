#!/usr/bin/env python3
"""Predicts changes to the example game from one recording, and then records each for real. The
game's tasks spin, so it needs two cores to itself. Other work only ever slows a run, so each figure
is from the quickest of several."""
import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

NO_CHANGE: list[str] = []
CHANGES = [
    ["--scale", "Physics=0.5"],
    ["--scale", "Physics=3"],
    ["--scale", "Solve island=0"],
    ["--scale", "Animate characters=2"],
    ["--scale", "Pathfinding=0"],
    ["--scale", "Cull view=4"],
    ["--scale", "Audio=5"],
    ["--scale", "Stream texture=0"],
    ["--scale", "Submit=15"],
    ["--workers", "1"],
]


def ask(cli: Path, capture: Path, key: str, change: list[str]) -> float:
    """A figure of `what-if`, in milliseconds."""
    result = subprocess.run([cli, "what-if", capture, "--format", "json", *change],
                            capture_output=True, check=True)
    return float(json.loads(result.stdout)[key]) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", type=Path)
    parser.add_argument("game", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # The runs of one change are far apart, so that a busy spell does not spoil them all.
        quickest: dict[int, tuple[float, Path]] = {}
        for run in range(options.runs):
            for number, change in enumerate([NO_CHANGE, *CHANGES]):
                capture = Path(folder) / f"{number}-{run}.json"
                subprocess.run([options.game, "--output", capture, *change], check=True)
                found = (ask(options.cli, capture, "recorded_ns", NO_CHANGE), capture)
                quickest[number] = min(found, quickest.get(number, found))
        mean, recording = quickest[0]
        print(f"{'as recorded':32}{mean:8.2f} ms")
        errors = []
        for number, change in enumerate(CHANGES, 1):
            predicted = ask(options.cli, recording, "estimate_ns", change)
            real = quickest[number][0]
            errors.append(abs(predicted / real - 1))
            print(f"{' '.join(change):32}{real:8.2f} ms, predicted {predicted:6.2f} ms"
                  f"{predicted / real - 1:+8.1%}")
        print(f"error: median {statistics.median(errors):.1%}, greatest {max(errors):.1%}")


if __name__ == "__main__":
    main()
