"""Print every figure that the documentation quotes, each beside its peer."""

import argparse
import os
import platform
from importlib.metadata import version
from pathlib import Path

from benchmarks import (
    bases,
    course,
    equations,
    handing_in,
    least_squares,
    marking,
    pdes,
    sliders,
    tables,
)

PARTS = {
    "least_squares": least_squares.run,
    "tables": tables.run,
    "equations": equations.run,
    "pdes": pdes.run,
    "bases": bases.run,
    "sliders": sliders.run,
    "marking": marking.run,
    "course": course.run,
    "handing_in": handing_in.run,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", choices=PARTS, help="run one part")
parser.add_argument("--nist", type=Path, metavar="FOLDER", help="NIST's linear regression files")
options = parser.parse_args()

libraries = (f"{name} {version(name)}" for name in ("numpy", "scipy", "matplotlib"))
print(f"Python {platform.python_version()}, {', '.join(libraries)}, {os.process_cpu_count()} cores")
if options.nist:
    least_squares.run_nist(options.nist)
for name, run in PARTS.items():
    if options.only in (None, name):
        run()
