"""Run TF1 programs on tf1compat and compare what they print with TF 1.15's recorded output."""

import argparse
import os
import sys
import textwrap
import time
from pathlib import Path

from conformance import running


def main() -> int:
    """Run or record the chosen cases, and return 1 if any failed."""
    parser = argparse.ArgumentParser(prog="python -m conformance", description=__doc__)
    parser.add_argument("names", nargs="*", help="only cases whose area/name contains one of these")
    parser.add_argument("--folder", action="append", default=[], type=Path, help="more cases (may be repeated)")
    parser.add_argument("--record", action="store_true", help="write the .out files, with $TF115_PYTHON")
    options = parser.parse_args()
    reference = os.environ.get("TF115_PYTHON", "")
    if options.record and not os.path.exists(reference):
        parser.error("--record needs TF115_PYTHON, the path of a Python with TensorFlow 1.15")
    try:
        cases = running.find_cases([running.CASES, *options.folder], options.names)
    except FileNotFoundError as error:
        parser.error(str(error))
    if not cases:
        parser.error(f"no case's name contains {' or '.join(options.names)}")

    failures = 0
    for case in cases:
        start = time.perf_counter()
        fault = running.record(case, reference) if options.record else running.fault_of(case)
        print(
            f"{'FAIL' if fault else 'ok':4} {time.perf_counter() - start:5.1f} s  {running.name_of(case)}",
            flush=True,
        )
        if fault:
            failures += 1
            print(textwrap.indent(fault, "    "))
    print(f"{len(cases) - failures} of {len(cases)} {'recorded' if options.record else 'agree with TF 1.15'}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
