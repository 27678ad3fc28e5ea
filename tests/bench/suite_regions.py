"""Measures the objective and the time of find_regions(), beside spopt on the US counties, and on large layers."""

import multiprocessing
import warnings
from dataclasses import dataclass
from functools import partial

import geopandas
import numpy as np
import shapely
from core_library import CoreLibrary
from harness import measure_time, settings
from layers import find_delaunay_edges
from libpysal import weights
from results import print_result, print_speedup
from samples import find_sample_path, get_sample_fields, standardize_columns
from spopt import region

core = CoreLibrary("regions")

PEER_TIMEOUT_SECONDS = 240
SEEDS = range(5)


@dataclass
class Problem:
    z: np.ndarray
    sites: np.ndarray
    neighbor_pairs: np.ndarray
    populations: np.ndarray

    def compute_wss(self, labels):
        groups = (self.z[labels == label] for label in np.unique(labels))
        return sum(((group - group.mean(axis=0)) ** 2).sum() for group in groups)

    def find_regions(self, region_count=0, min_bound=0.0, compactness=0.0, seed=0):
        """Returns the label of each unit. A `region_count` of 0 selects max-p."""
        labels = np.zeros(len(self.z), dtype=np.int32)
        data = self.z, *self.z.shape, self.sites, self.neighbor_pairs, len(self.neighbor_pairs), self.populations
        options = min_bound, region_count, compactness, seed, settings.thread_count
        assert core.call_function("label_regions", *data, *options, labels) > 0
        return labels


def read_counties():
    """Returns the US counties as a Problem with queen contiguity, or None if the layer is absent."""
    path = find_sample_path("us_counties")
    if path is None:
        print("Skipped: us_counties.gpkg is not in INDICARTA_SAMPLES")
        return None
    layer = geopandas.read_file(path)
    pairs = layer.sindex.query(layer.geometry, predicate="intersects").T
    return Problem(
        z=standardize_columns(layer[get_sample_fields("us_counties")].to_numpy(float)),
        sites=shapely.get_coordinates(layer.centroid),
        neighbor_pairs=np.ascontiguousarray(pairs[pairs[:, 0] != pairs[:, 1]], dtype=np.int32),
        populations=layer["PO90"].to_numpy(float),
    )


def solve_with_spopt(problem, class_name, options):
    """Returns the seconds and the labels of one run of the class `class_name` of spopt.region."""
    warnings.simplefilter("ignore")
    np.random.seed(0)  # noqa: NPY002 (spopt draws from the global generator.)
    fields = [f"x{column}" for column in range(problem.z.shape[1])]
    layer = geopandas.GeoDataFrame(problem.z, columns=fields, geometry=shapely.points(problem.sites))
    layer["population"] = problem.populations
    neighbors = {unit: [] for unit in range(len(layer))}
    for unit, neighbor in problem.neighbor_pairs.tolist():
        neighbors[unit].append(neighbor)
    model = getattr(region, class_name)(layer, weights.W(neighbors), fields, **options)
    seconds, _ = measure_time(model.solve, max_repeats=1)
    return seconds, np.asarray(model.labels_)


def measure_counties(problem, label, max_wss=None, min_region_count=None, **options):
    """Prints the medians over SEEDS, and returns those of the seconds, the region count and the WSS."""
    runs = [measure_time(partial(problem.find_regions, seed=seed, **options), max_repeats=1) for seed in SEEDS]
    results = [(seconds, labels.max() + 1, problem.compute_wss(labels)) for seconds, labels in runs]
    seconds, region_count, wss = np.median(results, axis=0)
    print_result(f"{label}: regions", region_count, at_least=min_region_count, detail=f"{seconds:.3g} s")
    print_result(f"{label}: WSS", wss, at_most=max_wss)
    return seconds, region_count, wss


def compare_with_spopt(problem, result, class_name, min_speedup=10, **options):
    """Prints a run of spopt beside the `result` of measure_counties(). More regions are better at any WSS."""
    seconds, region_count, wss = result
    label = f"  speedup over spopt's {class_name}"
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            peer_run = pool.apply_async(solve_with_spopt, (problem, class_name, options))
            peer_seconds, labels = peer_run.get(PEER_TIMEOUT_SECONDS)
        except multiprocessing.TimeoutError:
            print_speedup(f"{label}, stopped at its timeout", seconds, PEER_TIMEOUT_SECONDS, min_speedup)
            return
    print_speedup(label, seconds, peer_seconds, min_speedup)
    peer_region_count = len(np.unique(labels))
    print_result("    its regions", peer_region_count, at_most=region_count)
    print_result(
        "    its WSS", problem.compute_wss(labels), at_least=wss if peer_region_count == region_count else None
    )


def benchmark_given_count():
    if problem := read_counties():
        result = measure_counties(problem, "US counties, 5 regions", max_wss=19_500, region_count=5)
        # WardSpatial is one greedy pass of scikit-learn, not a search, so only its objective has a target.
        compare_with_spopt(problem, result, "WardSpatial", min_speedup=None, n_clusters=5)
        compare_with_spopt(problem, result, "Skater", n_clusters=5)
        compare_with_spopt(problem, result, "AZP", n_clusters=5, random_state=0)


def benchmark_max_p():
    if problem := read_counties():
        measure_counties(problem, "US counties, 500,000 people each", min_region_count=360, min_bound=5e5)
        label = "US counties, 5,000,000 people each"
        result = measure_counties(problem, label, max_wss=14_400, min_region_count=46, min_bound=5e6)
        # With its defaults of 99 and 10 iterations, spopt does not finish within the timeout.
        options = {"top_n": 2, "max_iterations_construction": 10, "max_iterations_sa": 1}
        compare_with_spopt(problem, result, "MaxPHeuristic", threshold_name="population", threshold=5e6, **options)


def make_smooth_problem(unit_count, variable_count=10):
    """Returns random sites with Delaunay neighbors, whose values are plane waves plus as much noise."""
    rng = np.random.default_rng(unit_count)
    sites = geopandas.GeoSeries.from_xy(*rng.random((2, unit_count)))
    # The plugin sorts its units along the Hilbert curve.
    sites = shapely.get_coordinates(sites.iloc[np.argsort(sites.hilbert_distance())])
    waves = np.sqrt(2) * np.cos(sites @ rng.normal(scale=10, size=(2, variable_count)))
    return Problem(
        z=standardize_columns(waves + rng.normal(size=waves.shape)),
        sites=sites,
        neighbor_pairs=np.column_stack(find_delaunay_edges(sites)).astype(np.int32),
        populations=rng.lognormal(size=unit_count),
    )


def benchmark_scaling():
    for unit_count in (10_000, 100_000, 1_000_000):
        problem = make_smooth_problem(unit_count)
        mean_population = float(problem.populations.mean())
        cases = {
            "5 regions": {"region_count": 5},
            "500 regions": {"region_count": 500},
            "50 regions, each with 95% of the mean": {
                "region_count": 50,
                "min_bound": 0.95 * mean_population * unit_count / 50,
            },
            "max-p, about 20 units each": {"min_bound": 20 * mean_population},
        }
        for name, options in cases.items():
            seconds, labels = measure_time(partial(problem.find_regions, compactness=1.0, **options), max_repeats=1)
            print_result(f"{unit_count:,} units, {name}: seconds", seconds, detail=f"{labels.max() + 1} regions")


CASES = {"count": benchmark_given_count, "max_p": benchmark_max_p, "scaling": benchmark_scaling}
