"""Crowds, kills, bad disks, corruption and the limits, each beside a calm run. Linux only.

Usage: .venv/bin/python benchmarks/reliability.py [TRIAL...]
"""

import importlib
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from common import scratch_home

TRIALS = ("kills", "installs", "scale", "crowd", "limits", "disks", "corruption")
OWN_MOUNTS = ("unshare", "--map-root-user", "--mount")


def run_here(name: str) -> bool:
    went_well, start = True, time.monotonic()
    with scratch_home() as home:
        for result in importlib.import_module(f"trials.{name}").run(home):
            print(f"{'FAIL' if result.faults else 'ok':<5}{result.what}", flush=True)
            for fault in dict.fromkeys(result.faults):
                print(f"       {fault}", flush=True)
            went_well = went_well and not result.faults
    print(f"     ({name}: {time.monotonic() - start:.0f} s)")
    return went_well


def run_apart(name: str) -> bool:
    command = [*(OWN_MOUNTS if name == "disks" else ()), sys.executable, __file__, "--here", name]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    print(done.stdout, end="", flush=True)
    return not done.returncode


if __name__ == "__main__":
    if sys.argv[1:2] == ["--here"]:
        sys.exit(not run_here(sys.argv[2]))
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(run_apart, sys.argv[1:] or TRIALS))
    sys.exit(not all(outcomes))
