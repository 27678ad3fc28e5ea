"""Compares complete qgis_process runs with a plain copy of the same layer by native:savefeatures."""

import re
import subprocess

import geopandas
import numpy as np
import shapely
from harness import REPOSITORY_ROOT, get_layer_cache_directory
from layers import ensure_layer_file
from qgis_process import OUTPUT_DIRECTORY, RUN_SCRIPT, measure_algorithm, measure_copy, measure_startup
from results import print_result
from samples import find_sample_path, get_sample_fields

# These are the true counts of the generated layers.
PLANTED_PARAMETERS = {"GROUPS": 5, "COMPONENTS": 2}


def find_algorithm_ids():
    """Returns the sorted Processing ids, without the provider's prefix, that the algorithms' source files declare."""
    algorithm_ids = []
    for source_path in REPOSITORY_ROOT.glob("algorithms/*/*_algorithm.cpp"):
        match = re.search(r'\.id = "(\w+)"', source_path.read_text())
        assert match, f'{source_path} does not contain .id = "..."'
        algorithm_ids.append(match[1])
    return sorted(algorithm_ids)


ALGORITHMS = find_algorithm_ids()


def print_time_ratio(label, seconds, baseline_seconds, max_ratio, gigabytes=None):
    """Prints `seconds` / `baseline_seconds` with the target `max_ratio`, both times, and `gigabytes` if it is given."""
    detail = f"{seconds:.2f} s against {baseline_seconds:.2f} s"
    if gigabytes is not None:
        detail += f", {gigabytes:.2f} GB"
    print_result(label, round(seconds / baseline_seconds, 2), at_most=max_ratio, detail=detail)


def compare_with_copy(algorithm, layer_path, max_ratio=None, repeat_count=1, input_label="", **parameters):
    """Prints the time of `algorithm` relative to a copy of `layer_path`, and returns its seconds and its peak GB."""
    seconds, gigabytes = measure_algorithm(algorithm, layer_path, repeat_count, **parameters)
    copy_seconds = measure_copy(layer_path)
    assignments = [f"{name}={value}" for name, value in parameters.items()]
    label = " ".join([input_label, algorithm, *assignments]).strip()
    print_time_ratio(f"{label}: time / copy", seconds, copy_seconds, max_ratio, gigabytes)
    return seconds, gigabytes


def ensure_transformed_layer_file(name, unit_count, transform_layer):
    """Returns the path of the cached layer `name`, which is `transform_layer` applied to a mosaic of `unit_count`."""
    path = get_layer_cache_directory() / f"{name}{unit_count}.gpkg"
    if not path.exists():
        layer = geopandas.read_file(ensure_layer_file(unit_count, seed=35))
        transform_layer(layer).to_file(path)
    return path


def densify_boundaries(layer):
    """Returns `layer` with sinusoidal boundaries of about 2,000 vertices per polygon, which neighbors still share."""
    polygons = shapely.segmentize(layer.geometry.to_numpy(), 2)
    polygons = shapely.transform(polygons, lambda xy: (xy + 3 * np.sin(xy[:, ::-1] / 20)).round(3))
    return layer.set_geometry(polygons, crs=layer.crs)


def benchmark_small_layer():
    """Compares runs on 300 polygons, with default parameters, with the startup of QGIS."""
    for algorithm in ALGORITHMS:
        startup_seconds = measure_startup()
        seconds, _ = measure_algorithm(algorithm, ensure_layer_file(300, seed=31), repeat_count=2)
        max_ratio = 3 if algorithm == "compare" else 2
        print_time_ratio(f"{algorithm}: time / startup", seconds, startup_seconds, max_ratio)


def benchmark_medium_layer():
    """Measures runs on 10,000 polygons with default parameters."""
    for algorithm in ALGORITHMS:
        compare_with_copy(algorithm, ensure_layer_file(10_000, seed=32))


