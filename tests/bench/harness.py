"""The settings of a benchmark run, and the measurement of time and memory under those settings."""

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPOSITORY_ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Settings:
    """main.py sets these from the command line. They apply to both Indicarta and its peers."""

    thread_count: int = 1
    clock: Callable[[], float] = time.perf_counter


settings = Settings()


def get_layer_cache_directory():
    """Returns the directory that keeps generated layers between runs."""
    return Path(os.environ["INDICARTA_CACHE"]) / "layers"


def scale_time_limit(two_thread_seconds):
    """Returns the time limit `two_thread_seconds`, which is set for two threads, doubled if only one is used."""
    return two_thread_seconds * 2 / min(settings.thread_count, 2)


def measure_time(function, max_repeats=5, budget_seconds=3.0):
    """Returns the minimum seconds of a call of `function`, and the result of the last call.

    The calls stop after `max_repeats`, or as soon as they have taken `budget_seconds` in total.
    """
    durations: list[float] = []
    while len(durations) < max_repeats and sum(durations) < budget_seconds:
        start_time = settings.clock()
        result = function()
        durations.append(settings.clock() - start_time)
    return min(durations), result


def read_status_kilobytes(key):
    """Returns the memory size that /proc/self/status lists under `key`."""
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{key}:\s*(\d+)", status)[0])


def measure_peak_kilobytes(function):
    """Returns the peak increase of this process's resident memory during a call of `function`, and its result."""
    Path("/proc/self/clear_refs").write_text("5")  # This resets the peak, VmHWM.
    initial_kilobytes = read_status_kilobytes("VmRSS")
    result = function()
    return read_status_kilobytes("VmHWM") - initial_kilobytes, result
