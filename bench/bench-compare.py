#!/usr/bin/env python3
"""Counts how often `diff` calls two runs of one program a change, and how often it catches a
regression of 10%. A round records each program four times in a row: twice as it is, once with every
task 10% longer, and once with one task longer by 10% of the frame's work."""
import argparse
import json
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

GAME_TASKS = ("Input", "Animation", "Animate characters", "Physics", "Solve island", "Pathfinding",
              "Audio", "Culling", "Cull view", "Submit", "Stream texture")
LOOP_TASKS = ("Read", "Solve", "Shade", "Mix", "Write")
VARIANTS = ("first", "again", "all", "one")


class Program(NamedTuple):
    name: str
    frames: int
    tasks: tuple[str, ...]
    # The task that the variant "one" lengthens, by what factor, and the slices inside it.
    culprit: str
    factor: float
    inside: tuple[str, ...] = ()


PROGRAMS = (
    Program("game", 120, GAME_TASKS, "Submit", 1.6, ("Record commands",)),
    Program("sleep", 60, LOOP_TASKS, "Write", 1.41),
    Program("paced", 60, LOOP_TASKS, "Write", 1.41),
    Program("compute", 120, LOOP_TASKS, "Write", 1.41),
    Program("serial", 120, LOOP_TASKS, "Write", 1.58),
)


def record(options: argparse.Namespace, program: Program, variant: str, path: Path) -> None:
    scales = {"all": [f"{task}=1.1" for task in program.tasks],
              "one": [f"{program.culprit}={program.factor}"]}.get(variant, [])
    if program.name == "game":
        command = [options.game, f"--output={path}", f"--frames={program.frames}",
                   *(f"--scale={scale}" for scale in scales)]
    else:
        command = [options.loop, path, program.name, str(program.frames), *scales]
    subprocess.run(command, check=True)


def diff(cli: Path, old: Path, new: Path) -> Any:
    return json.loads(subprocess.run([cli, "diff", old, new, "--format=json"], check=True,
                                     capture_output=True).stdout)


def judge(cli: Path, program: Program, runs: dict[str, Path]) -> Counter[str]:
    same, every, one = (diff(cli, runs["first"], runs[variant]) for variant in VARIANTS[1:])
    cause = (one.get("cause") or {}).get("name")
    return Counter({
        "false alarms": int(same["verdict"] != "noise"),
        "with a false line": int(any(line["verdict"] != "noise" for line in same["lines"])),
        "all tasks caught": int(every["verdict"].startswith("slower")),
        "one task caught": int(one["verdict"].startswith("slower")),
        "of both as hidden": [every["verdict"], one["verdict"]].count("slower-hidden"),
        "with that task as the cause": int(one["verdict"].startswith("slower")
                                           and cause in (program.culprit, *program.inside)),
    })


def measure(options: argparse.Namespace, folder: Path) -> None:
    counts: dict[str, Counter[str]] = {program.name: Counter() for program in PROGRAMS}
    loads = []
    for number in range(options.rounds):
        for program in PROGRAMS:
            runs = {variant: folder / f"{program.name}-{number}-{variant}.json"
                    for variant in VARIANTS}
            for variant, path in runs.items():
                if not path.exists():
                    record(options, program, variant, path)
                    loads.append(os.getloadavg()[0])
            counts[program.name].update(judge(options.cli, program, runs))
    if loads:
        print(f"Load average on {os.cpu_count()} cores while recording: {min(loads):.1f} to "
              f"{max(loads):.1f}, median {sorted(loads)[len(loads) // 2]:.1f}")
    for name, count in counts.items():
        print(f"{name}, of {options.rounds}:", ", ".join(f"{n} {key}" for key, n in count.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("cli", "game", "loop"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="a folder for the runs; those in it are reused")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options, options.keep or Path(scratch))


if __name__ == "__main__":
    main()