def benchmark_large_layer():
    """Measures runs on 100,000 polygons."""
    cases: list[tuple[str, float | None, dict]] = [
        ("sapca", 2, {**PLANTED_PARAMETERS, "VALIDATE": "false"}),
        ("sapca", 2.5, PLANTED_PARAMETERS),
        ("sapca", 2.1, {}),
        *((algorithm, 1.5, {}) for algorithm in ("pca", "grouppca", "spca", "neighbors", "applymodel")),
        ("compositeindex", 1.5, {"SIMULATIONS": 0}),
        ("compositeindex", 4, {}),
        ("gwpca", 2, {"BANDWIDTH": 100, "SIMULATIONS": 0}),
        ("gwpca", 8, {}),
        *((algorithm, None, {}) for algorithm in ("gwpcagrid", "kmeans", "hierarchical", "compare")),
    ]
    for algorithm, max_ratio, parameters in cases:
        compare_with_copy(algorithm, ensure_layer_file(100_000, seed=33), max_ratio, repeat_count=2, **parameters)


def benchmark_specification():
    """Measures an index of 100,000 polygons with ten indicators, five pillars, two domains and the root."""
    rows = [
        "name,parent,weight",
        *(f"x{number},pillar{(number + 1) // 2},{1 + number % 2}" for number in range(1, 11)),
        *(f"pillar{number},domain{1 + number % 2},1" for number in range(1, 6)),
        "domain1,index,2",
        "domain2,index,3",
        "index,,",
    ]
    specification_path = OUTPUT_DIRECTORY / "four_levels.csv"
    specification_path.write_text("\n".join(rows) + "\n")
    layer_path = ensure_layer_file(100_000, seed=33)
    seconds, gigabytes = measure_algorithm("compositeindex", layer_path, 2, SPEC=specification_path, SIMULATIONS=999)
    label = "compositeindex with a four-level SPEC, SIMULATIONS=999: time / copy"
    print_time_ratio(label, seconds, measure_copy(layer_path), 2.5, gigabytes)


def benchmark_sapca_defaults():
    """Measures sapca with default parameters on large layers with and without regimes, and on real layers."""
    for input_label, model_options, max_ratio in (
        ("planted, 100,000:", {}, 2.1),
        ("one regime, 100,000:", {"regime_count": 1}, 1.6),
        ("no structure, 100,000:", {"noise_share": 1.0}, 1.6),
    ):
        layer_path = ensure_layer_file(100_000, seed=35, **model_options)
        compare_with_copy("sapca", layer_path, max_ratio, repeat_count=3, input_label=input_label)
    for sample_name in ("us_counties", "italy"):
        if (layer_path := find_sample_path(sample_name)) is None:
            continue
        seconds, _ = measure_algorithm("sapca", layer_path, 3, FIELDS=";".join(get_sample_fields(sample_name)))
        print_time_ratio(f"{sample_name}: sapca: time / copy", seconds, measure_copy(layer_path), max_ratio=4)


def benchmark_regions():
    """Measures regions, with the dissolved output, for a given count and for max-p."""
    outputs = {"OUTPUT_REGIONS": OUTPUT_DIRECTORY / "out.regions.gpkg"}
    if (layer_path := find_sample_path("us_counties")) is not None:
        fields = ";".join(get_sample_fields("us_counties"))
        for parameters in ({"REGIONS": 5}, {"REGIONS": "", "BOUND_FIELD": "PO90", "MIN_BOUND": 5_000_000}):
            seconds, _ = measure_algorithm("regions", layer_path, 3, FIELDS=fields, **outputs, **parameters)
            label = f"us_counties: regions {parameters}: time / copy"
            print_time_ratio(label, seconds, measure_copy(layer_path), max_ratio=3)

    def add_population(layer):
        return layer.assign(people=np.random.default_rng(36).lognormal(7, 1, len(layer)).round())

    layer_path = ensure_transformed_layer_file("populated", 100_000, add_population)
    for parameters in ({"REGIONS": 5}, {"REGIONS": 500}, {"REGIONS": "", "BOUND_FIELD": "people", "MIN_BOUND": 50_000}):
        seconds, gigabytes = measure_algorithm("regions", layer_path, **outputs, **parameters)
        print_time_ratio(
            f"100,000: regions {parameters}: time / copy", seconds, measure_copy(layer_path), 10, gigabytes
        )


