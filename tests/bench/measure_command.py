"""Runs a command with its output in a log file, and prints its wall seconds, CPU seconds and peak memory in GB.

Usage: measure_command.py LOG_PATH COMMAND...

Linux reports a child's peak memory as at least that of its parent, so the parent must be a small process such as this.
"""

import resource
import subprocess
import sys
import time

log_path, *command = sys.argv[1:]
with open(log_path, "w") as log_file:
    start_time = time.perf_counter()
    exit_status = subprocess.call(command, stdout=log_file, stderr=log_file)
    wall_seconds = time.perf_counter() - start_time
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu_seconds = usage.ru_utime + usage.ru_stime
peak_gigabytes = usage.ru_maxrss * 1024 / 1e9
print(wall_seconds, cpu_seconds, peak_gigabytes)
sys.exit(exit_status)
