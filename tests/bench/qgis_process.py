"""Runs qgis_process, and measures its time and peak memory. Importing this module builds the plugin."""

import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import geopandas
from harness import REPOSITORY_ROOT, settings

RUN_SCRIPT = REPOSITORY_ROOT / "run"
DEFAULT_BUILD_DIRECTORY = REPOSITORY_ROOT / "build"
MEASURE_COMMAND = [sys.executable, Path(__file__).with_name("measure_command.py")]

_temp_directory = tempfile.TemporaryDirectory()
OUTPUT_DIRECTORY = Path(_temp_directory.name)
_min_seconds_by_arguments: dict[tuple, float] = {}

subprocess.run([RUN_SCRIPT, "build"], check=True)


def measure_qgis_process(arguments, repeat_count=1, build_directory=DEFAULT_BUILD_DIRECTORY):
    """Runs qgis_process with `arguments`, and returns the minimum seconds and the last run's peak memory in GB."""
    log_path = OUTPUT_DIRECTORY / "log"
    environment = ["env", "QT_QPA_PLATFORM=offscreen", f"QGIS_PLUGINPATH={build_directory}/plugins"]
    command = ["timeout", "1800", RUN_SCRIPT, "exec", *environment, "qgis_process", "--json", *arguments]
    durations = []
    for _ in range(repeat_count):
        for previous_output in OUTPUT_DIRECTORY.glob("out.*"):
            previous_output.unlink()
        process = subprocess.run([*MEASURE_COMMAND, log_path, *command], stdout=subprocess.PIPE, check=False)
        if process.returncode != 0:
            raise RuntimeError(log_path.read_text())
        wall_seconds, cpu_seconds, gigabytes = map(float, process.stdout.split())
        durations.append(cpu_seconds if settings.clock is time.process_time else wall_seconds)
    return min(durations), gigabytes


def make_run_arguments(algorithm_id, **parameters):
    """Returns the arguments that make qgis_process run `algorithm_id` with `parameters`."""
    return "run", algorithm_id, "--", *(f"{name}={value}" for name, value in parameters.items())


def measure_baseline(arguments):
    """Returns the minimum seconds of all runs with `arguments` so far.

    Each call measures again, so that a temporary slowdown of the machine cannot inflate the baseline of later ratios.
    """
    repeat_count = 1 if arguments in _min_seconds_by_arguments else 3
    seconds, _ = measure_qgis_process(arguments, repeat_count)
    _min_seconds_by_arguments[arguments] = min(_min_seconds_by_arguments.get(arguments, math.inf), seconds)
    return _min_seconds_by_arguments[arguments]


def measure_startup():
    """Returns the baseline seconds that QGIS takes to start."""
    return measure_baseline(("help", "native:savefeatures"))


def measure_copy(layer_path):
    """Returns the baseline seconds that native:savefeatures takes to copy `layer_path`."""
    arguments = make_run_arguments("native:savefeatures", INPUT=layer_path, OUTPUT=OUTPUT_DIRECTORY / "out.gpkg")
    return measure_baseline(arguments)


def prepare_required_parameters(algorithm, layer_path):
    """Returns the parameters that `algorithm` requires for all variables of `layer_path`, and fits a model if any."""
    column_names = geopandas.read_file(layer_path, rows=1).columns
    fields = ";".join(name for name in column_names if name.startswith("x"))
    if algorithm in ("hotspots", "localmoran"):
        return {"FIELD": "x1"}
    if algorithm == "neighbors":
        return {}
    if algorithm == "grouppca":
        return {"FIELDS": fields, "GROUP_FIELD": "truth"}
    if algorithm == "regions":
        return {"FIELDS": fields, "REGIONS": 20}
    if algorithm == "applymodel":
        model_path = OUTPUT_DIRECTORY / "model.json"
        measure_algorithm("compositeindex", layer_path, SIMULATIONS=0, OUTPUT_MODEL=model_path)
        return {"MODEL": model_path}
    return {"FIELDS": fields}


def measure_algorithm(algorithm, layer_path, repeat_count=1, build_directory=DEFAULT_BUILD_DIRECTORY, **parameters):
    """Returns the seconds and the peak GB of a run of `algorithm` on `layer_path` that also writes the report."""
    arguments = make_run_arguments(
        f"indicarta:{algorithm}",
        INPUT=layer_path,
        THREADS=settings.thread_count,
        OUTPUT=OUTPUT_DIRECTORY / ("out.tif" if algorithm == "gwpcagrid" else "out.gpkg"),
        OUTPUT_HTML_FILE=OUTPUT_DIRECTORY / "out.html",
        **(prepare_required_parameters(algorithm, layer_path) | parameters),
    )
    return measure_qgis_process(arguments, repeat_count, build_directory)
