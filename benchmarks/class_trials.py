"""Runs the class trials whole. Prints one line of JSON for each, and exits with 1 if any fails."""

import argparse
import json
import sys

from harness.class_trials import TRIALS, TrialSize, run_trial


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trials", nargs="*", help=f"any of {', '.join(TRIALS)}; by default all")
    parser.add_argument("--students", type=int, help="by default 300, 100, 60 and 40")
    parser.add_argument("--kills", type=int, default=TrialSize.kills)
    options = parser.parse_args()
    if unknown := set(options.trials) - set(TRIALS):
        parser.error(f"there is no trial {', '.join(unknown)}")
    passed = True
    for name in options.trials or TRIALS:
        figures = run_trial(name, TrialSize(options.students, options.kills))
        print(json.dumps({"trial": name, **figures}), flush=True)
        passed &= figures["passed"]
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
