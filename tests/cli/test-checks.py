#!/usr/bin/env python3
"""Runs the checks.json of each folder given, and reports in TAP: one test for each case.

A case names a file and has checks. A check runs whylate-cli with the arguments in "run", where FILE
is the case's file. The exit status must be "exit", or else 0, and the Python expression "holds"
must be true of the JSON that was printed, `out`.

A folder or a file may be in $WHYLATE_CORPUS, and is skipped if that is not set."""
import json
import math
import os
import re
import subprocess
import sys
from pathlib import Path


def near(value, expected, share=0.01):
    return abs(value - expected) <= share * abs(expected)


def row(rows, **wanted):
    return next(each for each in rows if all(each[key] == wanted[key] for key in wanted))


def names(value, pattern):
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return re.search(pattern, text, re.IGNORECASE) is not None


def find_fault(folder, file, check):
    def run(*arguments):
        words = [file if word == "FILE" else os.path.expandvars(word) for word in arguments]
        return subprocess.run([os.environ["WHYLATE_CLI"], *words, "--format", "json"], cwd=folder,
                              capture_output=True, text=True, check=False)

    result = run(*check["run"])
    if result.returncode != check.get("exit", 0):
        return f"exit status {result.returncode}: {result.stderr}"
    scope = {"out": json.loads(result.stdout or "null"), "err": result.stderr, "math": math,
             "near": near, "row": row, "names": names,
             "ask": lambda *words: json.loads(run(*words).stdout)}
    try:
        return None if eval(check.get("holds", "True"), scope) else f"false: {check['holds']}"
    except (LookupError, StopIteration, ValueError, ZeroDivisionError) as error:
        return f"{error!r} in: {check['holds']}"


def lacks_corpus(path):
    return "$WHYLATE_CORPUS" in path and not os.environ.get("WHYLATE_CORPUS")


def list_cases(argument):
    if lacks_corpus(argument):
        return [(Path(argument), {"file": "$WHYLATE_CORPUS"})]
    folder = Path(os.path.expandvars(argument))
    cases = json.loads((folder / "checks.json").read_text())
    return [(folder, case) for case in cases]


def main():
    cases = [case for argument in sys.argv[1:] for case in list_cases(argument)]
    print(f"1..{len(cases)}")
    for number, (folder, case) in enumerate(cases, 1):
        name = f"/{folder.name}/{Path(case['file']).name}"
        if lacks_corpus(case["file"]):
            print("ok", number, name, "# SKIP WHYLATE_CORPUS is not set")
            continue
        faults = [fault for check in case["checks"]
                  if (fault := find_fault(folder, os.path.expandvars(case["file"]), check))]
        print("not ok" if faults else "ok", number, name)
        for line in "\n".join([case.get("what", ""), *faults] if faults else []).splitlines():
            print("#", line)


if __name__ == "__main__":
    main()