def benchmark_local_statistics():
    """Measures hotspots and localmoran on 100,000 polygons."""
    for algorithm in ("hotspots", "localmoran"):
        compare_with_copy(algorithm, ensure_layer_file(100_000, seed=33), max_ratio=1.5, repeat_count=2)


def benchmark_growth():
    """Compares runs on 1,000,000 polygons with runs on 100,000."""
    for algorithm, parameters in [("sapca", PLANTED_PARAMETERS), ("gwpca", {})]:
        small_seconds, _ = measure_algorithm(algorithm, ensure_layer_file(100_000, seed=33), **parameters)
        large_seconds, gigabytes = compare_with_copy(algorithm, ensure_layer_file(1_000_000, seed=34), **parameters)
        print_result(f"{algorithm}: peak GB", round(gigabytes, 2), at_most=3)
        label = f"{algorithm}: time for 1,000,000 polygons / 100,000"
        print_time_ratio(label, large_seconds, small_seconds, max_ratio=10)


def benchmark_million_polygons():
    """Measures runs on 1,000,000 polygons with default parameters, except gwpca, which benchmark_growth() measures."""
    for algorithm in ALGORITHMS:
        if algorithm != "gwpca":
            compare_with_copy(algorithm, ensure_layer_file(1_000_000, seed=34))


def benchmark_packaged_builds():
    """Measures the two builds of the ZIP on 100,000 polygons, for the most compute-intensive algorithms."""
    subprocess.run([RUN_SCRIPT, "package"], check=True, stdout=subprocess.DEVNULL)
    layer_path = ensure_layer_file(100_000, seed=33)
    max_ratios = {"sapca": 8, "gwpca": 8, "compositeindex": 4, "kmeans": None, "hierarchical": None}
    for cpu_level in ("x86-64-v3", "baseline"):
        build_directory = REPOSITORY_ROOT / f"build/package-{cpu_level}"
        for algorithm, max_ratio in max_ratios.items():
            seconds, _ = measure_algorithm(algorithm, layer_path, build_directory=build_directory)
            copy_seconds = measure_copy(layer_path)
            print_time_ratio(f"{cpu_level} {algorithm}: time / copy", seconds, copy_seconds, max_ratio)


def benchmark_input_shapes():
    """Measures runs on other kinds of layer with default parameters."""
    layer_paths = {
        "40 variables, 10,000:": ensure_layer_file(10_000, seed=35, variable_count=40, factor_count=4),
        "no structure, 30,000:": ensure_layer_file(30_000, seed=35, noise_share=1.0),
        "one regime, 100,000:": ensure_layer_file(100_000, seed=35, regime_count=1),
        "geographic, 30,000:": ensure_transformed_layer_file("geographic", 30_000, lambda layer: layer.to_crs(4326)),
        "2,000 vertices, 3,000:": ensure_transformed_layer_file("detailed", 3_000, densify_boundaries),
    }
    for input_label, layer_path in layer_paths.items():
        for algorithm in ALGORITHMS:
            compare_with_copy(algorithm, layer_path, input_label=input_label)


CASES = {
    "small": benchmark_small_layer,
    "medium": benchmark_medium_layer,
    "large": benchmark_large_layer,
    "spec": benchmark_specification,
    "sapca": benchmark_sapca_defaults,
    "regions": benchmark_regions,
    "local": benchmark_local_statistics,
    "growth": benchmark_growth,
    "million": benchmark_million_polygons,
    "package": benchmark_packaged_builds,
    "shapes": benchmark_input_shapes,
}
