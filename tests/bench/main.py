"""Runs benchmarks. A suite is a file suite_NAME.py, whose dict CASES maps the name of each case to its function."""

import argparse
import importlib
import os
import time
from pathlib import Path

from harness import settings
from results import missed_labels
from threadpoolctl import threadpool_limits


def find_suite_names():
    return sorted(path.stem.removeprefix("suite_") for path in Path(__file__).parent.glob("suite_*.py"))


def parse_arguments(suite_names):
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("selectors", nargs="*", metavar="SUITE[:CASE]", help=f"default: {', '.join(suite_names)}")
    parser.add_argument(
        "--threads", type=int, default=os.cpu_count(), help="thread count of Indicarta and the peers; default: all CPUs"
    )
    parser.add_argument("--busy", action="store_true", help="use one thread and measure CPU time, for a busy machine")
    return parser.parse_args()


def run_cases(selector):
    """Runs the case that `selector` names as SUITE:CASE, or all cases of the suite that it names as SUITE."""
    suite_name, _, selected_case_name = selector.partition(":")
    cases = importlib.import_module(f"suite_{suite_name}").CASES
    case_names = [selected_case_name] if selected_case_name else list(cases)
    for case_name in case_names:
        print(f"\n{suite_name}:{case_name}, {settings.thread_count} thread(s)", flush=True)
        with threadpool_limits(settings.thread_count):
            cases[case_name]()


def main():
    suite_names = find_suite_names()
    arguments = parse_arguments(suite_names)
    settings.thread_count = 1 if arguments.busy else arguments.threads
    settings.clock = time.process_time if arguments.busy else time.perf_counter
    os.environ["NUMBA_NUM_THREADS"] = str(settings.thread_count)
    for selector in arguments.selectors or suite_names:
        run_cases(selector)
    print(f"\nTargets missed: {'; '.join(missed_labels) or 'none'}")


if __name__ == "__main__":
    main()
