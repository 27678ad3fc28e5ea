"""Runs clang-tidy on batches of source files: run_clang_tidy.py BUILD_DIRECTORY JOB_COUNT FILE...

Most of clang-tidy's time goes into the libraries' headers. The files of one directory that share a target and its
options are therefore checked as one translation unit, so their file-local names must differ.
"""

import json
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def list_batches(build_directory):
    batches = defaultdict(list)
    for entry in json.loads((build_directory / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        options = entry["command"].rpartition(" -o ")[0]
        batches[source.parent, Path(entry["output"]).parent, options].append(source)
    return batches.values()


def check_batch(build_directory, batch):
    """Prints the findings in `batch`, and returns whether there are none."""
    includes = [f"--extra-arg=-include{source}" for source in batch[:-1]]
    command = ["clang-tidy", "--quiet", "--experimental-custom-checks", "-p", build_directory, *includes, batch[-1]]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main():
    build_directory, job_count = Path(sys.argv[1]), int(sys.argv[2])
    sources = {Path(name).resolve() for name in sys.argv[3:]}
    batches = [batch for batch in list_batches(build_directory) if sources.intersection(batch)]
    # For a file in no target, clang-tidy infers the options from a similar one.
    batches += [[source] for source in sources.difference(*batches)]
    batches.sort(key=len, reverse=True)
    with ThreadPoolExecutor(job_count) as executor:
        passed = list(executor.map(lambda batch: check_batch(build_directory, batch), batches))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
