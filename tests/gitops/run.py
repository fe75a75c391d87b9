#!/usr/bin/env python3
"""Runs the gate against the real controllers. `scripts/test gitops` sets all of it up; by hand:

    scripts/cluster start --node --helm DIR && scripts/controllers start DIR
    scripts/cluster exec DIR tests/gitops/run.py DIR build/bin/ksettle 'flux-*'
"""

import argparse
import fnmatch
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.dont_write_bytecode = True

from cases import CASES
from rig import Case, Cluster
from server import serve


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cluster", type=Path)
    parser.add_argument("command")
    parser.add_argument("patterns", nargs="*", default=["*"], help="which cases to run")
    parser.add_argument("--jobs", type=int, default=6)
    parser.add_argument("--record", type=Path, metavar="FOLDER", help="write each case's history there")
    parser.add_argument("--verbose", action="store_true", help="show the gate's output for cases that pass too")
    options = parser.parse_intermixed_args()
    cluster = Cluster(options.cluster)
    names = [name for name in CASES if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)]
    if not names:
        parser.error("no case matches")

    def run(name: str) -> bool:
        began = time.monotonic()
        case = Case(name, cluster, options.command, served)
        fault = ""
        try:
            CASES[name](case)
            if options.record and case.can_be_replayed():
                (options.record / f"{name}.jsonl").write_text(case.history())
        except (AssertionError, OSError) as error:
            fault = f": {error}"
        output = case.output.read_text() if case.gate and (fault or options.verbose) else ""
        print(f"{'FAILED' if fault else 'ok'} {name} ({time.monotonic() - began:.0f} s){fault}\n{output}", end="", flush=True)
        case.clean_up()
        return not fault

    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.jobs) as pool:
        served = Path(folder)
        serve(served)
        passed = sum(pool.map(run, names))
    print(f"{passed} of {len(names)} cases passed")
    return passed != len(names)


if __name__ == "__main__":
    sys.exit(main())
